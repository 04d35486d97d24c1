//go:build invariants

package sql

import (
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/exec/pipeline" //nolint:depguard // No release has this file.
)

// validate holds a planned graph to the rules for a submitted one.
func validate(g *pb.JobGraph) error {
	if err := pipeline.Validate(g); err != nil {
		return fmt.Errorf("%w: %w", ErrInternal, err)
	}
	return nil
}
