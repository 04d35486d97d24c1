package sql

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/binder"
)

// SystemTables returns information_schema as the request's session sees it now, for a job graph that came without a statement.
func (e *Engine) SystemTables(ctx context.Context, caller auth.Caller, request Request) (system.Source, error) {
	r, err := e.begin(ctx, caller, request)
	return systemTables{e, r}, err
}

// systemTables is the binder's InformationSchema, whose panics are handled as a statement's are: it binds views.
type systemTables struct {
	engine *Engine
	run    *run
}

func (s systemTables) Table(spec *pb.Table) (system.Rows, error) {
	rows, err := binder.InformationSchema{Environment: s.run.env}.Table(spec)
	return guardedRows{rows, s.engine}, err
}

type guardedRows struct {
	system.Rows
	engine *Engine
}

func (g guardedRows) Each(ctx context.Context, filter *system.Filter, emit func([]types.Value) error) (err error) {
	defer g.engine.recoverPanic(ctx, &err)
	return g.Rows.Each(ctx, filter, emit)
}
