// Package binder turns a syntax tree into a logical plan: it resolves names against a catalog, types every
// expression, and refuses what the engine cannot run. Each of its errors is a *syntax.Error.
package binder

import (
	"context"
	"fmt"
	"strconv"

	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// binder is the state of one statement, as seen from one query in it.
type binder struct {
	ctx  context.Context
	env  Environment
	plan *plan.Plan
	// subqueries belongs to the whole statement, views included.
	subqueries *subquery.Set
	// outer is nil outside a subquery, and named is the innermost WITH query in sight.
	outer *enclosing
	named *namedQuery
	// uses are the subqueries bound so far with the same outer and named.
	uses    []subqueryUse
	written writtenForms
	// assigned has the type of the column that an INSERT puts a parameter into, by the parameter's index.
	assigned map[int]types.Type
}

// relation is a bound table or query.
type relation struct {
	node    plan.Node
	columns scope
}

// Bind returns the plan of a query or an INSERT.
func Bind(ctx context.Context, statement syntax.Statement, env Environment) (*plan.Plan, error) {
	if insert, ok := statement.(*syntax.Insert); ok {
		return Insert(ctx, insert, env)
	}
	b := newBinder(ctx, env)
	r, err := b.query(statement.(*syntax.Query))
	if err != nil {
		return nil, err
	}
	b.plan.Root, b.plan.Output, b.plan.Names = r.node, r.columns.ids(), uniqueNames(r.columns)
	return b.plan, b.subqueries.Flatten(ctx, b.plan)
}

// uniqueNames numbers the names that repeat, as Flink does: id, id0, id1.
func uniqueNames(columns scope) []string {
	names := make([]string, len(columns))
	// next holds, for each name that is taken, the first number to try after it.
	next := make(map[string]int, len(columns))
	for i, c := range columns {
		name := c.name
		for _, taken := next[name]; taken; _, taken = next[name] {
			name = c.name + strconv.Itoa(next[c.name])
			next[c.name]++
		}
		names[i], next[name] = name, 0
	}
	return names
}

// unnamed returns the name of the i-th column of a query when it has none of its own.
func unnamed(i int) string { return "EXPR$" + strconv.Itoa(i) }

func errorAt(at syntax.Node, format string, args ...any) error {
	return syntax.Errorf(at.Position(), format, args...)
}

// Unsupported returns the error for a part of the language that the engine cannot run.
func Unsupported(at syntax.Node, what string) error { return errorAt(at, "%s is not supported", what) }

// didYouMean ends a message with the candidate nearest to name, if one is near.
func didYouMean(name string, candidates []string) string {
	if nearest, ok := suggest.Nearest(name, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
