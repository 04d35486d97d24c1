package binder

import (
	"slices"
	"strconv"

	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// selection is a SELECT on its way to a plan. All its expressions are bound over the columns of FROM first,
// with each aggregate or window call standing as a column. Then they are rewritten for each node that is put on top.
type selection struct {
	*binder
	relation
	items    []item
	grouping grouping
	windows  windowing
	having   *plan.Expr
	qualify  *plan.Expr
	order    []orderKey
}

// item is one column of a select list.
type item struct {
	name string
	expr *plan.Expr
}

func (b *binder) selectBody(s *syntax.Select, orderBy []syntax.OrderItem) (relation, error) {
	if i := slices.IndexFunc(s.Hints, isOptions); i >= 0 {
		return relation{}, errorAt(s.Hints[i], "an OPTIONS hint belongs after the name of a table")
	}
	q := &selection{binder: b}
	var err error
	if q.relation, err = b.from(s.From); err != nil {
		return relation{}, err
	}
	if s.Where != nil {
		where, err := q.in("WHERE").condition(s.Where)
		if err != nil {
			return relation{}, err
		}
		q.node = plan.Filtered(q.node, plan.Conjuncts(nil, where))
	}
	if err := q.bindClauses(s, orderBy); err != nil {
		return relation{}, err
	}
	if q.grouped(s) {
		if err := q.aggregate(); err != nil {
			return relation{}, err
		}
	}
	if len(q.windows.calls) > 0 {
		if err := q.applyWindows(); err != nil {
			return relation{}, err
		}
	}
	return q.project(s, s.Distinct)
}

// bindClauses binds the select list and all that follows WHERE.
func (q *selection) bindClauses(s *syntax.Select, orderBy []syntax.OrderItem) error {
	q.grouping.windows = &q.windows
	if err := q.windows.declare(s.Windows); err != nil {
		return err
	}
	if err := q.bindItems(s.Items); err != nil {
		return err
	}
	if err := q.bindGroupBy(s.GroupBy); err != nil {
		return err
	}
	if err := q.bindHaving(s.Having); err != nil {
		return err
	}
	if err := q.bindQualify(s.Qualify, q.grouped(s)); err != nil {
		return err
	}
	return q.bindOrderBy(orderBy, &q.grouping)
}

func (q *selection) grouped(s *syntax.Select) bool {
	return s.GroupBy != nil || s.Having != nil || !q.grouping.results.Empty()
}

// in returns a binder for a clause that sees the columns of FROM and nothing else.
func (q *selection) in(clause string) *exprBinder {
	return &exprBinder{binder: q.binder, clause: clause, scope: q.columns}
}

func (q *selection) bindItems(items []syntax.SelectItem) error {
	x := q.in("SELECT")
	x.grouping = &q.grouping
	q.items = make([]item, 0, len(items))
	for _, it := range items {
		if star, ok := it.Expr.(*syntax.Star); ok {
			if err := q.expandStar(star); err != nil {
				return err
			}
			continue
		}
		e, err := x.expr(it.Expr)
		if err != nil {
			return err
		}
		name := it.Alias.Text
		if ref, ok := it.Expr.(*syntax.ColumnRef); ok && name == "" {
			// A column of an outer query is not among these.
			if name = fieldName(e, ref.Name.Last().Text); e.IsColumn() {
				if c, err := q.columns.resolve(ref.Name); err == nil {
					name = c.name
				}
			}
		} else if name == "" {
			name = fieldName(e, unnamed(len(q.items)))
		}
		if q.items = append(q.items, item{name, e}); len(q.items) > maxColumns {
			return tooManyColumns(it.Expr)
		}
	}
	return nil
}

// maxColumns bounds a select list, which nested stars could otherwise double at every level.
const maxColumns = 16384

func tooManyColumns(at syntax.Node) error {
	return errorAt(at, "a query can have at most %d columns", maxColumns)
}

func (q *selection) expandStar(star *syntax.Star) (err error) {
	columns := q.columns.visible()
	if star.Table != nil {
		if columns, err = q.columns.qualified(star.Table); err != nil {
			if isRow, rowErr := q.expandRowStar(star); isRow {
				return rowErr
			}
			return err
		}
	}
	if len(columns) == 0 {
		return errorAt(star, "* needs a FROM clause")
	}
	if len(q.items)+len(columns) > maxColumns {
		return tooManyColumns(star)
	}
	for _, c := range columns {
		q.items = append(q.items, item{c.name, q.plan.Ref(c.id).At(star.Pos)})
	}
	return nil
}

// itemOrExpr binds a key of GROUP BY or ORDER BY, where a whole number is a position in the select list.
func (q *selection) itemOrExpr(x *exprBinder, key syntax.Expr) (*plan.Expr, error) {
	literal, ok := key.(*syntax.Literal)
	if !ok || literal.Kind != syntax.IntegerLiteral {
		return x.expr(key)
	}
	position, err := strconv.Atoi(literal.Text)
	if err != nil || position < 1 || position > len(q.items) {
		return nil, errorAt(key, "%s position %s is not between 1 and %d, the number of selected columns", x.clause, literal.Text, len(q.items))
	}
	return q.items[position-1].expr, nil
}

// project computes the select list, and applies QUALIFY, DISTINCT and ORDER BY.
func (q *selection) project(at syntax.Node, distinct bool) (relation, error) {
	selected := projection{plan: q.plan}
	columns := make(scope, len(q.items))
	for i, it := range q.items {
		columns[i] = column{name: it.name, id: selected.column(it.expr, it.name)}
	}
	var node plan.Node
	switch {
	case q.qualify == nil:
		node = selected.over(q.node)
	case q.qualify.Volatile():
		// The alias of a random value must be tested as it is selected.
		node = plan.Filtered(selected.over(q.node), plan.Conjuncts(nil, q.replaceParts(q.qualify, selected.find)))
	default:
		node = selected.over(plan.Filtered(q.node, plan.Conjuncts(nil, q.qualify)))
	}
	var err error
	if distinct {
		if node, err = q.distinct(node, columns.ids(), at); err != nil {
			return relation{}, err
		}
	}
	node, err = q.sort(node, &selected, distinct)
	return relation{node, columns}, err
}

// distinct returns one row for each combination of the columns.
func (b *binder) distinct(input plan.Node, columns []plan.ColumnID, at syntax.Node) (plan.Node, error) {
	n := &plan.Aggregate{Input: input}
	var seen plan.ColumnSet
	for _, id := range columns {
		if t := b.plan.Type(id); t.Kind.IsNested() {
			return nil, Unsupported(at, "DISTINCT over "+t.String())
		}
		if !seen.Has(id) {
			seen.Add(id)
			n.Keys = append(n.Keys, id)
		}
	}
	return n, nil
}
