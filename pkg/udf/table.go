package udf

import (
	"iter"

	"github.com/flottdb/flott/internal/udf/abi"
)

// Table registers a function that gives any number of rows for each row, by calling emit for each of them.
// When emit returns false no more are wanted, and the function should return.
//
// If R is a struct, each field is a column, named by its tag (`udf:"name"`) or else by its name in lower case.
// Otherwise there is one column, named as the function is.
func Table[A, R any](name string, fn func(arg A, emit func(R) bool) error, options ...Option) {
	f := newFunction(name, "table", options)
	t := &table[A, R]{fn: fn, args: parameters[A](f), out: result[R](f)}
	f.serve = t.serve
	register(f)
}

// fullText is the size of text at which a batch is sent, however few rows it has.
const fullText = 1 << 20

// table runs its function as a coroutine, which rests whenever a batch is full.
type table[A, R any] struct {
	fn   func(A, func(R) bool) error
	args *rows[A]
	out  *rows[R]

	resume  func() (struct{}, bool)
	stop    func()
	limit   int
	sources abi.Column
	text    int
	err     error
	// crash is the message of a panic, taken on the coroutine's stack, where its place is known.
	crash string
}

func (t *table[A, R]) serve(r request) ([]byte, error) {
	t.limit, t.text = r.limit, 0
	t.out.resize(0)
	t.sources.Reset(0)
	if r.op == abi.OpOpen {
		t.args.read(r.body)
		t.err = nil
		t.resume, t.stop = iter.Pull(t.run)
	}
	more := false
	if r.op == abi.OpClose {
		t.stop()
	} else {
		_, more = t.resume()
	}
	status := abi.StatusDone
	switch {
	case t.crash != "":
		return append(startReply(abi.StatusCrashed), t.crash...), nil
	case t.err != nil:
		return nil, t.err
	case more:
		status = abi.StatusMore
	}
	return t.out.appendBatch(appendSingle(startReply(status), &t.sources)), nil
}

func (t *table[A, R]) run(rest func(struct{}) bool) {
	defer func() {
		if cause := recover(); cause != nil {
			t.crash = "panic: " + panicText(cause) + panicPlace()
		}
	}()
	source, wanted := 0, true
	emit := func(row R) bool {
		if !wanted {
			return false
		}
		t.out.values = append(t.out.values, row)
		t.text += t.out.detach(len(t.sources.Slots))
		t.sources.Slots = append(t.sources.Slots, uint64(source))
		if len(t.sources.Slots) >= t.limit || t.text >= fullText {
			wanted = rest(struct{}{})
		}
		return wanted
	}
	for ; source < len(t.args.values) && wanted && t.err == nil; source++ {
		t.err = t.fn(t.args.values[source], emit)
	}
}
