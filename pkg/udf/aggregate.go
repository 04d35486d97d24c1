package udf

import (
	"reflect"

	"github.com/flottdb/flott/internal/udf/abi"
)

// Aggregate registers a function that gives one value for each group of rows.
//
// A group starts as the zero S. add takes in one row. merge takes in a state that was made from other rows of the
// group, perhaps on another machine. finish gives the result, also of a group without rows.
//
// States are serialised between batches. S may consist of numbers, bools, strings, slices, arrays, maps, structs
// (unexported fields too), and types that have MarshalBinary and UnmarshalBinary.
func Aggregate[S, A, R any](name string, add func(*S, A) error, merge func(*S, *S) error, finish func(*S) (R, error), options ...Option) {
	f := newFunction(name, "aggregate", options)
	a := &aggregate[S, A, R]{
		add: add, merge: merge, finish: finish,
		args: parameters[A](f), results: result[R](f), codec: f.codecOf(reflect.TypeFor[S](), map[reflect.Type]*codec{}),
	}
	f.serve = a.serve
	register(f)
}

type aggregate[S, A, R any] struct {
	add     func(*S, A) error
	merge   func(*S, *S) error
	finish  func(*S) (R, error)
	args    *rows[A]
	results *rows[R]
	codec   *codec
	column  abi.Column
}

func (a *aggregate[S, A, R]) serve(r request) ([]byte, error) {
	states, rest, err := a.readStates(r.body)
	if err != nil {
		return nil, err
	}
	if r.op == abi.OpFinish {
		return a.finishAll(states)
	}
	groups, rest := readSingle(rest)
	if r.op == abi.OpMerge {
		err = a.mergeAll(states, groups.Slots, rest)
	} else {
		err = a.addAll(states, groups.Slots, rest)
	}
	if err != nil {
		return nil, err
	}
	a.column.Reset(len(states))
	for i := range states {
		if a.column.Text, err = a.codec.encode(a.column.Text, pointerTo(&states[i])); err != nil {
			return nil, err
		}
		a.column.Slots[i] = uint64(len(a.column.Text))
	}
	return appendSingle(startReply(abi.StatusDone), &a.column), nil
}

func (a *aggregate[S, A, R]) readStates(src []byte) (states []S, rest []byte, err error) {
	c, rest := readSingle(src)
	states = make([]S, len(c.Slots))
	for i := range states {
		if c.IsNull(i) {
			continue
		}
		start, end := c.Bounds(i)
		if _, err := a.codec.decode(c.Text[start:end], pointerTo(&states[i])); err != nil {
			return nil, nil, err
		}
	}
	return states, rest, nil
}

func (a *aggregate[S, A, R]) addAll(states []S, groups []uint64, batch []byte) error {
	for i, arg := range a.args.read(batch) {
		if err := a.add(&states[groups[i]], arg); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregate[S, A, R]) mergeAll(states []S, groups []uint64, batch []byte) error {
	others, _, err := a.readStates(batch)
	for i := 0; i < len(others) && err == nil; i++ {
		err = a.merge(&states[groups[i]], &others[i])
	}
	return err
}

func (a *aggregate[S, A, R]) finishAll(states []S) (reply []byte, err error) {
	out := a.results.resize(len(states))
	for i := range states {
		if out[i], err = a.finish(&states[i]); err != nil {
			return nil, err
		}
		if a.results.hasBytes {
			a.results.detach(i)
		}
	}
	return a.results.reply(), nil
}
