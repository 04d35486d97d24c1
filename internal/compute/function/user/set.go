package user

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// Set is the user functions of a job. The zero value has none. One from Declared checks calls, and one from Bind
// also makes them.
type Set struct {
	declared []*pb.UserFunction
	callers  map[*pb.UserFunction]*caller
}

// Waiter is a task's claim on the CPU.
type Waiter interface {
	// Wait gives up the claim while wait blocks.
	Wait(ctx context.Context, wait func() error) error
}

// Declared returns the functions of a graph that Check has passed.
func Declared(g *pb.JobGraph) Set { return Set{declared: g.GetFunctions()} }

// Bind returns the functions of a graph for one task, whose goroutine alone may call them. Calls end with ctx.
func Bind(ctx context.Context, g *pb.JobGraph, loaded invoke.Functions, cpu Waiter) (Set, error) {
	s := Declared(g)
	if len(s.declared) == 0 {
		return s, nil
	}
	s.callers = make(map[*pb.UserFunction]*caller, len(s.declared))
	for _, d := range s.declared {
		hash := find(g.GetBundles(), d.GetBundle()).GetHash()
		if loaded == nil || len(hash) != len(bundle.Hash{}) {
			return Set{}, fmt.Errorf("function %s: bundle %q is not loaded", d.GetName(), d.GetBundle())
		}
		f, err := loaded.Function(bundle.Hash(hash), d.GetExport())
		if err != nil {
			return Set{}, fmt.Errorf("function %s: %w", d.GetName(), err)
		}
		if want, got := Describe(d), Describe(Declare(d.GetName(), d.GetBundle(), f.Signature())); got != want {
			return Set{}, fmt.Errorf("the job was planned for the %s, but bundle %q now has the %s; compile the job again", want, d.GetBundle(), got)
		}
		s.callers[d] = &caller{ctx: ctx, cpu: cpu, declared: d, function: f}
	}
	return s, nil
}

// Find returns the declaration with a name, or nil.
func (s Set) Find(name string) *pb.UserFunction { return find(s.declared, name) }

// caller calls one function for one task.
type caller struct {
	ctx      context.Context
	cpu      Waiter
	declared *pb.UserFunction
	function invoke.Function
}

// call gives up the task's CPU token while another process computes, since nothing can make that process yield.
func (c *caller) call(work func() error) error {
	err := c.cpu.Wait(c.ctx, work)
	// The error has the bundle's name for the function, which the statement may not use.
	if name := c.declared.GetName(); err != nil && !strings.EqualFold(name[strings.LastIndexByte(name, '.')+1:], c.declared.GetExport()) {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

// CheckCall checks a call in an expression. An aggregate function is called there without arguments,
// for its result over no rows.
func CheckCall(d *pb.UserFunction, args []types.Type, result types.Type) error {
	switch {
	case d.GetKind() == pb.UserFunction_TABLE || d.GetKind() == pb.UserFunction_AGGREGATE && len(args) > 0:
		return fmt.Errorf("the %s %s cannot be called in an expression", KindName(d.GetKind()), d.GetName())
	case !resultOf(d).Equal(result):
		return fmt.Errorf("%s gives %s, not %s", d.GetName(), resultOf(d), result)
	case d.GetKind() == pb.UserFunction_AGGREGATE:
		return nil
	}
	return CheckArguments(d, args)
}

// Kernel returns the kernel of a call that CheckCall has passed.
func (s Set) Kernel(d *pb.UserFunction, arena *vector.Arena) function.Kernel {
	c := s.callers[d]
	var args vector.Batch
	compute := func(out *vector.Vector) error { return c.function.Scalar(c.ctx, &args, out) }
	if d.GetKind() == pb.UserFunction_AGGREGATE {
		empty := arena.New(stateType)
		compute = func(out *vector.Vector) error {
			empty.ResetNull(args.Len)
			return c.function.Finish(c.ctx, empty, out)
		}
	}
	return func(out *vector.Vector, values []*vector.Vector) error {
		if args.Cols, args.Len = values, out.Len(); args.Len == 0 {
			return nil
		}
		return c.call(func() error { return compute(out) })
	}
}

// Table starts a table function on the rows of args, as invoke.Function does.
func (s Set) Table(d *pb.UserFunction, args *vector.Batch, limit int) invoke.Cursor {
	c := s.callers[d]
	return &cursor{Cursor: c.function.Table(args, limit), caller: c}
}

type cursor struct {
	invoke.Cursor
	caller *caller
}

func (c *cursor) Next(ctx context.Context, out *vector.Batch) (sources []int32, err error) {
	err = c.caller.call(func() (err error) {
		sources, err = c.Cursor.Next(ctx, out)
		return err
	})
	return sources, err
}
