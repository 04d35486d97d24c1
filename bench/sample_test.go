package main

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestRaceLeavesOutTheWarmUp(t *testing.T) {
	samples, err := race(t.Context(), 0, rival{3, func(context.Context) error { return nil }})
	if err != nil || len(samples[0].times) != 3*rounds || !slices.IsSorted(samples[0].times) {
		t.Errorf("got %v, %v; want %d sorted times", samples, err, 3*rounds)
	}
}

func TestRaceStopsAtAWrongAnswer(t *testing.T) {
	wrong := errors.New("wrong")
	if _, err := race(t.Context(), 0, rival{2, func(context.Context) error { return wrong }}); !errors.Is(err, wrong) {
		t.Errorf("got %v, want %v", err, wrong)
	}
}
