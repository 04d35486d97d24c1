package basic

import (
	"context"

	"github.com/flottdb/flott/internal/exec/operator"
)

type input struct {
	stateless
	inlet operator.Inlet
}

// NewInput returns a source of an edge's batches, in the order in which they arrive.
func NewInput(inlet operator.Inlet) operator.Source { return input{inlet: inlet} }

func (in input) Run(ctx context.Context, out operator.Output) error {
	return operator.Drain(ctx, in.inlet.Next, out)
}
