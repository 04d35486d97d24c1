package aggregate

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func init() {
	register(Entry{Name: "MIN", Syntax: "MIN(value)", Summary: "The least value.", Example: "MIN(x)", Result: "1"}, resolveExtreme(-1))
	register(Entry{Name: "MAX", Syntax: "MAX(value)", Summary: "The greatest value.", Example: "MAX(x)", Result: "7"}, resolveExtreme(1))
	register(Entry{
		Name: "ANY_VALUE", Syntax: "ANY_VALUE(value)", Summary: "Any one value that is not NULL.", Example: "ANY_VALUE(x * 0)", Result: "0",
	}, resolveExtreme(0))
	register(Entry{
		Name: "FIRST_VALUE", Syntax: "FIRST_VALUE(value [ORDER BY ...])", Summary: "The first value that is not NULL.",
		Example: "FIRST_VALUE(x ORDER BY x DESC)", Result: "7",
	}, ordered(resolveExtreme(0)))
	register(Entry{
		Name: "LAST_VALUE", Syntax: "LAST_VALUE(value [ORDER BY ...])", Summary: "The last value that is not NULL.",
		Example: "LAST_VALUE(x ORDER BY x DESC)", Result: "1",
	}, ordered(resolveExtreme(latest)))
	for name, direction := range map[string]int{"BOOL_AND": -1, "EVERY": -1, "BOOL_OR": 1} {
		entry := Entry{Name: name, Syntax: name + "(condition)", Summary: "Whether all are TRUE.", Example: name + "(x > 1)", Result: "FALSE"}
		if direction > 0 {
			entry.Summary, entry.Result = "Whether any is TRUE.", "TRUE"
		}
		register(entry, func(args []types.Type) *Signature {
			if len(args) != 1 || args[0].Kind != types.Boolean && args[0].Kind != types.Null {
				return nil
			}
			return resolveExtreme(direction)([]types.Type{types.Of(types.Boolean)})
		})
	}
}

// latest is the direction in which every value replaces the one before.
const latest = 2

func ordered(resolve func([]types.Type) *Signature) func([]types.Type) *Signature {
	return func(args []types.Type) *Signature {
		signature := resolve(args)
		if signature != nil {
			signature.Ordered = true
		}
		return signature
	}
}

func resolveExtreme(direction int) func([]types.Type) *Signature {
	return func(args []types.Type) *Signature {
		if len(args) != 1 || args[0].Kind.IsNested() && direction != 0 && direction != latest {
			return nil
		}
		if args[0].Kind.IsNested() {
			return &Signature{Result: args[0], State: blobState, New: func() Accumulator { return &nestedPick{last: direction == latest} }}
		}
		return &Signature{Params: args, Result: args[0], State: args, New: func() Accumulator {
			return &extreme{direction: direction, best: vector.New(args[0])}
		}}
	}
}

// compactionSlack is the replaced text that is never worth a compaction.
const compactionSlack = 64 << 10

// extreme keeps the value of each group that lies furthest in a direction, or the first for direction 0.
// That value, NULL while there is none, is also its state.
type extreme struct {
	direction int
	best      *vector.Vector
	liveText  int
}

func (e *extreme) Resize(n int) {
	if n == 0 {
		e.best.Release()
		e.liveText = 0
		return
	}
	old := e.best.Len()
	e.best.Resize(n)
	for g := old; g < n; g++ {
		e.best.SetNull(g)
	}
}

func (e *extreme) Update(groups []int32, args []*vector.Vector) error {
	arg, best := args[0], e.best
	if arg.Layout() == vector.LayoutInts && !best.Wide && (e.direction == -1 || e.direction == 1) {
		e.updateInts(groups, arg.Ints)
		return nil
	}
	for i, group := range groups {
		g := int(group)
		if best.IsNull(g) {
			best.Nulls.Clear(g)
		} else if e.direction == 0 || e.direction != latest && vector.Compare(arg, i, best, g) != e.direction {
			continue
		}
		switch arg.Layout() {
		case vector.LayoutSpans:
			best.SetBytes(g, arg.Bytes(i))
		case vector.LayoutFloats:
			best.Floats[g] = arg.Floats[i]
		default:
			best.SetDecimal(g, arg.Decimal(i))
		}
	}
	if len(best.Data) > 2*e.liveText+compactionSlack+best.Len() {
		e.compact()
	}
	return nil
}

func (e *extreme) updateInts(groups []int32, values []int64) {
	best, empty := e.best.Ints, e.best.Nulls
	// Flipping every bit reverses the order, so one loop serves both directions.
	flip := int64(e.direction) >> 1
	for i, x := range values[:len(groups)] {
		if g := int(groups[i]); x^flip > best[g]^flip || empty.Has(g) {
			best[g] = x
			empty.Clear(g)
		}
	}
}

// compact drops the text of values that were replaced.
func (e *extreme) compact() {
	fresh := vector.New(e.best.Type)
	fresh.Append(e.best, nil)
	e.best.Release()
	e.best, e.liveText = fresh, len(fresh.Data)
}

func (e *extreme) Merge(groups []int32, states []*vector.Vector) error {
	return e.Update(groups, states)
}

func (e *extreme) States(groups []int32, out []*vector.Vector) { out[0].Gather(e.best, groups) }

func (e *extreme) Results(groups []int32, out *vector.Vector) error {
	out.Gather(e.best, groups)
	return nil
}

func (e *extreme) Footprint() int64 { return e.best.Footprint() }
