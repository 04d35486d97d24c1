package binder

import (
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

var joinKinds = map[syntax.JoinKind]pb.Join_Kind{
	syntax.CrossJoin: pb.Join_INNER,
	syntax.InnerJoin: pb.Join_INNER,
	syntax.LeftJoin:  pb.Join_LEFT,
	syntax.RightJoin: pb.Join_RIGHT,
	syntax.FullJoin:  pb.Join_FULL,
	syntax.SemiJoin:  pb.Join_SEMI,
	syntax.AntiJoin:  pb.Join_ANTI,
}

// repeatedTable returns a name that both sides have for a table, if no database tells the two apart.
func repeatedTable(left, right scope) string {
	for i, r := range right {
		if r.table == "" || i > 0 && right[i-1].table == r.table && right[i-1].database == r.database {
			continue
		}
		if slices.ContainsFunc(left, func(l column) bool {
			return l.table == r.table && (l.database == r.database || l.database == "" || r.database == "")
		}) {
			return r.table
		}
	}
	return ""
}

func (b *binder) join(j *syntax.Join) (relation, error) {
	j = withLateralInSight(j)
	left, err := b.from(j.Left)
	if err != nil {
		return relation{}, err
	}
	switch j.Right.(type) {
	case *syntax.TableFunction, *syntax.Unnest:
		return b.joinTableFunction(j, left)
	}
	right, err := b.rightOf(j, left)
	if err != nil {
		return relation{}, err
	}
	return b.joinRelations(j, left, right)
}

func (b *binder) joinRelations(j *syntax.Join, left, right relation) (_ relation, err error) {
	if name := repeatedTable(left.columns, right.columns); name != "" && !isFile(j.Right) {
		return relation{}, errorAt(j.Right, "table %q appears twice in the FROM clause; give one an alias", name)
	}
	n := &plan.Join{Kind: joinKinds[j.Kind], Left: left.node, Right: right.node}
	r := relation{n, slices.Concat(left.columns, right.columns)}
	switch {
	case j.On != nil:
		on, err := (&exprBinder{binder: b, clause: "ON", scope: r.columns}).condition(j.On)
		if err != nil {
			return relation{}, err
		}
		n.Conditions = plan.Conjuncts(nil, on)
	case j.Natural:
		r, err = b.using(n, left.columns, right.columns, commonNames(left.columns, right.columns, j.Pos))
	case j.Using != nil:
		r, err = b.using(n, left.columns, right.columns, j.Using)
	}
	if !n.YieldsRight() {
		r = relation{n, left.columns}
	}
	return r, err
}

// isFile reports whether t is named only after its file, which files in other directories may share.
func isFile(t syntax.TableExpr) bool {
	file, ok := t.(*syntax.FileRef)
	return ok && file.Alias.Name.Text == ""
}

func commonNames(left, right scope, pos syntax.Pos) (names []syntax.Ident) {
	right = right.visible()
	for _, l := range left.visible() {
		if slices.ContainsFunc(right, func(r column) bool { return strings.EqualFold(l.name, r.name) }) {
			names = append(names, syntax.Ident{Pos: pos, Text: l.name})
		}
	}
	return names
}

// using equates the named columns of the two sides, and puts one column for each pair before all others.
func (b *binder) using(n *plan.Join, left, right scope, names []syntax.Ident) (relation, error) {
	var merged scope
	all := slices.Concat(left, right)
	values := projection{plan: b.plan}
	for _, name := range names {
		l, err := left.resolve(syntax.Name{name})
		if err != nil {
			return relation{}, err
		}
		r, err := right.resolve(syntax.Name{name})
		if err != nil {
			return relation{}, err
		}
		if slices.ContainsFunc(merged, func(c column) bool { return c.name == l.name }) {
			return relation{}, errorAt(name, "column %q appears twice in USING", name.Text)
		}
		equal, err := b.apply("=", name.Pos, b.plan.Ref(l.id), b.plan.Ref(r.id))
		if err != nil {
			return relation{}, err
		}
		n.Conditions = append(n.Conditions, equal)
		value, err := b.mergedValue(n.Kind, b.plan.Ref(l.id), b.plan.Ref(r.id), name.Pos)
		if err != nil {
			return relation{}, err
		}
		merged = append(merged, column{name: l.name, id: values.column(value, l.name)})
		for i, c := range all {
			all[i].merged = c.merged || c == l || c == r
		}
	}
	return relation{values.over(n), append(merged, all...)}, nil
}

func (b *binder) mergedValue(kind pb.Join_Kind, left, right *plan.Expr, pos syntax.Pos) (*plan.Expr, error) {
	if kind == pb.Join_FULL {
		return b.apply("COALESCE", pos, left, right)
	}
	value := left
	if kind == pb.Join_RIGHT {
		value = right
	}
	// Types that compare but have nothing in common leave the value as it is.
	if common, err := function.CommonType(left.Type, right.Type); err == nil {
		value = b.coerce(value, common, pos)
	}
	return value, nil
}
