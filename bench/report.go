package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// timing is one query's median times, in milliseconds.
type timing struct {
	query  string
	duckDB float64
	flott  []float64 // by contender
}

// report prints the times at one scale as Markdown, a row as soon as it is known. The first contender is set against
// DuckDB, and the others against the first.
type report struct {
	out      io.Writer
	scale    float64
	names    []string // by contender
	timings  []timing
	failures []error
}

func (r *report) printHead(setting string) {
	fmt.Fprintf(r.out, "\n%s\n\n| Query | %s, ms | DuckDB, ms | Ratio |", setting, r.names[0])
	for _, name := range r.names[1:] {
		fmt.Fprintf(r.out, " %s, ms | Times the first |", name)
	}
	fmt.Fprintf(r.out, "\n|---|--:|%s\n", strings.Repeat("--:|--:|", len(r.names)))
}

func (r *report) add(query string, t timing, err error) {
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("query %s at scale %g: %w", query, r.scale, err))
		fmt.Fprintf(r.out, "| %s | failed |%s\n", query, strings.Repeat(" | |", len(r.names)))
		return
	}
	t.query = query
	r.timings = append(r.timings, t)
	r.printRow(t)
}

func (r *report) printRow(t timing) {
	fmt.Fprintf(r.out, "| %s | %.0f | %.0f | %.2f |", t.query, t.flott[0], t.duckDB, t.flott[0]/t.duckDB)
	for _, other := range t.flott[1:] {
		fmt.Fprintf(r.out, " %.0f | %.2f |", other, other/t.flott[0])
	}
	fmt.Fprintln(r.out)
}

// printSummary prints nothing after a failure, since a mean that leaves a query out would flatter.
func (r *report) printSummary() {
	if len(r.failures) > 0 {
		return
	}
	r.printRow(r.total())
	fmt.Fprintf(r.out, "\n- %s against DuckDB: %s.\n", r.names[0], r.summarise(func(i int) float64 { return r.timings[i].flott[0] / r.timings[i].duckDB }))
	for c := 1; c < len(r.names); c++ {
		fmt.Fprintf(r.out, "- %s against %s: %s.\n", r.names[c], r.names[0], r.summarise(func(i int) float64 { return r.timings[i].flott[c] / r.timings[i].flott[0] }))
	}
}

func (r *report) total() timing {
	total := timing{query: "Total", flott: make([]float64, len(r.names))}
	for _, t := range r.timings {
		total.duckDB += t.duckDB
		for c, ms := range t.flott {
			total.flott[c] += ms
		}
	}
	return total
}

// printGrowth sets each engine's times against its own at another scale.
func (r *report) printGrowth(base *report) {
	if len(r.timings) == 0 || len(r.failures)+len(base.failures) > 0 {
		return
	}
	fmt.Fprintf(r.out, "\nGrowth of the time from scale %g to scale %g:\n\n", base.scale, r.scale)
	line := func(name string, of func(timing) float64) {
		fmt.Fprintf(r.out, "- %s: %.2f in total, %s.\n", name, of(r.total())/of(base.total()),
			r.summarise(func(i int) float64 { return of(r.timings[i]) / of(base.timings[i]) }))
	}
	for c, name := range r.names {
		line(name, func(t timing) float64 { return t.flott[c] })
	}
	line("DuckDB", func(t timing) float64 { return t.duckDB })
}

// summarise describes a ratio that each query has.
func (r *report) summarise(ratio func(query int) float64) string {
	ratios, logarithms := make([]float64, len(r.timings)), 0.0
	for i := range ratios {
		ratios[i] = ratio(i)
		logarithms += math.Log(ratios[i])
	}
	worst := slices.Max(ratios)
	return fmt.Sprintf("geometric mean %.2f, worst %.2f (query %s)", math.Exp(logarithms/float64(len(ratios))), worst, r.timings[slices.Index(ratios, worst)].query)
}

// hardware describes this machine. Only Linux tells the processor and the memory.
func hardware() string {
	text := fmt.Sprintf("%s/%s with %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if model := field("/proc/cpuinfo", `model name\s*: (.+)`); model != "" {
		text += " of " + model
	}
	if kibibytes, err := strconv.ParseFloat(field("/proc/meminfo", `MemTotal:\s*(\d+)`), 64); err == nil {
		text += fmt.Sprintf(" and %.0f GiB of memory", kibibytes/(1<<20))
	}
	return text
}

func field(path, pattern string) string {
	text, err := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); err == nil && match != nil {
		return string(match[1])
	}
	return ""
}
