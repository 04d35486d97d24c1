package binder

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (b *binder) setOp(op *syntax.SetOp) (relation, error) {
	columns, branches, err := b.branches(op)
	if err != nil {
		return relation{}, err
	}
	if op.Kind != syntax.Union {
		return b.matchRows(op, columns, branches)
	}
	r := relation{&plan.Union{Columns: columns.ids(), Branches: branches}, columns}
	if !op.All {
		r.node, err = b.distinct(r.node, columns.ids(), op)
	}
	return r, err
}

// matchRows plans INTERSECT or EXCEPT as a semi or anti join of inputs whose rows have been made unique.
func (b *binder) matchRows(op *syntax.SetOp, columns scope, branches []plan.Branch) (relation, error) {
	left, right := branches[0], branches[1]
	casts := projection{plan: b.plan}
	for i, c := range columns {
		e, t := b.plan.Ref(left.Columns[i]), b.plan.Type(c.id)
		if t.Kind.IsNested() {
			return relation{}, Unsupported(op, string(op.Kind)+" over "+t.String())
		}
		if !e.Type.Equal(t) {
			e = plan.Call("CAST", t, op.Pos, e)
		}
		columns[i].id = casts.column(e, c.name)
	}
	for _, side := range [...]*plan.Branch{&left, &right} {
		if err := b.makeUnique(side, op); err != nil {
			return relation{}, err
		}
	}
	join := &plan.Join{Kind: pb.Join_SEMI, Left: left.Input, Right: right.Input}
	if op.Kind == syntax.Except {
		join.Kind = pb.Join_ANTI
	}
	for i, id := range left.Columns {
		if b.plan.Type(id).Kind != types.Null {
			join.Conditions = append(join.Conditions, plan.Predicate("IS NOT DISTINCT FROM", op.Pos, b.plan.Ref(id), b.plan.Ref(right.Columns[i])))
		}
	}
	return relation{casts.over(join), columns}, nil
}

// makeUnique drops the duplicate rows of an input or, with ALL, adds a column that numbers them.
func (b *binder) makeUnique(side *plan.Branch, op *syntax.SetOp) (err error) {
	if !op.All {
		side.Input, err = b.distinct(side.Input, side.Columns, op)
		return err
	}
	number := plan.WindowCall{Column: b.plan.NewColumn("copy", types.Of(types.BigInt)), Signature: aggregate.MustResolve("ROW_NUMBER")}
	side.Input = &plan.Window{Input: side.Input, PartitionBy: xslices.AppendMissing(nil, side.Columns...), Calls: []plan.WindowCall{number}}
	side.Columns = append(side.Columns, number.Column)
	return nil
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
	for j, first := range inputs[0].columns {
		inputTypes := xslices.Map(inputs, func(input relation) types.Type { return b.plan.Type(input.columns[j].id) })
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
