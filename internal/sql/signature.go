package sql

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// maxSketches bounds the search for values under which a statement's parameters bind.
const maxSketches = 64

// Signature is what a statement takes and yields.
type Signature struct {
	syntax.Effects
	// Params has the type that the place of each ? calls for, and STRING where any would do.
	Params []types.Type
	// Columns is empty for an update. The types are those that follow from Params.
	Columns []types.Field
	// Zone is the session's.
	Zone *time.Location
}

// Signature checks a statement, changes nothing and runs no job. It ignores the request's Params. Its errors are those of Prepare.
func (e *Engine) Signature(ctx context.Context, caller auth.Caller, request Request) (signature Signature, err error) {
	defer e.recoverPanic(ctx, &err)
	r, err := e.begin(ctx, caller, request)
	if err != nil {
		return Signature{}, err
	}
	statement, err := syntax.Parse(request.SQL)
	if err != nil {
		return Signature{}, err
	}
	signature.Effects, signature.Zone = syntax.EffectsOf(statement), config.LocalTimeZone.Get(r.env.Config)
	if inner := bindable(statement); inner != nil {
		if signature.Columns, signature.Params, err = r.sketch(inner); err != nil {
			return Signature{}, err
		}
	}
	switch statement.(type) {
	case *syntax.Query:
	case *syntax.Explain:
		signature.Columns = textResult("").Columns
	default:
		if !signature.Update {
			var outcome Outcome
			outcome, err = r.execute(statement)
			signature.Columns = outcome.Columns
		}
	}
	return signature, err
}

// bindable returns the part of a statement that can have parameters, or nil.
func bindable(statement syntax.Statement) syntax.Statement {
	switch s := statement.(type) {
	case *syntax.Query, *syntax.Insert:
		return s
	case *syntax.Explain:
		return s.Statement
	case *syntax.Describe:
		if s.Query != nil {
			return s.Query
		}
	case *syntax.CreateTable:
		if s.As != nil {
			return s
		}
	}
	return nil
}

// sketch binds a statement with stand-ins for its parameters, which it leaves in r.env.
func (r *run) sketch(statement syntax.Statement) ([]types.Field, []types.Type, error) {
	s := sketcher{run: r, statement: statement, places: make([]syntax.Pos, syntax.CountParams(statement))}
	syntax.Walk(statement, func(n syntax.Node) bool {
		if param, ok := n.(*syntax.Param); ok {
			s.places[param.Index] = param.Pos
		}
		return true
	})
	r.env.Params = slices.Repeat([]Param{{Null: true}}, len(s.places))
	if err := s.search(syntax.Pos{}); err != nil || len(s.places) == 0 {
		return s.columns, nil, err
	}
	// A value's type can show in the result, as in SELECT ?.
	typed := r.env
	typed.Params = slices.Clone(typed.Params)
	for i, t := range s.params {
		if t.Kind == types.Null {
			s.params[i] = types.Of(types.String)
			typed.Params[i].Type = s.params[i].String()
		}
	}
	if columns, _, err := binder.Sketch(r.ctx, statement, typed); err == nil {
		s.columns = columns
	}
	return s.columns, s.params, nil
}

// sketcher looks for stand-ins. Most places take a NULL, but some need a constant, as DATE_TRUNC(?, day) does.
type sketcher struct {
	*run
	statement syntax.Statement
	places    []syntax.Pos
	attempts  int
	columns   []types.Field
	params    []types.Type
}

// search tries constants for the parameters that follow an error, and gives up where that does not move the error.
func (s *sketcher) search(previous syntax.Pos) (err error) {
	const nearby = 3
	s.attempts++
	s.columns, s.params, err = binder.Sketch(s.ctx, s.statement, s.env)
	placed, ok := errors.AsType[*syntax.Error](err)
	if !ok || placed.Pos == previous {
		return err
	}
	first := slices.IndexFunc(s.places, func(p syntax.Pos) bool {
		return p.Line > placed.Pos.Line || p.Line == placed.Pos.Line && p.Column >= placed.Pos.Column
	})
	for i := first; first >= 0 && i < min(first+nearby, len(s.places)); i++ {
		for _, constant := range []Param{{Text: "1"}, {Type: "STRING", Text: "DAY"}, {Type: "DOUBLE", Text: "0.5"}} {
			if !s.env.Params[i].Null || s.attempts >= maxSketches {
				break
			}
			if s.env.Params[i] = constant; s.search(placed.Pos) == nil {
				return nil
			}
			s.env.Params[i] = Param{Null: true}
		}
	}
	return err
}
