package binder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// maxWindows bounds the sorts that the window calls of a SELECT may need.
const maxWindows = 256

// windowing collects the window calls of a SELECT. Like its other expressions, theirs are over the columns of FROM at first.
type windowing struct {
	// named holds the entries of the WINDOW clause by their names in lower case, with what they inherit filled in.
	named   map[string]*syntax.Window
	calls   []windowCall
	results plan.ColumnSet
	known   plan.ExprMap[plan.ColumnID]
}

type windowCall struct {
	aggregateCall
	partitionBy []*plan.Expr
	orderBy     []orderKey
	start, end  frameBound
	ignoreNulls bool
}

// declare adds the entries of a WINDOW clause. Each may extend one before it.
func (w *windowing) declare(windows []syntax.NamedWindow) (err error) {
	if len(windows) > 0 {
		w.named = make(map[string]*syntax.Window, len(windows))
	}
	for _, named := range windows {
		name := strings.ToLower(named.Name.Text)
		if w.named[name] != nil {
			return errorAt(named.Name, "window %q is defined twice", named.Name.Text)
		}
		if w.named[name], err = w.complete(named.Window); err != nil {
			return err
		}
	}
	return nil
}

// complete returns a window with the parts that it inherits.
func (w *windowing) complete(window *syntax.Window) (*syntax.Window, error) {
	name := window.Base.Text
	if name == "" {
		return window, nil
	}
	base := w.named[strings.ToLower(name)]
	switch {
	case base == nil:
		return nil, errorAt(window.Base, "no window %q", name)
	case len(window.PartitionBy) > 0:
		return nil, errorAt(window, "a window that extends %q cannot have its own PARTITION BY", name)
	case len(window.OrderBy) > 0 && len(base.OrderBy) > 0:
		return nil, errorAt(window, "window %q already has an ORDER BY", name)
	case base.Frame != nil && (window.Frame != nil || len(window.OrderBy) > 0):
		return nil, errorAt(window, "window %q has a frame, so it cannot be extended", name)
	}
	return &syntax.Window{
		Pos: window.Pos, PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, window.OrderBy), Frame: cmp.Or(base.Frame, window.Frame),
	}, nil
}

func (x *exprBinder) windowCall(call *syntax.Call) (*plan.Expr, error) {
	if x.grouping == nil || x.grouping.windows == nil {
		return nil, errorAt(call, "window function %s is not allowed in %s", call.Name, x.clause)
	}
	if err := checkWindowModifiers(call); err != nil {
		return nil, err
	}
	w, inner := x.grouping.windows, *x
	inner.clause, inner.shadowing = "another window function", plan.SetOf(x.scope.ids()...)
	x.grouping.windows = nil
	c, err := inner.bindWindowCall(call, w)
	if x.grouping.windows = w; err != nil {
		return nil, err
	}
	identity := c.identity()
	if identity.Columns().Intersects(w.results) {
		return nil, errorAt(call, "the alias of a window function is not allowed in another window function")
	}
	id, ok := w.known.Get(identity)
	if !ok || identity.Volatile() {
		id = x.plan.NewColumn(strings.ToLower(call.Name), c.signature.Result)
		c.column = id
		w.calls = append(w.calls, c)
		w.known.Put(identity, id)
		w.results.Add(id)
	}
	return x.plan.Ref(id), nil
}

func checkWindowModifiers(call *syntax.Call) error {
	switch call.Name {
	case "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE":
	default:
		if call.IgnoreNulls {
			return errorAt(call, "%s takes no IGNORE NULLS", call.Name)
		}
	}
	if aggregate.HasWindow(call.Name) && hasAggregateModifiers(call) {
		return errorAt(call, "window function %s takes no *, DISTINCT, ORDER BY or FILTER", call.Name)
	}
	return nil
}

func (x *exprBinder) bindWindowCall(call *syntax.Call, w *windowing) (c windowCall, err error) {
	window, err := w.complete(call.Over)
	if err != nil {
		return c, err
	}
	c.ignoreNulls = call.IgnoreNulls
	if c.aggregateCall, err = x.bindAggregate(call, aggregate.ResolveWindow); err != nil {
		return c, err
	}
	if c.partitionBy, err = x.exprs(window.PartitionBy...); err != nil {
		return c, err
	}
	if i := slices.IndexFunc(c.partitionBy, func(e *plan.Expr) bool { return e.Type.Kind.IsNested() }); i >= 0 {
		return c, Unsupported(window.PartitionBy[i], "PARTITION BY over "+c.partitionBy[i].Type.String())
	}
	if c.orderBy, err = orderKeys(window.OrderBy, x.expr); err != nil {
		return c, err
	}
	if c.start, c.end, err = x.frame(window.Frame, c.orderBy); err != nil {
		return c, err
	}
	switch {
	case len(c.order) > 0:
		return c, Unsupported(call, "ORDER BY in the arguments of a window function")
	case c.distinct && c.start.kind != plan.Unbounded:
		return c, Unsupported(call, "DISTINCT over a frame that does not start at UNBOUNDED PRECEDING")
	case aggregate.HasWindow(call.Name) && !strings.HasSuffix(call.Name, "_VALUE"):
		c.start, c.end = frameBound{}, frameBound{}
	}
	return c, nil
}

// identity returns an expression, never to be evaluated, that is equal for equal calls.
func (c windowCall) identity() *plan.Expr {
	parts := slices.Concat([]*plan.Expr{c.aggregateCall.identity(), c.start.identity(), c.end.identity()}, c.partitionBy, orderIdentity(c.orderBy))
	return plan.Predicate(fmt.Sprint("window ", c.ignoreNulls), c.pos, parts...)
}

