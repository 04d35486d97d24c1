package main

import (
	"errors"
	"testing"
	"time"
)

func TestCliffs(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		small, large time.Duration
		err          error
		cells        string
		cliff        bool
	}{
		{20 * ms, 240 * ms, nil, "20.0 | 240.0 | 12.0", false},
		{20 * ms, 2000 * ms, nil, "20.0 | 2000.0 | 100.0", true},
		{ms, 30 * ms, nil, "1.0 | 30.0 | 30.0", false},
		{ms, 0, errors.New("timed out"), "| | timed out", true},
	} {
		if cells, cliff := growthCells(c.small, c.large, c.err); cells != c.cells || cliff != c.cliff {
			t.Errorf("got %q, %v; want %q, %v", cells, cliff, c.cells, c.cliff)
		}
	}
}
