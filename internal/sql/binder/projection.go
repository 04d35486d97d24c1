package binder

import "github.com/flottdb/flott/internal/sql/plan"

// projection collects the expressions that one Compute will turn into columns.
type projection struct {
	plan        *plan.Plan
	assignments []plan.Assignment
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
	return id
}

// find returns the column that holds e, or 0. Two volatile expressions are one only if they were written once.
func (p *projection) find(e *plan.Expr) plan.ColumnID {
	for _, a := range p.assignments {
		if a.Expr.Equal(e) && (!e.Volatile() || a.Expr.Pos == e.Pos) {
			return a.Column
		}
	}
	return 0
}

func (p *projection) over(input plan.Node) plan.Node { return plan.Computed(input, p.assignments) }

// replaceParts returns e with its largest parts for which find returns a column replaced by that column.
// Literals stay, since some functions take nothing else.
func (b *binder) replaceParts(e *plan.Expr, find func(*plan.Expr) plan.ColumnID) *plan.Expr {
	if len(e.Args) == 0 && !e.Volatile() {
		return e
	}
	if id := find(e); id != 0 {
		return b.plan.Ref(id)
	}
	return e.MapArgs(func(arg *plan.Expr) *plan.Expr { return b.replaceParts(arg, find) })
}
