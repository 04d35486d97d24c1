package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/launch/localcluster"
)

const (
	growthFactor = 10
	// A statement has a cliff if its time grows over twice as fast as its rows, unless it stays too short to tell.
	cliffGrowth, cliffTime = 2 * growthFactor, 100 * time.Millisecond
)

// growth runs statements over a table and over one ten times as large.
type growth struct {
	rows, rounds int
	only         string
	timeout      time.Duration
}

func growthCommand(bin *string) *cobra.Command {
	var g growth
	command := &cobra.Command{
		Use: "growth", Short: "Show how the CPU time of each operator and function grows with ten times the rows", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return g.report(command.Context(), *bin, command.OutOrStdout())
		},
	}
	command.Flags().IntVar(&g.rows, "rows", 100_000, "the rows of the smaller table")
	command.Flags().IntVar(&g.rounds, "rounds", 2, "how often to run each statement; the least time counts")
	command.Flags().StringVar(&g.only, "only", "", "a regular `expression` for the names of the statements to run")
	command.Flags().DurationVar(&g.timeout, "timeout", 20*time.Second, "when to give up on a statement")
	return command
}

func (g growth) report(ctx context.Context, bin string, out io.Writer) error {
	only, err := regexp.Compile(g.only)
	if err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	statements := slices.DeleteFunc(growthStatements(), func(q query) bool { return !only.MatchString(q.name) })
	if len(statements) == 0 || g.rows < 1 || g.rounds < 1 {
		return errors.New("--only must match a statement, and --rows and --rounds must be above 0")
	}
	c, err := startCluster(ctx, bin, 1, fmt.Sprint(config.QueryTimeout.Name(), "=", g.timeout.Milliseconds(), "ms"))
	if err != nil {
		return err
	}
	defer c.stop()
	sizes := [2]int{g.rows, growthFactor * g.rows}
	for _, rows := range sizes {
		if err := createNumbers(ctx, c, rows); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "Milliseconds of CPU in both daemons, on %s.\n\n| Statement | %d rows | %d rows | Growth |\n|---|---|---|---|\n", hardware(), sizes[0], sizes[1])
	var cliffs []string
	for _, q := range statements {
		var spent [2]time.Duration
		var err error
		for i := 0; i < len(sizes) && err == nil; i++ {
			spent[i], err = g.measure(ctx, c, strings.ReplaceAll(q.text, "$t", numbersTable(sizes[i])))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		cells, cliff := growthCells(spent[0], spent[1], err)
		if fmt.Fprintf(out, "| %s | %s |\n", q.name, cells); cliff {
			cliffs = append(cliffs, q.name)
		}
	}
	if len(cliffs) > 0 {
		return fmt.Errorf("these failed, or grew over %d times: %s", cliffGrowth, strings.Join(cliffs, "; "))
	}
	return nil
}

func growthCells(small, large time.Duration, err error) (cells string, cliff bool) {
	if err != nil {
		return "| | " + strings.TrimSpace(err.Error()), true
	}
	times := float64(large) / float64(small)
	return fmt.Sprintf("%.1f | %.1f | %.1f", small.Seconds()*1000, large.Seconds()*1000, times), times > cliffGrowth && large > cliffTime
}

func numbersTable(rows int) string { return fmt.Sprint("numbers_", rows) }

// createNumbers writes a Parquet table in which id counts from 1, x has about two rows for each value, and s is text.
func createNumbers(ctx context.Context, c *cluster, rows int) error {
	name := numbersTable(rows)
	_, err := c.post(ctx, c.Address, fmt.Sprintf(`CREATE TABLE %s_source (id BIGINT, x INT, s STRING) WITH ('connector' = 'datagen',
		'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d',
		'fields.x.min' = '0', 'fields.x.max' = '%d', 'fields.s.length' = '12')`, name, rows, rows/2))
	if err == nil {
		_, err = c.post(ctx, c.Address, fmt.Sprintf("CREATE TABLE %[1]s WITH ('path' = %s, 'format' = 'parquet') AS SELECT * FROM %[1]s_source",
			name, quote(filepath.Join(c.dir, name))))
	}
	return err
}

// measure returns the least CPU time that the daemons spend on a statement.
func (g growth) measure(ctx context.Context, c *cluster, statement string) (time.Duration, error) {
	least := time.Duration(math.MaxInt64)
	for range g.rounds {
		before, errBefore := cpuTime(c.JobManager, c.TaskManagers[0])
		_, err := c.post(ctx, c.Address, statement)
		after, errAfter := cpuTime(c.JobManager, c.TaskManagers[0])
		if err := errors.Join(errBefore, err, errAfter); err != nil {
			return 0, err
		}
		least = min(least, after-before)
	}
	return least, nil
}

func cpuTime(daemons ...*localcluster.Daemon) (total time.Duration, err error) {
	for _, daemon := range daemons {
		// This is the clock that clock_getcpuclockid(3) gives on Linux. The ticks in /proc are too coarse.
		var spent unix.Timespec
		if err := unix.ClockGettime(int32(^daemon.Pid()<<3|2), &spent); err != nil {
			return 0, fmt.Errorf("cannot read a daemon's CPU time, which needs Linux: %w", err)
		}
		total += time.Duration(spent.Nano())
	}
	return total, nil
}
