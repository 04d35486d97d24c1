package binder

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// tableCall is a bound call of a table function. Its columns have their aliases.
type tableCall struct {
	call    *plan.Expr
	columns scope
	// made holds the columns that the function yields, and derived those of columns that are computed from them.
	made    []plan.ColumnID
	derived []plan.Assignment
}

// tableCall binds a table function or an UNNEST, whose arguments can read the columns to its left.
func (b *binder) tableCall(from syntax.TableExpr, left scope) (tableCall, error) {
	if u, ok := from.(*syntax.Unnest); ok {
		return b.unnest(u, left)
	}
	t := from.(*syntax.TableFunction)
	f, err := b.userFunction(t.Call)
	if err != nil {
		return tableCall{}, err
	}
	if f.GetKind() != pb.UserFunction_TABLE {
		what := "built-in function"
		if f != nil {
			what = "user's " + user.KindName(f.GetKind())
		}
		return tableCall{}, errorAt(t.Call, "%s is a %s, not a table function", t.Call.Name, what)
	}
	args, err := (&exprBinder{binder: b, clause: "the arguments of a table function", scope: left}).plainArguments(t.Call, f)
	if err != nil {
		return tableCall{}, err
	}
	columns, err := b.newColumns("", f.GetColumns()).aliased(t.Alias)
	return tableCall{call: plan.UserCall(f, t.Call.Pos, args...), columns: columns, made: columns.ids()}, err
}

// generate joins each row of input with the rows that the call makes of it.
func (b *binder) generate(input plan.Node, c tableCall, outer bool) plan.Node {
	args := projection{plan: b.plan}
	call := c.call.MapArgs(func(arg *plan.Expr) *plan.Expr { return b.plan.Ref(args.column(arg, "")) })
	return plan.Computed(&plan.Generate{Input: args.over(input), Call: call, Columns: c.made, Outer: outer}, c.derived)
}

// alone returns the rows of a call that reads no column.
func (b *binder) alone(c tableCall) relation {
	return relation{b.generate(plan.OneRow(), c, false), c.columns}
}

// joinTableFunction binds a join whose right side is a table function or an UNNEST.
func (b *binder) joinTableFunction(j *syntax.Join, left relation) (relation, error) {
	t := j.Right
	c, err := b.tableCall(t, left.columns)
	if err != nil {
		return relation{}, err
	}
	correlated := !c.call.Columns().Empty()
	if !correlated && !isLateral(t) {
		return b.joinRelations(j, left, b.alone(c))
	}
	if name := repeatedTable(left.columns, c.columns); name != "" {
		return relation{}, errorAt(t, "table %q appears twice in the FROM clause; give one an alias", name)
	}
	columns, on := slices.Concat(left.columns, c.columns), plan.Bool(true)
	if j.On != nil {
		if on, err = (&exprBinder{binder: b, clause: "ON", scope: columns}).condition(j.On); err != nil {
			return relation{}, err
		}
	}
	switch kind := joinKinds[j.Kind]; {
	case j.Natural || j.Using != nil:
	case kind == pb.Join_INNER:
		return relation{plan.Filtered(b.generate(left.node, c, false), plan.Conjuncts(nil, on)), columns}, nil
	case kind == pb.Join_LEFT && b.plan.Fold(on).IsBool(true):
		return relation{b.generate(left.node, c, true), columns}, nil
	}
	if correlated {
		return relation{}, errorAt(t, "a table function or UNNEST that reads the left side can follow only a comma, CROSS JOIN, JOIN ... ON or LEFT JOIN ... ON TRUE")
	}
	return b.joinRelations(j, left, b.alone(c))
}
