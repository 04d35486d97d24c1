package main

import (
	"errors"
	"strings"
	"testing"
)

func TestReport(t *testing.T) {
	var out strings.Builder
	base := &report{scale: 1, names: []string{"One", "Two"}, timings: []timing{{"a", 10, []float64{1, 2}}, {"b", 10, []float64{10, 40}}}}
	r := &report{out: &out, scale: 10, names: base.names}
	r.printHead("Setting.")
	r.add("a", timing{duckDB: 80, flott: []float64{10, 10}}, nil)
	r.add("b", timing{duckDB: 20, flott: []float64{40, 160}}, nil)
	r.printSummary()
	r.printGrowth(base)
	const want = `
Setting.

| Query | One, ms | DuckDB, ms | Ratio | Two, ms | Times the first |
|---|--:|--:|--:|--:|--:|
| a | 10 | 80 | 0.12 | 10 | 1.00 |
| b | 40 | 20 | 2.00 | 160 | 4.00 |
| Total | 50 | 100 | 0.50 | 170 | 3.40 |

- One against DuckDB: geometric mean 0.50, worst 2.00 (query b).
- Two against One: geometric mean 2.00, worst 4.00 (query b).

Growth of the time from scale 1 to scale 10:

- One: 4.55 in total, geometric mean 6.32, worst 10.00 (query a).
- Two: 4.05 in total, geometric mean 4.47, worst 5.00 (query a).
- DuckDB: 5.00 in total, geometric mean 4.00, worst 8.00 (query a).
`
	if out.String() != want {
		t.Errorf("got %s\nwant %s", &out, want)
	}
}

func TestAFailureLeavesNoMean(t *testing.T) {
	var out strings.Builder
	r := &report{out: &out, scale: 1, names: []string{"One"}}
	r.add("a", timing{duckDB: 2, flott: []float64{1}}, nil)
	r.add("b", timing{}, errors.New("wrong answer"))
	r.printSummary()
	if want := "| a | 1 | 2 | 0.50 |\n| b | failed | | |\n"; out.String() != want || len(r.failures) != 1 {
		t.Errorf("got %q and %v, want %q and one failure", &out, r.failures, want)
	}
}
