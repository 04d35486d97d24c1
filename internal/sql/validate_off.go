//go:build !invariants

package sql

import pb "github.com/flottdb/flott/api/flott/v1"

func validate(*pb.JobGraph) error { return nil }
