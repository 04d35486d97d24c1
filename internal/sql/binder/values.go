package binder

import (
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (b *binder) values(v *syntax.Values) (relation, error) {
	x := &exprBinder{binder: b, clause: "VALUES"}
	n := &plan.Values{Rows: make([][]*plan.Expr, len(v.Rows))}
	for i, row := range v.Rows {
		var err error
		if n.Rows[i], err = x.exprs(row...); err != nil {
			return relation{}, err
		}
	}
	columns := make(scope, len(v.Rows[0]))
	for j := range columns {
		cellTypes := xslices.Map(n.Rows, func(row []*plan.Expr) types.Type { return row[j].Type })
		common, err := function.CommonType(cellTypes...)
		if err != nil {
			return relation{}, errorAt(v, "column %d of VALUES: %v", j+1, err)
		}
		for i, row := range n.Rows {
			row[j] = b.coerce(row[j], common, v.Rows[i][j].Position())
		}
		columns[j] = column{name: unnamed(j), id: b.plan.NewColumn("", common)}
	}
	n.Columns = columns.ids()
	return relation{n, columns}, nil
}
