package joinfilter

import (
	"slices"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// One filter has at most so many keys, and one for so many bytes of the TaskManager's memory. Past that it keeps their bounds.
	maxKeys, budgetPerKey = 4 << 20, 1024
	// A whole table is likely to have every key that another refers to, so only a small one is worth the trial.
	maxUnreducedKeys = 64 << 10
)

// Placement says where a run's tasks are: task i of every vertex is on host i modulo Hosts.
type Placement struct {
	Hosts, Self int
	// Stage, if set, is the only vertex that runs.
	Stage *pb.Stage
	Link  Link
}

// Link leads to the hubs of the run's other hosts.
type Link interface {
	// SendKeys passes a buffer of package memory to a host's Receive. It does not block.
	SendKeys(host, filter int, payload []byte)
}

// Hub joins the tasks that one TaskManager has of one run. It is safe for concurrent use, and a nil Hub has no filters.
type Hub struct {
	Placement
	graph *pb.JobGraph
	slots []*slot
}

// slot gathers one filter. The tasks of a join that each have part of its build side add up their keys on each host,
// and the hosts then add up theirs. Those of a broadcast all have the same keys, so the first to have them decides.
type slot struct {
	route
	id, limit int
	// readers is the number of hosts, from the first, that have a task of a target.
	readers int
	ready   chan struct{}

	mu sync.Mutex
	// pending has the local tasks of the join that have not spoken, and missing counts the hosts, this one included.
	pending    []int
	missing    int
	own, total keys
	filter     *Filter
	memory     *memory.Reservation
}

// NewHub returns nil if no filter leads anywhere.
func NewHub(g *pb.JobGraph, schemas [][][]types.Type, p Placement, account *memory.Account) *Hub {
	if len(g.Edges) == 0 {
		return nil
	}
	h := &Hub{Placement: p, graph: g}
	for _, r := range findRoutes(g, schemas) {
		if p.Stage != nil {
			// A stage has no links to other hosts.
			r.targets = slices.DeleteFunc(r.targets, func(target place) bool { return target.vertex != int(p.Stage.Vertex) })
			if r.build.vertex != int(p.Stage.Vertex) || len(r.targets) == 0 || !r.broadcast && h.hostsOf(r.build.vertex) > 1 {
				continue
			}
		}
		h.slots = append(h.slots, h.newSlot(r, account))
	}
	if len(h.slots) == 0 {
		return nil
	}
	return h
}

func (h *Hub) hostsOf(vertex int) int { return min(int(h.graph.Vertices[vertex].Parallelism), h.Hosts) }

func (h *Hub) newSlot(r route, account *memory.Account) *slot {
	s := &slot{
		route: r, id: len(h.slots), limit: int(min(account.Budget().Limit()/budgetPerKey, maxKeys)), ready: make(chan struct{}),
		missing: h.hostsOf(r.build.vertex), own: noKeys, total: noKeys, memory: account.Reserve("a join's filter"),
	}
	if !r.reduced {
		s.limit = min(s.limit, maxUnreducedKeys)
	}
	if r.broadcast {
		s.missing = 1
	}
	for task := h.Self; task < int(h.graph.Vertices[r.build.vertex].Parallelism); task += h.Hosts {
		s.pending = append(s.pending, task)
	}
	for _, target := range r.targets {
		s.readers = max(s.readers, h.hostsOf(target.vertex))
	}
	return s
}

func (h *Hub) all() []*slot {
	if h == nil {
		return nil
	}
	return h.slots
}

// Offer tells the build rows that a task has for the join at a step. They are nil if they did not fit in memory.
func (h *Hub) Offer(vertex, step, task int, rows *vector.Batch) {
	for _, s := range h.all() {
		if s.build.vertex == vertex && s.build.step == step {
			h.speak(s, task, true, func() keys {
				if rows == nil {
					return anyKeys
				}
				return keysOf(rows.Cols[s.build.column], s.limit)
			})
		}
	}
}

// Withdraw says that a task will offer nothing more, and so wants no probe rows for the joins that it has not opened.
func (h *Hub) Withdraw(vertex, task int) {
	for _, s := range h.all() {
		if s.build.vertex == vertex {
			h.speak(s, task, false, func() keys {
				if s.broadcast {
					return anyKeys // for the tasks on other hosts
				}
				return noKeys
			})
		}
	}
}

func (h *Hub) speak(s *slot, task int, offered bool, read func() keys) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.Index(s.pending, task)
	if at < 0 {
		return
	}
	if s.pending = slices.Delete(s.pending, at, at+1); s.broadcast && offered {
		s.pending = nil
	}
	if !s.broadcast || len(s.pending) == 0 {
		s.own = s.merge(s.own, read())
	}
	if len(s.pending) > 0 {
		return
	}
	for host := range s.readers {
		if host != h.Self && (!s.broadcast || h.Self == 0 && host >= h.hostsOf(s.build.vertex)) {
			h.Link.SendKeys(host, s.id, s.own.encode())
		}
	}
	own := s.own
	s.own = noKeys
	s.total = s.merge(s.total, own)
	s.arrived()
}

// merge returns the keys of both, and uses them up.
func (s *slot) merge(into, from keys) keys {
	if len(into.values) < len(from.values) {
		into, from = from, into
	}
	into.add(from, s.limit)
	memory.Free(from.values)
	return into
}

func (s *slot) arrived() {
	if s.memory.Pin(memory.SizeOf(s.total.values)) != nil {
		s.total.forget()
	}
	if s.missing--; s.missing == 0 {
		close(s.ready)
	}
}

// Receive takes what another host has sent, and reports whether it made sense.
func (h *Hub) Receive(filter int, payload []byte) bool {
	defer memory.Free(payload)
	k, ok := decode(payload)
	if !ok || filter >= len(h.all()) {
		return false
	}
	s := h.slots[filter]
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.missing == 0 {
		return false
	}
	s.total.add(k, s.limit)
	s.arrived()
	return true
}

// Await passes each filter of a vertex's scan to use, with the scan's column. It blocks only within wait.
func (h *Hub) Await(vertex int, wait func(ready <-chan struct{}) error, use func(column int, f *Filter)) error {
	for _, s := range h.all() {
		for _, target := range s.targets {
			if target.vertex != vertex {
				continue
			}
			select {
			case <-s.ready:
			default:
				if err := wait(s.ready); err != nil {
					return err
				}
			}
			if f := s.complete(); f != nil {
				use(target.column, f)
			}
		}
	}
	return nil
}

// complete makes the filter once for all who ask. It returns nil if every value would pass.
func (s *slot) complete() *Filter {
	s.mu.Lock()
	defer s.mu.Unlock()
	isOrdered := ordered(s.keyType)
	if s.filter == nil {
		if s.filter = newFilter(s.total, isOrdered, s.limit); s.memory.Pin(memory.SizeOf(s.filter.words)) != nil {
			memory.Free(s.filter.words)
			s.total.forget()
			s.filter = newFilter(s.total, isOrdered, 0)
		}
		s.total.forget()
	}
	if f := s.filter; f.form != formRange || f.Empty() || isOrdered && (f.least != anyKeys.least || f.greatest != anyKeys.greatest) {
		return f
	}
	return nil
}

// Close frees the filters, once no task is left and nothing more can be received.
func (h *Hub) Close() {
	for _, s := range h.all() {
		s.own.forget()
		s.total.forget()
		if s.filter != nil {
			memory.Free(s.filter.words)
		}
		s.memory.Release()
	}
}
