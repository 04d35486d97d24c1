package exchange

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/exec/operator"
)

// Port is one task's ends of its vertex's edges.
type Port struct {
	// Sink takes the task's rows.
	Sink   operator.Operator
	inlets []*inlet
}

// Port returns the ends of a local task, whose goroutine holds cpu. Call it once for each task.
func (r *Run) Port(vertex, task int, cpu CPU) *Port {
	p := &Port{}
	var senders []*sender
	for _, e := range r.edges {
		if int(e.spec.To) == vertex {
			p.inlets = append(p.inlets, &inlet{inbox: e.inboxOf(task), cpu: cpu})
		}
		if int(e.spec.From) == vertex {
			senders = append(senders, e.senders[task])
		}
	}
	if vertex == len(r.Graph.Vertices)-1 {
		senders = append(senders, r.result.senders[task])
	}
	if len(senders) == 1 && !r.mustBlock(senders[0].edge) {
		senders[0].cpu = cpu
		p.Sink = senders[0]
	} else {
		p.Sink = newSpool(r, vertex, task, senders, cpu)
	}
	return p
}

// mustBlock is also true of a merge whose producers stream from other vertices. The merge may wait for one producer
// while another, which it is not reading, holds up their common source. A sort takes all its input first, and so cannot.
func (r *Run) mustBlock(e *edge) bool {
	if e.spec.Distribution != pb.Edge_MERGE || e.spec.Blocking {
		return e.spec.Blocking
	}
	from := r.Graph.Vertices[e.spec.From]
	sorts := slices.ContainsFunc(from.Operators, func(op *pb.Operator) bool { return op.GetSort() != nil })
	return from.Parallelism > 1 && from.GetInput() != nil && !sorts
}

// Inlet returns the task's end of an incoming edge.
func (p *Port) Inlet(edge int) operator.Inlet {
	return p.inlets[slices.IndexFunc(p.inlets, func(in *inlet) bool { return in.inbox.edge.index == edge })]
}

// Close closes whichever ends the task has left open.
func (p *Port) Close() {
	p.Sink.Close()
	for _, in := range p.inlets {
		in.Close()
	}
}
