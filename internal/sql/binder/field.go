package binder

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const fieldFunction = "FIELD"

// longestColumnName is the parts of catalog.database.table.column.
const longestColumnName = 4

// path binds a name that is a column and then perhaps some fields. table.column wins over column.field.
func (x *exprBinder) path(name syntax.Name) (*plan.Expr, error) {
	parts := len(name)
	if parts > 1 && !x.knowsColumn(name, anyType) {
		parts = x.columnParts(name)
	}
	e, err := x.columnRef(name[:parts])
	for _, field := range name[parts:] {
		if err == nil {
			e, err = fieldNamed(e, field)
		}
	}
	return e, err
}

// columnParts returns how many parts of a name, which is not that of a column, to read as one.
// If no ROW has such a name, it chooses so that the error names the part that is most likely wrong.
func (x *exprBinder) columnParts(name syntax.Name) int {
	if parts := x.prefix(name, isRow); parts > 0 {
		return parts
	}
	parts := x.prefix(name, anyType)
	switch {
	case parts < 2 && slices.ContainsFunc(x.scope, func(c column) bool { return strings.EqualFold(c.table, name[0].Text) }):
		return 2
	case parts > 0:
		return parts
	default:
		return len(name)
	}
}

// prefix returns the length of the longest start of a name that names a column of a wanted type, or 0.
func (x *exprBinder) prefix(name syntax.Name, wanted func(types.Type) bool) int {
	parts := min(len(name)-1, longestColumnName)
	for parts > 0 && !x.knowsColumn(name[:parts], wanted) {
		parts--
	}
	return parts
}

func anyType(types.Type) bool { return true }
func isRow(t types.Type) bool { return t.Kind == types.Row }

func (x *exprBinder) field(e *syntax.Field) (*plan.Expr, error) {
	row, err := x.expr(e.Operand)
	if err != nil {
		return nil, err
	}
	return fieldNamed(row, e.Name)
}

func fieldNamed(row *plan.Expr, name syntax.Ident) (*plan.Expr, error) {
	if !isRow(row.Type) {
		hint := ""
		if row.Type.Kind.IsNested() {
			hint = "; use a subscript or UNNEST"
		}
		return nil, errorAt(name, "no field %q: the value is %.200s, not a ROW%s", name.Text, row.Type, hint)
	}
	names := xslices.Map(row.Type.Fields(), func(f types.Field) string { return f.Name })
	for _, same := range spellings {
		matches := func(declared string) bool { return same(name.Text, declared) }
		if i := slices.IndexFunc(names, matches); i >= 0 {
			if j := slices.IndexFunc(names[i+1:], matches); j >= 0 {
				return nil, errorAt(name, "field %q is ambiguous: it could be %q or %q", name.Text, names[i], names[i+1+j])
			}
			return fieldAt(row, i, name.Pos), nil
		}
	}
	return nil, errorAt(name, "no field %q in %.200s%s", name.Text, row.Type, didYouMean(name.Text, names))
}

func fieldAt(row *plan.Expr, i int, pos syntax.Pos) *plan.Expr {
	return plan.Call(fieldFunction, row.Type.Fields()[i].Type, pos, row, plan.Literal(types.Value{Int: int64(i + 1)}, types.Of(types.Int)))
}

// fieldName returns the declared name of the field that e reads, or else the fallback.
func fieldName(e *plan.Expr, fallback string) string {
	if e.Function != fieldFunction {
		return fallback
	}
	return e.Args[0].Type.Fields()[e.Args[1].Value.Int-1].Name
}

func (x *exprBinder) subscript(e *syntax.Index) (*plan.Expr, error) {
	args, err := x.exprs(e.Operand, e.Index)
	if err != nil {
		return nil, err
	}
	if name, ok := e.Index.(*syntax.Literal); ok && name.Kind == syntax.StringLiteral && isRow(args[0].Type) {
		return fieldNamed(args[0], syntax.Ident{Pos: name.Pos, Text: name.Text, Quoted: true})
	}
	return x.apply("ITEM", e.Pos, args[0], x.plan.Fold(args[1]))
}

// expandRowStar selects the fields of row.*, and reports whether the star follows a ROW.
func (q *selection) expandRowStar(star *syntax.Star) (bool, error) {
	row, err := q.in("SELECT").path(star.Table)
	if err != nil || !isRow(row.Type) {
		return false, nil //nolint:nilerr // the caller has the error of the star as a table's
	}
	if len(q.items)+len(row.Type.Fields()) > maxColumns {
		return true, tooManyColumns(star)
	}
	for i, f := range row.Type.Fields() {
		q.items = append(q.items, item{f.Name, fieldAt(row, i, star.Pos)})
	}
	return true, nil
}
