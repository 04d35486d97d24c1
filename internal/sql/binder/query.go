package binder

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (b *binder) query(q *syntax.Query) (r relation, err error) {
	if len(q.With) > 0 {
		if b, err = b.with(q); err != nil {
			return relation{}, err
		}
	}
	if s, ok := q.Body.(*syntax.Select); ok {
		r, err = b.selectBody(s, q.OrderBy)
	} else if r, err = b.body(q.Body); err == nil && len(q.OrderBy) > 0 {
		r, err = b.sorted(r, q.OrderBy)
	}
	if err != nil || q.Limit == nil && q.Offset == nil {
		return r, err
	}
	limit := &plan.Limit{Input: r.node}
	if limit.Count, err = b.rowCount(q.Limit, "LIMIT", plan.Unlimited); err != nil {
		return relation{}, err
	}
	limit.Offset, err = b.rowCount(q.Offset, "OFFSET", 0)
	return relation{limit, r.columns}, err
}

func (b *binder) body(body syntax.QueryBody) (relation, error) {
	switch body := body.(type) {
	case *syntax.Select:
		return b.selectBody(body, nil)
	case *syntax.Values:
		return b.values(body)
	case *syntax.SetOp:
		return b.setOp(body)
	default:
		return b.query(body.(*syntax.Query))
	}
}

// rowCount returns the value of a LIMIT or OFFSET, or absent if there is none or it is NULL.
func (b *binder) rowCount(x syntax.Expr, clause string, absent int64) (int64, error) {
	if x == nil {
		return absent, nil
	}
	e, err := (&exprBinder{binder: b, clause: clause}).expr(x)
	if err != nil {
		return 0, err
	}
	b.env.placeholders.converted(e, types.Of(types.BigInt))
	switch e = b.plan.Fold(e); {
	case e.IsLiteral() && e.Value.Null:
		return absent, nil
	case !e.IsLiteral() || !e.Type.Kind.IsInteger() || e.Value.Int < 0:
		return 0, errorAt(x, "%s needs a constant %s that is not negative", clause, types.BigInt)
	default:
		return e.Value.Int, nil
	}
}
