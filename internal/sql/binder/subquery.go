package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// innerQuery is a bound subquery with the outer values that it reads.
type innerQuery struct {
	relation
	outer []*plan.Expr
}

// subqueryUse is a subquery that stands in an expression.
type subqueryUse struct {
	written *syntax.Query
	hash    uint64
	query   *subquery.Query
	call    *plan.Expr
}

// subqueryCall returns the call of a subquery. One that was written before
// gives an equal expression, so that a select list can repeat a key of GROUP BY.
func (b *binder) subqueryCall(written *syntax.Query, q *subquery.Query, result types.Type, pos syntax.Pos, args []*plan.Expr) (*plan.Expr, error) {
	hash := syntax.Hash(written)
	for _, use := range b.uses {
		if use.hash == hash && use.query.Kind == q.Kind && use.query.Op == q.Op &&
			slices.EqualFunc(use.call.Args[1:], args, (*plan.Expr).Equal) && syntax.Same(use.written, written) {
			return use.call, nil
		}
	}
	call, err := b.subqueries.Call(q, result, pos, args)
	if err == nil && !b.subqueries.Volatile(call) {
		b.uses = append(b.uses, subqueryUse{written, hash, q, call})
	}
	return call, err
}

func (x *exprBinder) innerQuery(q *syntax.Query) (innerQuery, error) {
	inner := x.nested()
	r, err := inner.query(q)
	return innerQuery{r, inner.outer.values}, err
}

func (q innerQuery) as(kind subquery.Kind) *subquery.Query {
	return &subquery.Query{Kind: kind, Root: q.node, Columns: q.columns.ids(), Params: len(q.outer)}
}

func (x *exprBinder) scalarQuery(e *syntax.Subquery) (*plan.Expr, error) {
	q, err := x.innerQuery(e.Query)
	if err != nil {
		return nil, err
	}
	if len(q.columns) != 1 {
		return nil, errorAt(e, "a subquery used as a value must have one column, not %d", len(q.columns))
	}
	return x.subqueryCall(e.Query, q.as(subquery.Scalar), x.plan.Type(q.columns[0].id), e.Pos, q.outer)
}

func (x *exprBinder) exists(e *syntax.Exists) (*plan.Expr, error) {
	q, err := x.innerQuery(e.Query)
	if err != nil {
		return nil, err
	}
	q.columns = nil
	return x.subqueryCall(e.Query, q.as(subquery.Exists), types.Of(types.Boolean), e.Pos, q.outer)
}

// quantified binds ALL as NOT ANY of the opposite comparison.
func (x *exprBinder) quantified(e *syntax.Quantified) (*plan.Expr, error) {
	op := e.Op
	if e.All {
		opposites := [...]syntax.Op{syntax.OpEq, syntax.OpLt, syntax.OpLe, syntax.OpGt, syntax.OpGe, syntax.OpNe}
		op = opposites[len(opposites)-1-slices.Index(opposites[:], op)]
	}
	found, err := x.anyRow(e.Pos, e.Operand, op, e.Query)
	return negatedIf(e.All, found, err)
}

func (x *exprBinder) anyRow(pos syntax.Pos, operand syntax.Expr, op syntax.Op, query *syntax.Query) (*plan.Expr, error) {
	operands, err := x.exprs(fieldsOf(operand)...)
	if err != nil {
		return nil, err
	}
	q, err := x.innerQuery(query)
	if err != nil {
		return nil, err
	}
	if len(q.columns) != len(operands) {
		return nil, errorAt(pos, "the subquery must have a column for each value compared with it: %d, not %d", len(operands), len(q.columns))
	}
	values := xslices.Map(q.columns.ids(), x.plan.Ref)
	if operands, values, err = x.comparable(op, pos, operands, values); err != nil {
		return nil, err
	}
	bound := q.as(subquery.Any)
	casts := projection{plan: x.plan}
	for i, value := range values {
		bound.Columns[i] = casts.column(value, q.columns[i].name)
	}
	bound.Op, bound.Root = string(op), casts.over(q.node)
	return x.subqueryCall(query, bound, types.Of(types.Boolean), pos, slices.Concat(q.outer, operands))
}

// rightOf binds the right side of a join, which can read the left if it is LATERAL.
func (b *binder) rightOf(j *syntax.Join, left relation) (relation, error) {
	if !isLateral(j.Right) {
		return b.from(j.Right)
	}
	derived := j.Right.(*syntax.DerivedTable)
	q, err := (&exprBinder{binder: b, clause: "FROM", scope: left.columns}).innerQuery(derived.Query)
	if err != nil {
		return relation{}, err
	}
	if q.columns, err = q.columns.aliased(derived.Alias); err != nil {
		return relation{}, err
	}
	if !plan.And(q.outer).Columns().Empty() {
		return b.lateral(j, q)
	}
	subquery.MapParams(q.node, func(i int, _ *plan.Expr) *plan.Expr { return q.outer[i] })
	return b.separated(q.relation), nil
}

func (b *binder) lateral(j *syntax.Join, q innerQuery) (relation, error) {
	if j.Kind == syntax.RightJoin || j.Kind == syntax.FullJoin {
		return relation{}, errorAt(j.Right, "a LATERAL query cannot read the left side of a %s JOIN", j.Kind)
	}
	call, err := b.subqueries.Call(q.as(subquery.Table), types.Of(types.Boolean), j.Right.Position(), q.outer)
	columns := slices.Clone(q.columns)
	for i, c := range columns {
		columns[i].id = b.plan.CopyColumnAs(c.name, c.id)
	}
	return relation{&plan.Lateral{Call: call, Columns: columns.ids()}, columns}, err
}

func isLateral(t syntax.TableExpr) bool {
	switch t := t.(type) {
	case *syntax.TableFunction:
		return t.Lateral
	case *syntax.DerivedTable:
		return t.Lateral
	case *syntax.Unnest:
		return true
	default:
		return false
	}
}

// withLateralInSight turns "a, b JOIN LATERAL c" into "(a, b) JOIN LATERAL c", which has the same rows and lets c read a.
func withLateralInSight(j *syntax.Join) *syntax.Join {
	right, ok := j.Right.(*syntax.Join)
	if !ok || j.Kind != syntax.CrossJoin || !joinsLateral(right) {
		return j
	}
	rotated := *right
	rotated.Left = &syntax.Join{Pos: j.Pos, Kind: syntax.CrossJoin, Left: j.Left, Right: right.Left}
	return &rotated
}

func joinsLateral(t syntax.TableExpr) bool {
	j, ok := t.(*syntax.Join)
	if !ok {
		return isLateral(t)
	}
	return j.Kind != syntax.RightJoin && j.Kind != syntax.FullJoin && !j.Natural && j.Using == nil && (isLateral(j.Right) || joinsLateral(j.Left))
}
