package binder

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// namedQuery is one query of a WITH clause, bound once for all its uses.
type namedQuery struct {
	shared  *plan.Shared
	columns scope
	// outer is the subquery's context in which it was written, and correlated says that it reads values from there.
	outer      *enclosing
	correlated bool
	uses       int
	// previous is the query that was in sight before this one.
	previous *namedQuery
}

// with returns a binder that sees the named queries of q.
func (b *binder) with(q *syntax.Query) (*binder, error) {
	if q.Recursive {
		return nil, Unsupported(q, "WITH RECURSIVE")
	}
	inner := *b
	inner.uses = nil
	for i, cte := range q.With {
		if err := b.subqueries.Name(cte.Pos); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(q.With[:i], func(earlier *syntax.CTE) bool { return earlier.Name.Text == cte.Name.Text }) {
			return nil, errorAt(cte.Name, "%q is defined twice in one WITH clause", cte.Name.Text)
		}
		r, err := inner.query(cte.Query)
		if err == nil {
			r.columns, err = r.columns.aliased(syntax.Alias{Name: cte.Name, Columns: cte.Columns})
		}
		if err != nil {
			return nil, err
		}
		inner.uses = nil
		inner.named = &namedQuery{
			shared: &plan.Shared{Name: cte.Name.Text, Root: r.node}, columns: r.columns, outer: b.outer, previous: inner.named,
			correlated: b.outer != nil && subquery.MapParams(r.node, func(_ int, param *plan.Expr) *plan.Expr { return param }),
		}
	}
	return &inner, nil
}

// find returns the innermost query with a name, or nil. Another letter case counts only where none matches exactly.
func (n *namedQuery) find(name syntax.Name) (found *namedQuery) {
	for ; n != nil && len(name) == 1; n = n.previous {
		if n.shared.Name == name[0].Text {
			return n
		}
		if found == nil && strings.EqualFold(n.shared.Name, name[0].Text) {
			found = n
		}
	}
	return found
}

func (b *binder) namedRef(n *namedQuery, ref *syntax.TableRef) (relation, error) {
	if i := slices.IndexFunc(ref.Hints, isOptions); i >= 0 {
		return relation{}, errorAt(ref.Hints[i], "an OPTIONS hint needs a table, and %q is a WITH query", n.shared.Name)
	}
	n.uses++
	copier := &plan.Copier{Plan: b.plan, Renamed: map[plan.ColumnID]plan.ColumnID{}}
	reuse := &plan.Reuse{Shared: n.shared}
	r := relation{reuse, slices.Clone(n.columns)}
	for i, c := range n.columns {
		_, repeated := copier.Renamed[c.id]
		if r.columns[i].id = copier.Column(c.id); !repeated {
			reuse.From, reuse.Columns = append(reuse.From, c.id), append(reuse.Columns, r.columns[i].id)
		}
	}
	if !n.correlated {
		return r, nil
	}
	// Its rows differ from one outer row to the next, so each use is a copy.
	if n.uses > 1 && !b.subqueries.Repeatable(n.shared.Root) {
		return relation{}, Unsupported(ref, "a second use of a WITH query with both outer columns and random values")
	}
	var err error
	if r.node, err = b.subqueries.Copy(copier, n.shared.Root); err != nil {
		return relation{}, err
	}
	subquery.MapParams(r.node, func(_ int, param *plan.Expr) *plan.Expr { return b.passedDown(param, n.outer) })
	return r, nil
}

// passedDown brings a parameter of the subquery in the given context down to the query that b binds.
func (b *binder) passedDown(param *plan.Expr, from *enclosing) *plan.Expr {
	if b.outer == from {
		return param
	}
	return b.outer.param(b.outer.clause.passedDown(param, from), param.Pos)
}
