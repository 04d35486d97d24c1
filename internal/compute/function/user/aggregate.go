package user

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

var stateType = types.Of(types.Bytes)

func resultOf(d *pb.UserFunction) types.Type { return jobgraph.Type(d.GetResult()) }

// TakesMarker reports whether the calls of an aggregate function start with a further argument, a BOOLEAN that the
// function never sees. An aggregation skips the rows whose first argument is NULL, so a function that sees NULLs
// there, or has no parameter, needs another argument to say which rows count.
func TakesMarker(d *pb.UserFunction) bool { return len(d.GetParameters()) == 0 || isNullable(d, 0) }

// Signature returns the signature of an aggregate function, without an accumulator.
func Signature(d *pb.UserFunction) *aggregate.Signature {
	params := jobgraph.Types(d.GetParameters())
	if TakesMarker(d) {
		params = slices.Insert(params, 0, types.Of(types.Boolean))
	}
	// A manifest does not say whether the order matters, so an ORDER BY in the call is kept.
	return &aggregate.Signature{Name: d.GetName(), Params: params, Result: resultOf(d), State: []types.Type{stateType}, Ordered: true}
}

// Aggregate is aggregate.Stated, for the set's functions too.
func (s Set) Aggregate(name string, args []types.Type) (*aggregate.Signature, error) {
	d := s.Find(name)
	if d == nil {
		return aggregate.Stated(name, args)
	}
	if d.GetKind() != pb.UserFunction_AGGREGATE {
		return nil, fmt.Errorf("%s is a %s, not an aggregate function", name, KindName(d.GetKind()))
	}
	signature := Signature(d)
	signature.New = func() aggregate.Accumulator { return &accumulator{caller: s.callers[d]} }
	return signature, checkArguments(d, args, signature.Params)
}

// Window is aggregate.ResolveWindow, for the set's functions too.
func (s Set) Window(name string, args []types.Type) (*aggregate.Signature, error) {
	if aggregate.HasWindow(name) {
		return aggregate.ResolveWindow(name, args)
	}
	return s.Aggregate(name, args)
}

// accumulator keeps the states on this side, so they can be spilled and sent like any others.
type accumulator struct {
	*caller
	groups []group
	bytes  int64

	// touched lists the groups of a batch, and places has for each row the place of its group in that list.
	touched, places        []int32
	before, after, results *vector.Vector
}

type group struct {
	// state is nil while the group has no rows.
	state []byte
	// place is one more than the group's place in touched, or 0.
	place int32
}

func (a *accumulator) Resize(n int) {
	if n > 0 {
		if a.before == nil {
			a.before, a.after, a.results = vector.New(stateType), vector.New(stateType), vector.New(resultOf(a.declared))
		}
		a.groups = slices.Grow(a.groups, n-len(a.groups))[:n]
		return
	}
	if a.before != nil {
		a.before.Release()
		a.after.Release()
		a.results.Release()
	}
	*a = accumulator{caller: a.caller}
}

func (a *accumulator) Update(groups []int32, args []*vector.Vector) error {
	if TakesMarker(a.declared) {
		args = args[1:]
	}
	return a.advance(groups, args, a.function.Accumulate)
}

func (a *accumulator) Merge(groups []int32, states []*vector.Vector) error {
	return a.advance(groups, states, a.function.Merge)
}

// advance sends the states of the groups that have rows, and keeps those that come back.
func (a *accumulator) advance(groups []int32, columns []*vector.Vector, add func(context.Context, *vector.Vector, []int32, *vector.Batch, *vector.Vector) error) error {
	a.touched, a.places = a.touched[:0], a.places[:0]
	for _, g := range groups {
		if a.groups[g].place == 0 {
			a.touched = append(a.touched, g)
			a.groups[g].place = int32(len(a.touched))
		}
		a.places = append(a.places, a.groups[g].place-1)
	}
	for _, g := range a.touched {
		a.groups[g].place = 0
	}
	a.write(a.touched, a.before)
	rows := &vector.Batch{Cols: columns, Len: len(groups)}
	if err := a.call(func() error { return add(a.ctx, a.before, a.places, rows, a.after) }); err != nil {
		return err
	}
	for i, g := range a.touched {
		old := a.groups[g].state
		var state []byte
		if !a.after.IsNull(i) {
			state = old[:0]
			if state = append(state, a.after.Bytes(i)...); state == nil {
				state = []byte{}
			}
		}
		a.groups[g].state = state
		a.bytes += int64(cap(state) - cap(old))
	}
	return nil
}

func (a *accumulator) write(groups []int32, out *vector.Vector) {
	out.Reset(len(groups))
	for i, g := range groups {
		state := a.groups[g].state
		if out.SetBytes(i, state); state == nil {
			out.SetNull(i)
		}
	}
}

func (a *accumulator) States(groups []int32, out []*vector.Vector) { a.write(groups, out[0]) }

// Results finishes a run of one group once, since a window asks for a frame's result for each of its rows.
func (a *accumulator) Results(groups []int32, out *vector.Vector) error {
	if len(groups) == 0 {
		out.Reset(0)
		return nil
	}
	a.touched, a.places = a.touched[:0], a.places[:0]
	for i, g := range groups {
		if i == 0 || g != groups[i-1] {
			a.touched = append(a.touched, g)
		}
		a.places = append(a.places, int32(len(a.touched)-1))
	}
	a.write(a.touched, a.before)
	if err := a.call(func() error { return a.function.Finish(a.ctx, a.before, a.results) }); err != nil {
		return err
	}
	out.Gather(a.results, a.places)
	return nil
}

func (a *accumulator) Footprint() int64 {
	return a.bytes + int64(cap(a.groups))*int64(unsafe.Sizeof(group{}))
}
