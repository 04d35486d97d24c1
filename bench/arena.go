package main

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// arena is DuckDB and the Flott clusters of a comparison, with the data of one scale.
type arena struct {
	scratch    string
	db         *duckDB
	contenders []*contender
	queries    []query
	report     *report
	// heldBack is the report of any scale but the first, which is printed as it grows.
	heldBack strings.Builder
}

// open leaves what it has started to close, even if it fails.
func (a *arena) open(ctx context.Context, c comparison, program string) (err error) {
	if a.scratch, err = os.MkdirTemp("", "flott-bench-"); err != nil {
		return err
	}
	if a.db, err = startDuckDB(ctx, program, a.scratch); err != nil {
		return err
	}
	r := a.report
	if a.queries, err = c.suite.queries(a.db, r.scale, c.queries); err != nil {
		return err
	}
	data, err := describeDataset(a.db, c.suite, r.scale, c.data, c.format)
	if err != nil {
		return err
	}
	if err := data.generate(ctx, program); err != nil || c.generateOnly {
		return err
	}
	for _, f := range c.contenders() {
		if f.cluster, err = startCluster(ctx, c.bin, f.taskManagers, f.settings...); err != nil {
			return err
		}
		a.contenders, r.names = append(a.contenders, f), append(r.names, f.name)
	}
	if err := a.mount(ctx, data); err != nil {
		return err
	}
	version, err := a.db.query("SELECT version()")
	if err != nil {
		return err
	}
	r.printHead(fmt.Sprintf("%s at scale %g over %s files, on %s. DuckDB %s. Each time is the median of %d after a warm-up.",
		c.suite.title, r.scale, c.format, hardware(), *version.Rows[0][0], c.rounds))
	return nil
}

func (a *arena) mount(ctx context.Context, data dataset) error {
	for _, t := range data.tables {
		if err := a.db.execute(data.view(t)); err != nil {
			return err
		}
		for _, f := range a.contenders {
			if _, err := f.post(ctx, f.Address, data.declaration(t)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *arena) printSummary() {
	a.report.printSummary()
	for _, f := range a.contenders {
		if f.taskManagers > 1 {
			fmt.Fprintf(a.report.out, "- %s: %d of the %d queries ran on all of them.\n", f.name, f.spread, len(a.queries))
		}
	}
}

func (a *arena) close() {
	for _, f := range a.contenders {
		f.stop()
	}
	if a.db != nil {
		a.db.stop()
	}
	os.RemoveAll(a.scratch)
}
