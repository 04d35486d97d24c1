// Command bench measures Flott's built programs on this machine. docs/performance.md describes the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := &cobra.Command{
		Use: "bench", Short: "Measure Flott's built programs", SilenceUsage: true, SilenceErrors: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	bin := root.PersistentFlags().String("bin", "../bin", "the `folder` that holds jobmanager, taskmanager and client")
	root.AddCommand(latencyCommand(bin), storesCommand(bin), bundlesCommand(bin), growthCommand(bin), bareCommand())
	for _, s := range suites {
		root.AddCommand(compareCommand(bin, s))
	}
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		return 1
	}
	return 0
}
