// Package subquery turns subqueries and named queries into joins and shared subplans.
//
// The binder leaves each subquery in its expression as a call, whose arguments are the subquery's operands and the
// outer values that it reads. Set.Flatten removes those calls from the outside in, so that a nested subquery is just
// a function of its arguments until its own turn comes. For each, it tries in order:
//
//  1. If the subquery has at most one row by construction, its expressions move into the outer query (one_row.go).
//  2. Conditions and computed columns at its top that read outer values move into the join (lift.go).
//  3. What still reads outer values is evaluated for all of them at once, by Neumann and Kemper's "Unnesting
//     Arbitrary Queries" (unnest.go). This always applies; the first two only give cheaper plans.
//
// A subquery that may fail carries a guard: a column that is TRUE for the outer rows that really evaluate it.
package subquery

import (
	"context"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Limits of one statement, counted after each named query and view has been put in the places that use it.
const (
	// MaxQueries bounds the subqueries, and separately the named queries.
	MaxQueries = 1000
	// MaxDepth bounds the operators between the result and a table.
	MaxDepth = 5000
	// MaxTerms bounds the columns and parts of expressions that are copied. An operator counts as termsPerNode.
	MaxTerms     = 4_000_000
	termsPerNode = 200
)

// Kind says what a subquery's rows are used for.
type Kind uint8

// The kinds of subquery.
const (
	// Scalar is the value in the only row, or NULL without one.
	Scalar Kind = iota
	// Exists tells whether there is a row.
	Exists
	// Any compares its operands with each row, and is the OR of the results.
	Any
	// Table is the rows themselves, in a plan.Lateral.
	Table
)

// Query is a bound subquery. Each use gets a copy of its plan.
type Query struct {
	Kind    Kind
	Root    plan.Node
	Columns []plan.ColumnID
	// Params is the number of outer values, which Root reads through Param.
	Params int
	// Op is the comparison of an Any, which has one operand for each column.
	Op string

	// risky says that an expression in the query may fail, and plural that it is a Scalar that may have two rows.
	risky, plural bool
	volatile      bool
}

// Set holds the subqueries and named queries of one statement. The zero value is empty.
type Set struct {
	queries []*Query
	named   int
	terms   int
	// last is the place of the latest query, which is blamed if the plan outgrows a limit.
	last syntax.Pos
	// traits caches what is known of each call.
	traits map[*plan.Expr]traits
}

// callName is the function of a subquery's call. Its arguments are its index, its parameters and its operands.
const callName = "SUBQUERY"

// paramName is the function that yields an outer value. Its argument is the parameter's index.
const paramName = "OUTER VALUE"

// Param returns the expression by which a subquery reads its i-th outer value.
// It reads no column, so that within the subquery it counts as the constant that it is.
func Param(i int, t types.Type, pos syntax.Pos) *plan.Expr {
	return plan.Call(paramName, t, pos, bigint(int64(i)))
}

// MapParams replaces each Param under root, and reports whether there is one.
func MapParams(root plan.Node, replace func(i int, param *plan.Expr) *plan.Expr) (found bool) {
	var rewrite func(*plan.Expr) *plan.Expr
	rewrite = func(e *plan.Expr) *plan.Expr {
		if e.Function != paramName {
			return e.MapArgs(rewrite)
		}
		found = true
		return replace(int(e.Args[0].Value.Int), e)
	}
	plan.Each(root, func(n plan.Node) { n.MapExprs(rewrite) })
	return found
}

// Call returns the expression that stands for q. args holds a value for each parameter, and then the operands.
func (s *Set) Call(q *Query, result types.Type, pos syntax.Pos, args []*plan.Expr) (*plan.Expr, error) {
	if len(s.queries) == MaxQueries {
		return nil, tooManySubqueries(pos)
	}
	all := s.ofTree(q.Root)
	q.risky, q.volatile, q.plural = all&mayFail != 0, all&volatile != 0, q.Kind == Scalar && !atMostOneRow(q.Root)
	index := bigint(int64(len(s.queries)))
	s.queries, s.last = append(s.queries, q), pos
	return plan.Call(callName, result, pos, append([]*plan.Expr{index}, args...)...), nil
}

func tooManySubqueries(pos syntax.Pos) error {
	return syntax.Errorf(pos, "a statement can have at most %d subqueries, counting those of its views and each repeated use", MaxQueries)
}

// query returns the subquery that e stands for, or nil.
func (s *Set) query(e *plan.Expr) *Query {
	if e.Function != callName {
		return nil
	}
	return s.queries[e.Args[0].Value.Int]
}

// Name counts a named query. The binder reads it through plan.Reuse, and Flatten decides whether it stays shared.
func (s *Set) Name(pos syntax.Pos) error {
	if s.named++; s.named > MaxQueries {
		return syntax.Errorf(pos, "a statement can have at most %d WITH queries, counting those of its views", MaxQueries)
	}
	s.last = pos
	return nil
}

// Volatile reports whether e, or a subquery in it, may give another value each time.
func (s *Set) Volatile(e *plan.Expr) bool { return s.has(e, volatile) }

// Copy copies a subplan within the statement's limits.
func (s *Set) Copy(c *plan.Copier, root plan.Node) (plan.Node, error) {
	root = c.Node(root)
	return root, s.spend(c.Terms + c.Nodes*termsPerNode)
}

func (s *Set) spend(terms int) error {
	if s.terms += terms; s.terms > MaxTerms {
		return syntax.Errorf(s.last, "the statement has more than %d terms once its subqueries and WITH queries are expanded", MaxTerms)
	}
	return nil
}

// Flatten removes every subquery from p, and fills p.Shared.
func (s *Set) Flatten(ctx context.Context, p *plan.Plan) error {
	if len(s.queries) == 0 && s.named == 0 {
		return nil
	}
	f := &flattener{Set: s, ctx: ctx, plan: p, flattened: map[*plan.Shared]bool{}}
	if p.Root = f.node(p.Root); f.err == nil {
		f.placeShared()
	}
	return f.err
}
