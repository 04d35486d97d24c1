package plan

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// UserCall is Call for a user function.
func UserCall(f *pb.UserFunction, pos syntax.Pos, args ...*Expr) *Expr {
	return (&Expr{Type: jobgraph.Type(f.GetResult()), Function: f.GetName(), Pos: pos, user: f}).WithArgs(args)
}

// UserFunction returns the one of the plan's Functions that has a name, or nil.
func (p *Plan) UserFunction(name string) *pb.UserFunction {
	if i := slices.IndexFunc(p.Functions, func(f *pb.UserFunction) bool { return f.GetName() == name }); i >= 0 {
		return p.Functions[i]
	}
	return nil
}

// KeepEmptyResult is for a rewrite after which call i of n is NULL where it should be what the user's aggregate function f
// gives for no rows. It moves the call to a new column, adds a count to n, and returns the assignment that restores the old column.
func (p *Plan) KeepEmptyResult(n *Aggregate, i int, f *pb.UserFunction) Assignment {
	count := aggregate.MustResolve("COUNT")
	column, rows := n.Calls[i].Column, p.Ref(p.NewColumn("rows", count.Result))
	n.Calls[i].Column = p.CopyColumn(column)
	n.Calls = append(n.Calls, AggregateCall{Column: rows.Column, Signature: count})
	hasRows := Predicate(">", syntax.Pos{}, rows, Literal(types.Value{}, rows.Type))
	return Assignment{Column: column, Expr: Call("CASE", p.Type(column), syntax.Pos{}, hasRows, p.Ref(n.Calls[i].Column), UserCall(f, syntax.Pos{}))}
}
