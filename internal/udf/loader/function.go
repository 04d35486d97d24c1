package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/host"
)

// chunkBytes is the size of text at which the rows of a scalar call are split into several requests.
const chunkBytes = 2 << 20

type function struct {
	lease          *Lease
	signature      *bundle.Function
	module, number uint32
}

// partialState is what Merge passes in place of a function's parameters.
var partialState = []bundle.Parameter{{Type: bundle.Type{Type: types.Of(types.Bytes)}}}

func (f *function) Signature() *bundle.Function { return f.signature }

func (f *function) describe(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return fmt.Errorf("function %s of bundle %s: %w", f.signature.Name, f.lease.bundles[f.module].Name, err)
	}
}

// use runs work on a child that has the function's module, and gives the child back unless work has parked it.
func (f *function) use(ctx context.Context, work func(*child) error) error {
	for {
		ch, fresh, err := f.lease.take(ctx)
		if err != nil {
			return f.describe(ctx, err)
		}
		if !ch.loaded[f.module] {
			err = f.lease.loader.modules[f.module].load(ctx, ch.Process, f.module)
			ch.loaded[f.module] = err == nil
		}
		if err == nil {
			err = work(ch)
		}
		if !ch.parked {
			_, malformed := errors.AsType[badReply](err)
			f.lease.give(ch, !malformed)
		}
		// A child that died while idle is no reason to fail a job.
		if fresh || !errors.Is(err, host.ErrGone) {
			return f.describe(ctx, err)
		}
	}
}

// send makes the call whose request the child holds.
func (f *function) send(ctx context.Context, ch *child, op abi.Op, limit int) (body []byte, more bool, err error) {
	return ch.Call(ctx, host.Call{Module: f.module, Op: op, Function: f.number, Limit: uint32(limit)}, ch.request)
}

// sendFor makes a call that must give one value for each of the rows of out.
func (f *function) sendFor(ctx context.Context, ch *child, op abi.Op, out *vector.Vector, rows []int32) error {
	body, _, err := f.send(ctx, ch, op, 0)
	if err != nil {
		return err
	}
	n, rest, err := ch.readBatch(body, 1)
	switch {
	case err != nil:
		return err
	case n != len(rows) || len(rest) > 0:
		return badReplyf("%d rows and %d further bytes, where %d rows were due", n, len(rest), len(rows))
	}
	return decode(&ch.views[0], out, rows)
}

func (f *function) Scalar(ctx context.Context, args *vector.Batch, out *vector.Vector) error {
	if !anyPasses(f.signature.Parameters, args) {
		out.ResetNull(args.Len)
		return nil
	}
	return f.use(ctx, func(ch *child) error {
		rows := ch.passing(f.signature.Parameters, args)
		out.Reset(args.Len)
		if len(rows) < args.Len {
			nullAllBut(out, rows)
		}
		for len(rows) > 0 {
			n := chunkRows(args, rows)
			ch.startRequest()
			ch.appendBatch(args.Cols, rows[:n])
			if err := f.sendFor(ctx, ch, abi.OpScalar, out, rows[:n]); err != nil {
				return err
			}
			rows = rows[n:]
		}
		return nil
	})
}

func nullAllBut(v *vector.Vector, rows []int32) {
	clear(v.Ints)
	clear(v.Floats)
	for i := range v.Len() {
		if len(rows) > 0 && int(rows[0]) == i {
			rows = rows[1:]
		} else {
			v.SetNull(i)
		}
	}
}

// chunkRows returns how many of the rows go into one request.
func chunkRows(args *vector.Batch, rows []int32) int {
	if !slices.ContainsFunc(args.Cols, func(v *vector.Vector) bool { return v.Type.Kind.IsText() }) {
		return len(rows)
	}
	size := 0
	for i, row := range rows {
		for _, v := range args.Cols {
			if v.Type.Kind.IsText() {
				size += int(v.Spans[row].Len)
			}
		}
		if size >= chunkBytes {
			return i + 1
		}
	}
	return len(rows)
}

func (f *function) Accumulate(ctx context.Context, states *vector.Vector, groups []int32, args *vector.Batch, out *vector.Vector) error {
	return f.update(ctx, abi.OpAccumulate, f.signature.Parameters, states, groups, args, out)
}

func (f *function) Merge(ctx context.Context, states *vector.Vector, groups []int32, partials *vector.Batch, out *vector.Vector) error {
	return f.update(ctx, abi.OpMerge, partialState, states, groups, partials, out)
}

func (f *function) update(ctx context.Context, op abi.Op, params []bundle.Parameter, states *vector.Vector, groups []int32, args *vector.Batch, out *vector.Vector) error {
	if !anyPasses(params, args) {
		out.Reset(0)
		out.Append(states, nil)
		return nil
	}
	return f.use(ctx, func(ch *child) error {
		all, rows := everyRow(states), ch.passing(params, args)
		ch.startRequest()
		ch.appendBatch([]*vector.Vector{states}, all)
		ch.column.Reset(len(rows))
		for i, row := range rows {
			ch.column.Slots[i] = uint64(groups[row])
		}
		ch.request = abi.AppendColumn(abi.AppendHeader(ch.request, uint32(len(rows)), 1), &ch.column)
		ch.appendBatch(args.Cols, rows)
		out.Reset(len(all))
		return f.sendFor(ctx, ch, op, out, all)
	})
}

func (f *function) Finish(ctx context.Context, states, out *vector.Vector) error {
	if states.Len() == 0 {
		out.Reset(0)
		return nil
	}
	return f.use(ctx, func(ch *child) error {
		out.Reset(states.Len())
		batch := vector.Batch{Cols: []*vector.Vector{states}}
		for rows := everyRow(states); len(rows) > 0; {
			n := chunkRows(&batch, rows)
			ch.startRequest()
			ch.appendBatch(batch.Cols, rows[:n])
			if err := f.sendFor(ctx, ch, abi.OpFinish, out, rows[:n]); err != nil {
				return err
			}
			rows = rows[n:]
		}
		return nil
	})
}

func everyRow(v *vector.Vector) []int32 { return vector.Count(make([]int32, v.Len()), 0) }
