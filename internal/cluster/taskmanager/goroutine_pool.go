package taskmanager

import (
	"sync"
	"sync/atomic"
)

// goroutinePool reuses goroutines, whose stacks have already grown to what a task needs.
type goroutinePool struct {
	work    chan func()
	idle    atomic.Int32
	maxIdle int32
	running sync.WaitGroup
}

func (p *goroutinePool) start(work func()) {
	select {
	case p.work <- work:
	default:
		p.running.Go(func() { p.serve(work) })
	}
}

func (p *goroutinePool) serve(work func()) {
	for work != nil {
		work()
		work = nil
		if p.idle.Add(1) <= p.maxIdle {
			work = <-p.work
		}
		p.idle.Add(-1)
	}
}

func (p *goroutinePool) close() {
	close(p.work)
	p.running.Wait()
}
