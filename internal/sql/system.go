package sql

import (
	"context"
	"encoding/json"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// sessionOption is where a scan of information_schema in a saved graph has its session's temporary objects, as JSON.
const sessionOption = "session"

// SavedGraph returns a copy of the graph that can be run without its session.
func (o Outcome) SavedGraph() (*pb.JobGraph, error) {
	g, err := jobgraph.Clone(o.Graph)
	if err != nil {
		return nil, err
	}
	for _, v := range g.GetVertices() {
		if spec := v.GetScan().GetTable(); spec.GetFormat() == system.Format && spec.GetOptions()[binder.WithTemporary] != "" {
			text, err := json.Marshal(o.temporary.Redacted())
			if err != nil {
				return nil, err
			}
			spec.Options[sessionOption] = string(text)
		}
	}
	return g, nil
}

// SystemTables returns information_schema as it is now, for a saved graph. It takes the temporary objects out of the graph,
// so that no TaskManager sees them.
func (e *Engine) SystemTables(ctx context.Context, caller auth.Caller, g *pb.JobGraph, bundles bundle.Finder) (system.Source, error) {
	session := &SessionState{}
	for _, v := range g.GetVertices() {
		spec := v.GetScan().GetTable()
		if text, ok := spec.GetOptions()[sessionOption]; ok && spec.GetFormat() == system.Format {
			if err := json.Unmarshal([]byte(text), &session.Temporary); err != nil {
				return nil, fmt.Errorf("option '%s' of table %.200q: %w", sessionOption, spec.GetName(), err)
			}
			delete(spec.Options, sessionOption)
		}
	}
	r, err := e.begin(ctx, caller, Request{Session: session, Bundles: bundles})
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
