// Package pipeline checks job graphs, and builds and runs the chain of steps of one task.
package pipeline

import (
	"context"
	"fmt"
	"runtime/debug"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/exec/operator"
)

type pipeline struct {
	task   *operator.Task
	vertex *pb.Vertex
	clock  clock
	inlets map[uint32]operator.Inlet
	// sources run one after another. operators[i] is step i+1, the last being the sink, and outputs[i] leads to it.
	sources   []operator.Source
	operators []operator.Operator
	outputs   []output
}

// Run runs a task of a valid graph to its end, and returns what each step did. However the task ends,
// it closes the task's inlets and sink, frees its arena and leaves its peers.
func Run(ctx context.Context, task *operator.Task) (stats []*pb.OperatorStats, err error) {
	p := newPipeline(task)
	defer func() {
		if value := recover(); value != nil {
			err = &fault.Error{Cause: fmt.Errorf("internal error in task %d of vertex %q: %v", task.Index, p.vertex.GetName(), value), Stack: debug.Stack()}
		}
	}()
	defer p.close()
	stats = p.clock.stats
	if err := ctx.Err(); err != nil {
		return stats, err
	}
	if task.User, err = user.Bind(ctx, task.Graph, task.Functions, task.CPU); err != nil {
		return stats, err
	}
	if err := p.build(); err != nil {
		return stats, err
	}
	return stats, p.run(ctx)
}

func newPipeline(task *operator.Task) *pipeline {
	vertex := task.Graph.GetVertices()[task.Vertex]
	task.Arena.Memory = task.Memory.Reserve("the scratch space of a task's expressions")
	steps := len(vertex.GetOperators()) + 1
	p := &pipeline{
		task: task, vertex: vertex, clock: newClock(task.CPU, steps),
		operators: make([]operator.Operator, steps), outputs: make([]output, steps),
	}
	p.operators[steps-1] = task.Sink
	for e, edge := range task.Graph.GetEdges() {
		if int(edge.GetTo()) == task.Vertex {
			if p.inlets == nil {
				p.inlets = map[uint32]operator.Inlet{}
			}
			p.inlets[uint32(e)] = task.Inlet(e)
		}
	}
	return p
}

func (p *pipeline) build() error {
	steps := make([]operator.Step, len(p.outputs))
	for position := len(steps) - 1; position >= 0; position-- {
		p.outputs[position] = output{clock: &p.clock, position: position, to: p.operators[position]}
		step := &steps[position]
		*step = operator.Step{
			Task: p.task, Position: position, Out: p.task.Schemas[p.task.Vertex][position],
			BatchSize: config.BatchSize.Get(p.task.Config), Next: &p.outputs[position], Stats: p.clock.stats[position],
		}
		if position == 0 {
			return p.buildSources(step)
		}
		step.In = p.task.Schemas[p.task.Vertex][position-1]
		op, err := p.newOperator(step, p.vertex.GetOperators()[position-1])
		if err != nil {
			return err
		}
		p.operators[position-1] = op
	}
	return nil
}

func (p *pipeline) run(ctx context.Context) error {
	defer p.clock.enter(0)
	if err := p.task.Arena.Err(); err != nil {
		return err
	}
	// Opening goes from the sink back to the source. Once a step wants no input, nothing before it need be opened or run.
	first := -1
	for i := len(p.operators) - 1; i >= 0 && first < 0; i-- {
		if opener, ok := p.operators[i].(operator.Opener); ok {
			p.clock.enter(i + 1)
			more, err := opener.Open(ctx)
			if err != nil {
				return err
			}
			if !more {
				first = i
			}
		}
	}
	p.task.JoinFilters.Withdraw(p.task.Vertex, p.task.Index)
	p.clock.enter(0)
	for _, source := range p.sources {
		if first < 0 && !p.outputs[0].satisfied {
			if err := source.Run(ctx, &p.outputs[0]); err != nil {
				return err
			}
		}
	}
	// Closing now lets the producers stop while this task still works on what it holds.
	p.closeInlets()
	for i := max(first, 0); i < len(p.operators); i++ {
		p.clock.enter(i + 1)
		if err := p.operators[i].Finish(ctx); err != nil {
			return err
		}
		if i+1 < len(p.operators) {
			p.closeOperator(i)
		}
	}
	return nil
}

func (p *pipeline) closeInlets() {
	for _, inlet := range p.inlets {
		inlet.Close()
	}
	p.inlets = nil
}

func (p *pipeline) closeOperator(i int) {
	if op := p.operators[i]; op != nil {
		p.operators[i] = nil
		op.Close()
	}
}

// close defers each part, so that a panic in one does not leak the others.
func (p *pipeline) close() {
	defer p.task.Peers.Leave()
	defer p.task.JoinFilters.Withdraw(p.task.Vertex, p.task.Index)
	defer p.task.Arena.Release()
	defer p.closeInlets()
	for i := range p.operators {
		defer p.closeOperator(i)
	}
	for _, source := range p.sources {
		defer source.Close()
	}
}
