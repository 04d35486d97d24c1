package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/client"
)

const (
	// progressDelay is how long a statement runs before anything is asked or drawn.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 200 * time.Millisecond
	progressTimeout  = time.Second
	progressCells    = 30
)

// progressBar shows on standard error how far a job has come.
type progressBar struct {
	client.Tracker
	// stop wipes the bar for good. It may be called again.
	stop func()
}

// showsProgress rules out a pipe, whose reader may be a pager on the same terminal.
func (a *app) showsProgress(cfg *config.Config) bool {
	if !config.ProgressEnabled.Get(cfg) || !isTerminal(a.stderr) || os.Getenv("TERM") == "dumb" {
		return false
	}
	file, ok := a.stdout.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0
}

// startProgress returns the context to run a statement in, and where to print its result. A short statement pays for one timer.
func (a *app) startProgress(ctx context.Context, conn *connection) (context.Context, *progressBar, io.Writer) {
	bar := &progressBar{stop: func() {}}
	if !a.showsProgress(conn.cfg) {
		return ctx, bar, a.stdout
	}
	began, wiped := time.Now(), make(chan struct{})
	drawing, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(progressDelay, func() {
		defer close(wiped)
		a.drawProgress(drawing, conn.Client, &bar.Tracker, began)
	})
	bar.stop = sync.OnceFunc(func() {
		if cancel(); !timer.Stop() {
			<-wiped
		}
	})
	out := a.stdout
	if isTerminal(out) {
		out = afterBar{out, bar}
	}
	return client.WithTracker(ctx, &bar.Tracker), bar, out
}

func (a *app) drawProgress(ctx context.Context, c *client.Client, job *client.Tracker, began time.Time) {
	defer fmt.Fprint(a.stderr, "\r\x1b[K")
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		prompt, cancel := context.WithTimeout(ctx, progressTimeout)
		share, known := c.Progress(prompt, job)
		if cancel(); ctx.Err() != nil {
			return
		}
		fmt.Fprintf(a.stderr, "\r%s\x1b[K\r", progressLine(share, known, time.Since(began), terminalWidth(a.stderr)-1))
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func progressLine(share float64, known bool, elapsed time.Duration, width int) string {
	if !known {
		return display.Truncate(fmt.Sprintf("waiting  %.1f s", elapsed.Seconds()), width)
	}
	line := fmt.Sprintf("%3d%%  %.1f s", int(share*100), elapsed.Seconds())
	if cells := min(progressCells, width-len(line)-len("[] ")); cells > 0 {
		done := int(share * float64(cells))
		line = "[" + strings.Repeat("#", done) + strings.Repeat(".", cells-done) + "] " + line
	}
	return display.Truncate(line, width)
}

// afterBar writes to the terminal that the bar is on, once that is wiped.
type afterBar struct {
	out io.Writer
	bar *progressBar
}

func (w afterBar) Write(data []byte) (int, error) {
	w.bar.stop()
	return w.out.Write(data)
}
