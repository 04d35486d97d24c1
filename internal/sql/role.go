package sql

import (
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// authorize refuses a caller with the query role every statement that is not known to leave the catalog and all files alone.
// The plan cache needs no such check, since it keeps only queries.
func (r *run) authorize(statement syntax.Statement) error {
	action, open := "this statement", false
	switch s := statement.(type) {
	case *syntax.Query, *syntax.Use, *syntax.Set, *syntax.Reset, *syntax.Show, *syntax.Describe:
		open = true
	case *syntax.Explain:
		action, open = "EXPLAIN ANALYZE INSERT", !syntax.EffectsOf(s).Lasting
	case *syntax.Insert:
		action = "INSERT"
	case *syntax.CreateTable:
		if action, open = "CREATE TABLE", s.Temporary; s.As != nil {
			action, open = "CREATE TABLE AS", false
		}
	case *syntax.CreateView:
		action, open = "CREATE VIEW", s.Temporary
	case *syntax.CreateFunction:
		action, open = "CREATE FUNCTION", s.Temporary
	case *syntax.CreateDatabase:
		action = "CREATE DATABASE"
	case *syntax.Drop:
		// Only the name tells whether the object is temporary, so apply decides.
		action, open = "DROP "+string(s.Kind), s.Kind != syntax.DatabaseObject
	}
	if r.action = action; open {
		return nil
	}
	return r.caller.MustBeAdmin(action)
}

// authorizeSettings keeps a caller with the query role from choosing where its jobs write checkpoints.
func (r *run) authorizeSettings(cfg *config.Config) error {
	if dir := config.CheckpointDir.Get(cfg); dir == "" || dir == config.CheckpointDir.Get(r.cluster) {
		return nil
	}
	return r.caller.MustBeAdmin("setting " + config.CheckpointDir.Name())
}
