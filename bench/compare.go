package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
)

// comparison runs a suite on Flott and on DuckDB, over the same files.
type comparison struct {
	suite             suite
	bin, data, format string
	scales            []float64
	taskManagers      []int
	rounds            int
	queries, settings []string
	generateOnly      bool
}

func compareCommand(bin *string, s suite) *cobra.Command {
	c := comparison{suite: s}
	command := &cobra.Command{
		Use: s.name, Short: s.title + " beside DuckDB, with every answer checked", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c.bin = *bin
			if err := c.validate(); err != nil {
				return err
			}
			return c.run(command.Context())
		},
	}
	if cache, err := os.UserCacheDir(); err == nil {
		c.data = filepath.Join(cache, "flott-bench")
	}
	flags := command.Flags()
	flags.StringVar(&c.data, "data", c.data, "the `folder` that keeps the generated data, in "+s.name+"-sf1 and so on")
	flags.StringVar(&c.format, "format", "parquet", "the files' `format`: parquet or csv")
	flags.Float64SliceVar(&c.scales, "scale", []float64{1}, "scale `factors`; later ones are compared with the first")
	flags.Lookup("scale").DefValue = "1"
	flags.IntSliceVar(&c.taskManagers, "taskmanagers", []int{1}, "a cluster for each of these `counts`; later ones are compared with the first")
	flags.IntVar(&c.rounds, "rounds", 3, "timed `runs` of each query, after a warm-up")
	flags.StringSliceVar(&c.queries, "queries", nil, "the `names` of the queries, as in the table (default all)")
	flags.StringArrayVarP(&c.settings, "define", "D", nil, "a `key=value` for every cluster")
	flags.BoolVar(&c.generateOnly, "generate-only", false, "stop once the data is there")
	return command
}

func (c comparison) validate() error {
	switch {
	case c.data == "":
		return errors.New("--data must name a folder")
	case copyOptions[c.format] == "":
		return fmt.Errorf("--format must be parquet or csv, not %q", c.format)
	case !(slices.Min(c.scales) > 0) || math.IsInf(slices.Max(c.scales), 0):
		return errors.New("--scale must be finite and above 0")
	case slices.Min(c.taskManagers) < 1:
		return errors.New("--taskmanagers must be at least 1")
	case c.rounds < 1:
		return errors.New("--rounds must be at least 1")
	}
	return nil
}

// run takes each query at every scale before the next, so that a change in the machine's speed does not pass for growth.
func (c comparison) run(ctx context.Context) error {
	program, err := buildDuckDB(ctx, c.bin)
	if err != nil {
		return err
	}
	var arenas []*arena
	for _, scale := range c.scales {
		a := &arena{report: &report{out: os.Stdout, scale: scale}}
		if len(arenas) > 0 {
			a.report.out = &a.heldBack
		}
		defer a.close()
		if err := a.open(ctx, c, program); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		arenas = append(arenas, a)
	}
	if c.generateOnly {
		return nil
	}
	for i := range arenas[0].queries {
		for _, a := range arenas {
			t, err := c.measure(ctx, a.db, a.contenders, a.queries[i])
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			a.report.add(a.queries[i].name, t, err)
		}
	}
	var failures []error
	for i, a := range arenas {
		a.printSummary()
		if i > 0 {
			a.report.printGrowth(arenas[0].report)
			fmt.Print(&a.heldBack)
		}
		failures = append(failures, a.report.failures...)
	}
	return errors.Join(failures...)
}

// contender is a Flott cluster in a comparison.
type contender struct {
	*cluster
	variant
	taskManagers int
	spread       int // how many queries used every TaskManager
}

// contenders returns, not yet started, a cluster for each count of TaskManagers and then one for each of the suite's variants.
func (c comparison) contenders() (list []*contender) {
	add := func(name string, taskManagers int, own ...string) {
		settings := []string{"cluster.profile=olap"}
		if taskManagers > 1 {
			// Each TaskManager would otherwise take all the cores for its own.
			settings = append(settings, fmt.Sprint(config.Parallelism.Name(), "=", max(taskManagers, runtime.NumCPU())))
		}
		list = append(list, &contender{variant: variant{name, slices.Concat(settings, c.settings, own)}, taskManagers: taskManagers})
	}
	for _, n := range c.taskManagers {
		name := "Flott"
		if n > 1 {
			name = fmt.Sprintf("Flott on %d TaskManagers", n)
		}
		add(name, n)
	}
	for _, v := range c.suite.variants {
		add(list[0].name+" with "+v.name, c.taskManagers[0], v.settings...)
	}
	return list
}

// measure has the engines take turns at q. Flott's time ends with the last byte of its JSON, and DuckDB's when it holds
// the result. Answers are checked between the turns.
func (c comparison) measure(ctx context.Context, db *duckDB, contenders []*contender, q query) (timing, error) {
	var want *reference
	var theirs []time.Duration
	ours := make([][]time.Duration, len(contenders))
	for round := range c.rounds + 1 {
		r, err := db.query(q.text)
		if err != nil {
			return timing{}, err
		}
		if round == 0 {
			want = newReference(q.text, c.suite.slack, r, db.query)
		}
		theirs = append(theirs, r.Elapsed)
		for i, f := range contenders {
			elapsed, used, err := f.run(ctx, want)
			if err != nil {
				return timing{}, fmt.Errorf("%s: %w", f.name, err)
			}
			if round == c.rounds && used == f.taskManagers {
				f.spread++
			}
			ours[i] = append(ours[i], elapsed)
		}
	}
	t := timing{duckDB: medianMilliseconds(theirs[1:])}
	for _, times := range ours {
		t.flott = append(t.flott, medianMilliseconds(times[1:]))
	}
	return t, nil
}

// run fails unless the cluster answers as want does.
func (f *contender) run(ctx context.Context, want *reference) (elapsed time.Duration, taskManagers int, err error) {
	began := time.Now()
	body, err := f.post(ctx, f.Address, want.query)
	elapsed = time.Since(began)
	if err != nil {
		return 0, 0, err
	}
	got, err := parseAnswer(body)
	if err != nil {
		return 0, 0, err
	}
	difference, err := want.difference(got.Rows)
	if difference != "" {
		err = fmt.Errorf("wrong answer: %s", difference)
	}
	return elapsed, got.Stats.TaskManagers, err
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]).Seconds() * 1000 / 2
}
