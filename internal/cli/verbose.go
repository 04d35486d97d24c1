package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/client"
)

// timing is the client's side of one statement or job graph.
type timing struct {
	telemetry.Stopwatch
	subject string
}

// startTiming returns a context under which the client adds its own phases.
func startTiming(ctx context.Context) (context.Context, *timing) {
	t := &timing{Stopwatch: telemetry.StartStopwatch(), subject: "statement"}
	return client.WithStopwatch(ctx, &t.Stopwatch), t
}

// logPhases writes the phases that have ended, under --verbose.
func (a *app) logPhases(t *timing) {
	if !a.verbose {
		return
	}
	var phases strings.Builder
	for _, phase := range t.Phases {
		fmt.Fprintf(&phases, "%s %.3f ms, ", phase.Name, phase.Duration.Seconds()*1000)
	}
	fmt.Fprintf(a.stderr, "%s: %stotal %.3f ms\n", display.Printable(t.subject), phases.String(), t.Mark.Sub(t.Began).Seconds()*1000)
}
