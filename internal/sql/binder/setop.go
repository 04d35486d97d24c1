package binder

import (
	"github.com/flottdb/flott/internal/function"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/types"
)

func (b *binder) setOp(op *syntax.SetOp) (relation, error) {
	if op.Kind != syntax.Union {
		return relation{}, Unsupported(op, string(op.Kind))
	}
	columns, branches, err := b.branches(op)
	if err != nil {
		return relation{}, err
	}
	r := relation{&plan.Union{Columns: columns.ids(), Branches: branches}, columns}
	if !op.All {
		r.node, err = b.distinct(r.node, columns.ids(), op)
	}
	return r, err
}

// branches binds the inputs of a set operation and casts them to the types of its new columns.
func (b *binder) branches(op *syntax.SetOp) (scope, []plan.Branch, error) {
	inputs := make([]relation, len(op.Inputs))
	for i, body := range op.Inputs {
		var err error
		if inputs[i], err = b.body(body); err != nil {
			return nil, nil, err
		}
		if got, want := len(inputs[i].columns), len(inputs[0].columns); got != want {
			return nil, nil, errorAt(body, "the inputs of %s differ in their number of columns: %d here, %d in the first", op.Kind, got, want)
		}
	}
	columns := make(scope, len(inputs[0].columns))
	inputTypes := make([]types.Type, len(inputs))
	for j, first := range inputs[0].columns {
		for i, input := range inputs {
			inputTypes[i] = b.plan.Type(input.columns[j].id)
		}
		common, err := function.CommonType(inputTypes...)
		if err != nil {
			return nil, nil, errorAt(op, "column %d of %s: %v", j+1, op.Kind, err)
		}
		columns[j] = column{name: first.name, id: b.plan.NewColumn(first.name, common)}
	}
	branches := make([]plan.Branch, len(inputs))
	for i, input := range inputs {
		casts := projection{plan: b.plan}
		for j, c := range input.columns {
			cast := b.coerce(b.plan.Ref(c.id), b.plan.Type(columns[j].id), op.Pos)
			branches[i].Columns = append(branches[i].Columns, casts.column(cast, c.name))
		}
		branches[i].Input = casts.over(input.node)
	}
	return columns, branches, nil
}
