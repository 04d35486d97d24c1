package binder

import "github.com/flottdb/flott/internal/sql/plan"

// projection collects the expressions that one Compute will turn into columns.
type projection struct {
	plan        *plan.Plan
	assignments []plan.Assignment
	known       plan.ExprMap[plan.ColumnID]
}

// column returns a column that holds e, adding one unless there is one already.
func (p *projection) column(e *plan.Expr, name string) plan.ColumnID {
	if e.IsColumn() {
		return e.Column
	}
	if id := p.find(e); id != 0 {
		return id
	}
	id := p.plan.NewColumn(name, e.Type)
	p.assignments = append(p.assignments, plan.Assignment{Column: id, Expr: e})
	p.known.Put(placed(e), id)
	return id
}

// find returns the column that holds e, or 0.
func (p *projection) find(e *plan.Expr) plan.ColumnID {
	id, _ := p.known.Get(placed(e))
	return id
}

// placed returns the key under which e is known. Two volatile expressions are one only if they were written once.
func placed(e *plan.Expr) *plan.Expr {
	if !e.Volatile() {
		return e
	}
	return plan.Predicate("at", e.Pos, e, bigint(int64(e.Pos.Line)), bigint(int64(e.Pos.Column)))
}

func (p *projection) over(input plan.Node) plan.Node { return plan.Computed(input, p.assignments) }

// replaceParts returns e with its largest parts for which find returns a column replaced by that column.
// Literals stay, since some functions take nothing else.
func (b *binder) replaceParts(e *plan.Expr, find func(*plan.Expr) plan.ColumnID) *plan.Expr {
	if e.IsLiteral() {
		return e
	}
	if id := find(e); id != 0 {
		return b.plan.Ref(id).At(e.Pos)
	}
	return e.MapArgs(func(arg *plan.Expr) *plan.Expr { return b.replaceParts(arg, find) })
}
