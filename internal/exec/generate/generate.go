// Package generate is the operator that joins each row with the rows that a table function makes of it.
package generate

import (
	"context"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// generator is a table function resolved for its arguments' types.
type generator struct {
	columns []types.Type
	// start returns the rows made of a batch of arguments, at most limit at a time.
	start func(args *vector.Batch, limit int) invoke.Cursor
}

func resolve(name string, args []types.Type, functions user.Set) (generator, error) {
	if name == jobgraph.Unnest || name == jobgraph.UnnestWithOrdinality {
		return resolveUnnest(args, name == jobgraph.UnnestWithOrdinality)
	}
	d := functions.Find(name)
	if d.GetKind() != pb.UserFunction_TABLE {
		return generator{}, fmt.Errorf("no table function %.200q", name)
	}
	return generator{
		columns: types.OfFields(jobgraph.Fields(d.GetColumns())),
		start:   func(args *vector.Batch, limit int) invoke.Cursor { return functions.Table(d, args, limit) },
	}, user.CheckArguments(d, args)
}

// Schema returns the column types that the operator yields.
func Schema(spec *pb.Generate, in []types.Type, functions user.Set) ([]types.Type, error) {
	g, err := resolve(spec.GetFunction(), operator.Pick(in, spec.GetColumns()), functions)
	return append(operator.Pick(in, spec.GetKeep()), g.columns...), err
}

type generate struct {
	step      *operator.Step
	spec      *pb.Generate
	generator generator
	// args is a view of the input, and made one of the generator's columns in out.
	args, made vector.Batch
	out        *vector.Batch
	// barren holds the rows of the input batch of which nothing was made.
	barren []int32
}

// New returns the operator.
func New(step *operator.Step, spec *pb.Generate) (operator.Operator, error) {
	generator, err := resolve(spec.GetFunction(), operator.Pick(step.In, spec.GetColumns()), step.User)
	if err != nil {
		return nil, err
	}
	g := &generate{step: step, spec: spec, generator: generator, out: step.Arena.NewBatch(step.Out)}
	g.made.Cols = g.out.Cols[len(spec.GetKeep()):]
	return g, nil
}

func (g *generate) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	g.args.View(b, g.spec.GetColumns())
	cursor := g.generator.start(&g.args, g.limit(b))
	defer cursor.Close()
	waiting := b.Selected()
	g.barren = g.barren[:0]
	for {
		sources, err := cursor.Next(ctx, &g.made)
		if err != nil {
			return false, g.locate(err)
		}
		if len(sources) == 0 {
			break
		}
		if g.spec.GetOuter() {
			waiting = g.pass(waiting, sources)
		}
		if more, err := g.emit(ctx, b, sources); !more || err != nil {
			return false, err
		}
	}
	if !g.spec.GetOuter() {
		return true, nil
	}
	g.barren = append(g.barren, waiting...)
	for _, column := range g.made.Cols {
		column.ResetNull(len(g.barren))
	}
	return g.emit(ctx, b, g.barren)
}

// repeatedBytes bounds the kept columns of an output batch. They share their text and elements here, but a later step may copy each.
const repeatedBytes = 4 << 20

// limit returns how many rows to make at a time.
func (g *generate) limit(b *vector.Batch) int {
	widest := 1
	for _, row := range b.Selected() {
		size := 0
		for _, column := range g.spec.GetKeep() {
			size += b.Cols[column].RowSize(int(row))
		}
		widest = max(widest, size)
	}
	return min(g.step.BatchSize, max(1, repeatedBytes/widest))
}

// pass returns the waiting rows after the last of sources, and notes those before it that are not among them.
func (g *generate) pass(waiting, sources []int32) []int32 {
	for _, source := range sources {
		for ; len(waiting) > 0 && waiting[0] <= source; waiting = waiting[1:] {
			if waiting[0] < source {
				g.barren = append(g.barren, waiting[0])
			}
		}
	}
	return waiting
}

// emit pushes the given rows of b beside those in made.
func (g *generate) emit(ctx context.Context, b *vector.Batch, rows []int32) (bool, error) {
	if len(rows) == 0 {
		return true, nil
	}
	for i, column := range g.spec.GetKeep() {
		g.out.Cols[i].Gather(b.Cols[column], rows)
	}
	for _, column := range g.out.Cols {
		if err := g.step.Arena.Charge(column); err != nil {
			return false, err
		}
	}
	g.out.Len = len(rows)
	return g.step.Next.Push(ctx, g.out)
}

func (g *generate) locate(err error) error {
	if g.spec.GetLine() == 0 {
		return err
	}
	return fmt.Errorf("line %d, column %d: %w", g.spec.GetLine(), g.spec.GetCharacter(), err)
}

func (*generate) Finish(context.Context) error { return nil }

func (*generate) Close() {}
