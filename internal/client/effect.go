package client

import "github.com/flottdb/flott/internal/sql/syntax"

// Effect is what a statement may change.
type Effect struct {
	// Lasting is set if it may change a table or the catalog, or cannot be understood.
	Lasting bool
	// Session is set if it is meant to change its session.
	Session bool
	// Writes is set if its result is the number of rows that it wrote.
	Writes bool
}

// EffectOf tells from a statement's text what it may change.
func EffectOf(sql string) Effect {
	parsed, _ := syntax.Parse(sql)
	switch s := parsed.(type) {
	case *syntax.Query, *syntax.Show, *syntax.Describe:
		return Effect{}
	case *syntax.Explain:
		return Effect{Lasting: s.Analyze && s.Insert != nil}
	case *syntax.Set:
		return Effect{Session: s.Key != ""}
	case *syntax.Reset, *syntax.Use:
		return Effect{Session: true}
	case *syntax.Insert:
		return Effect{Lasting: true, Writes: true}
	case *syntax.CreateTable:
		return Effect{Lasting: true, Session: s.Temporary, Writes: s.As != nil}
	case *syntax.CreateView:
		return Effect{Lasting: true, Session: s.Temporary}
	case *syntax.CreateFunction:
		return Effect{Lasting: true, Session: s.Temporary}
	}
	return Effect{Lasting: true}
}

// changesNothing reports whether a statement leaves tables and the catalog as they are. The session is the client's own.
func changesNothing(sql string) bool { return !EffectOf(sql).Lasting }