func (w *windowing) mapExprs(replace func(*plan.Expr) *plan.Expr) {
	for i := range w.calls {
		c := &w.calls[i]
		c.filter = replace(c.filter)
		for _, list := range [][]*plan.Expr{c.args, c.partitionBy} {
			for j, e := range list {
				list[j] = replace(e)
			}
		}
		for j, key := range c.orderBy {
			c.orderBy[j].expr = replace(key.expr)
		}
	}
}

// applyWindows adds the columns of the window calls to the query.
func (q *selection) applyWindows() error {
	operands, bounds := projection{plan: q.plan}, projection{plan: q.plan}
	singles := make([]*plan.Window, len(q.windows.calls))
	var numberings []*plan.Window
	firsts, sorts := projection{plan: q.plan}, map[string]bool{}
	for i, c := range q.windows.calls {
		n, call := &plan.Window{}, c.over(&operands)
		for _, key := range c.partitionBy {
			if !key.IsLiteral() {
				n.PartitionBy = xslices.AppendMissing(n.PartitionBy, operands.column(key, ""))
			}
		}
		for _, key := range c.orderBy {
			n.OrderBy = key.appendTo(n.OrderBy, key.expr, &operands)
		}
		n.Calls = []plan.WindowCall{{
			Column: c.column, Signature: c.signature, Args: call.Args[:len(c.signature.Params)], Filter: call.Filter, IgnoreNulls: c.ignoreNulls,
		}}
		if err := q.placeFrame(n, c, &operands, &bounds); err != nil {
			return err
		}
		if singles[i] = n; c.distinct {
			numbering := q.keepFirsts(n, call.Args, &firsts)
			numberings = append(numberings, numbering)
			sorts[fmt.Sprint(sortCodes(numbering))] = true
		}
		if sorts[fmt.Sprint(sortCodes(n))] = true; len(sorts) > maxWindows {
			return errorAt(c.pos, "the window functions of a SELECT can sort in at most %d different ways", maxWindows)
		}
	}
	q.node = stackWindows(bounds.over(operands.over(q.node)), numberings)
	q.node = stackWindows(firsts.over(q.node), singles)
	return nil
}

// keepFirsts makes the call of n count only the first row with each combination of the arguments, which is the same as
// DISTINCT in a frame that starts with its partition. It returns the window that numbers those rows.
func (b *binder) keepFirsts(n *plan.Window, args []plan.ColumnID, firsts *projection) *plan.Window {
	number := b.plan.NewColumn("", types.Of(types.BigInt))
	numbering := &plan.Window{
		PartitionBy: xslices.AppendMissing(slices.Clone(n.PartitionBy), args...), OrderBy: slices.Clone(n.OrderBy),
		Calls: []plan.WindowCall{{Column: number, Signature: aggregate.MustResolve("ROW_NUMBER")}},
	}
	n.Calls[0].Filter = firsts.column(plan.Predicate("=", syntax.Pos{}, b.plan.Ref(number), bigint(1)), "")
	if n.Calls[0].End.Kind == plan.RowsBound {
		// Among rows that tie, a first must still come before its duplicates.
		n.OrderBy = append(n.OrderBy, plan.SortKey{Column: number})
	}
	return numbering
}

// stackWindows puts the windows on input, those with the same keys as one. It puts each
// after those whose sort also serves it, and last those that need all rows in one task.
func stackWindows(input plan.Node, windows []*plan.Window) plan.Node {
	uses := map[plan.ColumnID]int{}
	for _, w := range windows {
		for _, id := range w.PartitionBy {
			uses[id]++
		}
	}
	for _, w := range windows {
		slices.SortFunc(w.PartitionBy, func(a, b plan.ColumnID) int { return cmp.Or(uses[b]-uses[a], int(a-b)) })
	}
	slices.SortStableFunc(windows, compareWindows)
	var top *plan.Window
	for _, w := range windows {
		if top != nil && compareWindows(top, w) == 0 {
			top.Calls = append(top.Calls, w.Calls...)
			continue
		}
		w.Input = input
		top, input = w, w
	}
	return input
}

func compareWindows(a, b *plan.Window) int {
	if unkeyed := min(len(b.PartitionBy), 1) - min(len(a.PartitionBy), 1); unkeyed != 0 {
		return unkeyed
	}
	return cmp.Or(slices.Compare(sortCodes(b), sortCodes(a)), len(a.PartitionBy)-len(b.PartitionBy))
}

// sortCodes has a number for each key by which a window sorts.
func sortCodes(w *plan.Window) []int {
	codes := make([]int, 0, len(w.PartitionBy)+len(w.OrderBy))
	for _, id := range w.PartitionBy {
		codes = append(codes, 4*int(id))
	}
	for _, key := range w.OrderBy {
		code := 4 * int(key.Column)
		if key.Descending {
			code += 2
		}
		if key.NullsLast {
			code++
		}
		codes = append(codes, code)
	}
	return codes
}

func (q *selection) bindQualify(qualify syntax.Expr, grouped bool) (err error) {
	if qualify == nil {
		return nil
	}
	x := q.in("QUALIFY")
	if x.grouping, x.items, x.shadowing = &q.grouping, q.items, plan.Output(q.node); grouped {
		x.shadowing = q.grouping.keyColumns()
	}
	if q.qualify, err = x.condition(qualify); err == nil && len(q.windows.calls) == 0 {
		return errorAt(qualify, "QUALIFY needs a window function, in it or in the select list")
	}
	return err
}
