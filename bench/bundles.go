package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	exampleBundle = "example.bundle"
	calledSum     = "SELECT SUM(add_one(v)) FROM small"
	plainSum      = "SELECT SUM(v + 1) FROM small"
	smallSum      = smallStep*smallRows*(smallRows-1)/2 + smallRows
	largeRows     = 4_000_000
)

func bundlesCommand(bin *string) *cobra.Command {
	var span time.Duration
	var source string
	command := &cobra.Command{
		Use: "bundles", Short: "Measure a user function by the way that its bundle takes", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return reportBundles(command.Context(), *bin, source, span)
		},
	}
	command.Flags().DurationVar(&span, "for", 2*time.Second, "how long to measure each figure")
	command.Flags().StringVar(&source, "example", "../examples/udf", "the `package` that has add_one")
	return command
}

func reportBundles(ctx context.Context, bin, source string, span time.Duration) error {
	dir, err := os.MkdirTemp("", "flott-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c, err := startSmallCluster(ctx, bin, "cluster.profile=olap", config.BundleDir.Name()+"="+dir, config.TmpDirs.Name()+"="+dir)
	if err != nil {
		return err
	}
	defer c.stop()
	path := filepath.Join(dir, exampleBundle)
	if err := c.declareAddOne(ctx, source, path); err != nil {
		return err
	}
	type keys = map[string]string
	jars, byName := config.Jars.Name(), c.sum(calledSum, smallSum, nil)
	began := time.Now()
	if err := byName(ctx); err != nil {
		return err
	}
	fmt.Printf("| Bundle | Median, ms | p99, ms |\n|---|--:|--:|\n| Cold | %.0f | |\n", time.Since(began).Seconds()*1000)
	// Several tasks reach every TaskManager, so that no later query is cold.
	if err := c.sum("SELECT SUM(add_one(v)) FROM (SELECT v FROM small GROUP BY v)", smallSum, keys{config.Parallelism.Name(): "4"})(ctx); err != nil {
		return err
	}
	for _, way := range []struct {
		name string
		do   operation
	}{
		{"Private", c.sum(calledSum, smallSum, keys{jars: path})},
		{"Shared, through `pipeline.jars`", c.sum(calledSum, smallSum, keys{jars: path, config.SharableJarPatterns.Name(): ".*"})},
		{"Shared, by name", byName},
		{"Pre-installed", c.sum(calledSum, smallSum, keys{config.JarUploadsDisabled.Name(): "true"})},
		{"None: `v + 1`", c.sum(plainSum, smallSum, nil)},
	} {
		samples, err := race(ctx, span, rival{1, way.do})
		if err != nil {
			return fmt.Errorf("%s: %w", way.name, err)
		}
		fmt.Printf("| %s | %.2f | %.2f |\n", way.name, samples[0].milliseconds(50), samples[0].milliseconds(99))
	}
	return c.reportRowCost(ctx, span)
}

func (c smallCluster) declareAddOne(ctx context.Context, source, path string) error {
	for _, args := range [][]string{{"bundle", "build", source, "-o", path}, {"bundle", "add", "-m", c.Address, path}} {
		if _, err := c.runClient(ctx, args...); err != nil {
			return err
		}
	}
	_, err := c.post(ctx, c.Address, "CREATE FUNCTION add_one AS 'add_one' USING JAR '"+exampleBundle+"'")
	return err
}

func (c smallCluster) reportRowCost(ctx context.Context, span time.Duration) error {
	path := filepath.Join(c.dir, "large.csv")
	if err := os.WriteFile(path, append([]byte("v\n"), bytes.Repeat([]byte("1\n2\n"), largeRows/2)...), 0o600); err != nil {
		return err
	}
	large := func(value string) rival {
		statement := fmt.Sprintf("SELECT SUM(%s) FROM %s", value, quote(path))
		return rival{1, c.sum(statement, largeRows/2*5, map[string]string{config.Parallelism.Name(): "1"})}
	}
	samples, err := race(ctx, span, large("add_one(CAST(v AS INT))"), large("CAST(v AS INT) + 1"))
	if err != nil {
		return err
	}
	called, plain := samples[0].milliseconds(50), samples[1].milliseconds(50)
	fmt.Printf("\n%d rows in one task: %.0f ms with add_one and %.0f ms without, or %.1f ns a row\n", largeRows, called, plain, (called-plain)*1e6/largeRows)
	return nil
}

// sum runs a query of one number as the client does under the settings.
func (c smallCluster) sum(statement string, want int, settings map[string]string) operation {
	return func(ctx context.Context) error {
		rows, err := c.Client.Query(ctx, statement, settings)
		return expectLast(rows, fmt.Appendf(nil, "[%d]", want), err)
	}
}
