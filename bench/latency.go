package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
)

func latencyCommand(bin *string) *cobra.Command {
	var span time.Duration
	command := &cobra.Command{
		Use: "latency", Short: "Measure a small query under load, and what each optimisation saves", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			fmt.Printf("%s/%s, %d cores, %s, %s for each figure\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), span)
			if err := reportLoad(command.Context(), *bin, span); err != nil {
				return err
			}
			return reportOptimisations(command.Context(), *bin, span)
		},
	}
	command.Flags().DurationVar(&span, "for", 2*time.Second, "how long to measure each figure")
	return command
}

func reportLoad(ctx context.Context, bin string, span time.Duration) error {
	c, err := startSmallCluster(ctx, bin, "cluster.profile=olap")
	if err != nil {
		return err
	}
	defer c.stop()
	server, err := startBare(ctx, c.dir)
	if err != nil {
		return err
	}
	defer server.Stop(os.Kill)
	bare := func(ctx context.Context) error {
		answer, err := c.post(ctx, server.Address, smallQuery(newLiteral()))
		return expect(answer, []byte(bareAnswer), err)
	}
	var rivals []rival
	for _, clients := range []int{1, 8, 32, maxClients} {
		rivals = append(rivals, rival{clients, c.query(newLiteral)}, rival{clients, bare})
	}
	samples, err := race(ctx, span, rivals...)
	if err != nil {
		return err
	}
	fmt.Print("\n| Clients | Median, ms | p99, ms | QPS | Bare median, ms | Bare p99, ms | Bare QPS |\n|--:|--:|--:|--:|--:|--:|--:|\n")
	for i := 0; i < len(samples); i += 2 {
		fmt.Printf("| %d |", rivals[i].clients)
		for _, s := range samples[i : i+2] {
			fmt.Printf(" %.2f | %.2f | %.0f |", s.milliseconds(50), s.milliseconds(99), s.perSecond())
		}
		fmt.Println()
	}
	return nil
}

// optimisation is one operation without it and with it. All else is as in the default profile.
type optimisation struct {
	name    string
	off, on operation
}

func reportOptimisations(ctx context.Context, bin string, span time.Duration) error {
	c, err := startSmallCluster(ctx, bin)
	if err != nil {
		return err
	}
	defer c.stop()
	uncached, err := startSmallCluster(ctx, bin, config.PlanCacheEntries.Name()+"=0")
	if err != nil {
		return err
	}
	defer uncached.stop()
	list, err := submissionOptimisations(ctx, c)
	if err != nil {
		return err
	}
	sameLiteral := func() int { return 0 }
	list = append(list,
		optimisation{"Local search", c.selectOne("-m", c.Address), c.selectOne("-m", c.Address, "-D", config.LocalSearch.Name()+"=true")},
		optimisation{"Plan cache, one query repeated", uncached.query(sameLiteral), c.query(sameLiteral)},
		optimisation{"Plan cache, a new literal each time", uncached.query(newLiteral), c.query(newLiteral)},
	)
	fmt.Print("\n| Optimisation | Median off, ms | Median on, ms | Saved, ms | p99 off, ms | p99 on, ms |\n|---|--:|--:|--:|--:|--:|\n")
	for _, o := range list {
		samples, err := race(ctx, span, rival{1, o.off}, rival{1, o.on})
		if err != nil {
			return fmt.Errorf("%s: %w", o.name, err)
		}
		off, on := samples[0].milliseconds(50), samples[1].milliseconds(50)
		fmt.Printf("| %s | %.2f | %.2f | %.2f | %.2f | %.2f |\n", o.name, off, on, off-on, samples[0].milliseconds(99), samples[1].milliseconds(99))
	}
	samples, err := race(ctx, span, rival{1, c.selectOne()})
	if err != nil {
		return err
	}
	fmt.Printf("\nclient sql -e 'SELECT 1', start to exit: median %.1f ms, p99 %.1f ms\n", samples[0].milliseconds(50), samples[0].milliseconds(99))
	return nil
}

// submissionOptimisations returns those that concern a job graph's way in and its result's way out.
func submissionOptimisations(ctx context.Context, c smallCluster) (list []optimisation, err error) {
	graph, err := c.compile(ctx)
	if err != nil {
		return nil, err
	}
	type keys = map[string]string
	delivery := config.ResultDelivery.Name()
	polled := keys{delivery: config.DeliveryPoll}
	for _, o := range []struct {
		name    string
		off, on keys
	}{
		{"Job graph as bytes, not a file", nil, keys{config.JobGraphLocalFile.Name(): "false"}},
		{"Polling at 10 ms, not 100 ms", polled, keys{delivery: config.DeliveryPoll, config.RetrySleepMillis.Name(): "10"}},
		{"Push, not polling at 100 ms", polled, nil},
	} {
		off, err := config.Default().With(o.off)
		if err != nil {
			return nil, err
		}
		on, err := config.Default().With(o.on)
		if err != nil {
			return nil, err
		}
		list = append(list, optimisation{o.name, c.submit(graph, off), c.submit(graph, on)})
	}
	return list, nil
}
