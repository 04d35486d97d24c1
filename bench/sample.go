package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// Rivals take turns this many times, so that a machine whose speed drifts treats them alike.
	rounds = 4
	// patience is how long after its turn an operation may still run.
	patience = 30 * time.Second
)

// operation does something once, and checks its answer.
type operation func(context.Context) error

// rival is an operation that so many clients repeat, each starting anew as soon as it has an answer.
type rival struct {
	clients int
	do      operation
}

// sample is how long each of many operations took.
type sample struct {
	times   []time.Duration // sorted
	elapsed time.Duration
}

func (s sample) milliseconds(percentile int) float64 {
	return s.times[len(s.times)*percentile/100].Seconds() * 1000
}

func (s sample) perSecond() float64 { return float64(len(s.times)) / s.elapsed.Seconds() }

// race measures each rival for span in all, after a turn that warms it up.
func race(ctx context.Context, span time.Duration, rivals ...rival) ([]sample, error) {
	samples := make([]sample, len(rivals))
	for round := range rounds + 1 {
		for i, r := range rivals {
			began := time.Now()
			times, err := r.turn(ctx, span/rounds)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				samples[i].elapsed += time.Since(began)
				samples[i].times = append(samples[i].times, times...)
			}
		}
	}
	for _, s := range samples {
		slices.Sort(s.times)
	}
	return samples, nil
}

// turn has every client do the operation at least once.
func (r rival) turn(ctx context.Context, span time.Duration) ([]time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, span+patience)
	defer cancel()
	times, failures, end := make([][]time.Duration, r.clients), make([]error, r.clients), time.Now().Add(span)
	var clients sync.WaitGroup
	for i := range r.clients {
		clients.Go(func() {
			for more := true; more; more = failures[i] == nil && time.Now().Before(end) {
				began := time.Now()
				failures[i] = r.do(ctx)
				times[i] = append(times[i], time.Since(began))
			}
		})
	}
	clients.Wait()
	return slices.Concat(times...), cmp.Or(failures...)
}
