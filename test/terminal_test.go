package test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/flottdb/flott/test/harness"
)

const (
	up, down, left    = "\x1b[A", "\x1b[B", "\x1b[D"
	home, end         = "\x01", "\x05"
	ctrlC, ctrlD      = "\x03", "\x04"
	ctrlL, ctrlR, tab = "\x0c", "\x12", "\t"
)

func pasted(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// terminal runs the client on a pseudo-terminal, and keeps the screen that a user would see.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	pty     *os.File

	mu     sync.Mutex
	screen *vt.Emulator
	raw    strings.Builder
}

// openTerminal starts the client with its history under state.
func openTerminal(t *testing.T, state string, width, height uint16, args ...string) *terminal {
	t.Helper()
	harness.DependOnSources(t)
	term := &terminal{t: t, command: harness.Command(t, "client", args...), screen: vt.NewEmulator(int(width), int(height))}
	term.command.Env = append(os.Environ(), "XDG_STATE_HOME="+state, "TERM=xterm", "LC_ALL=C.UTF-8")
	var err error
	if term.pty, err = pty.StartWithSize(term.command, &pty.Winsize{Cols: width, Rows: height}); err != nil {
		t.Fatal(err)
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(term, term.pty)
	}()
	t.Cleanup(func() {
		_ = term.command.Wait()
		<-drained
		_ = term.pty.Close()
	})
	return term
}

// openShell waits for the first prompt.
func openShell(t *testing.T, state string, width, height uint16, args ...string) *terminal {
	t.Helper()
	term := openTerminal(t, state, width, height, append([]string{"sql"}, args...)...)
	term.expectEnd("flott>")
	return term
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(data)
	return term.screen.Write(data)
}

func (term *terminal) press(keys ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatal(err)
	}
}

// shown returns the screen without the spaces and the empty lines at its ends.
func (term *terminal) shown() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	lines := strings.Split(term.screen.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func (term *terminal) written() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

func (term *terminal) await(text string, holds func(screen, text string) bool) {
	term.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(term.shown(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("waited for\n%s\non the screen\n%s", text, term.shown())
		}
	}
}

func (term *terminal) expect(text string) {
	term.t.Helper()
	term.await(text, strings.Contains)
}

func (term *terminal) expectEnd(text string) {
	term.t.Helper()
	term.await(text, strings.HasSuffix)
}

// run enters a statement, and waits for a text and then the prompt.
func (term *terminal) run(statement, want string) {
	term.t.Helper()
	term.clear()
	term.press(statement, "\r")
	term.expect(want)
	term.expectEnd("\nflott>")
}

// clear discards the input and empties the screen.
func (term *terminal) clear() {
	term.t.Helper()
	term.press("~")
	term.expect("~")
	term.press(ctrlC)
	term.expectEnd("^C\nflott>")
	term.press(ctrlL)
	term.await("flott>", func(screen, text string) bool { return screen == text })
}

// complete presses Tab until the text shows, since one press does not wait long for the cluster.
func (term *terminal) complete(keys, want string) {
	term.t.Helper()
	term.clear()
	term.press(keys, tab)
	term.await(want, func(screen, text string) bool {
		if strings.Contains(screen, "press Tab again") {
			term.press(left, "\x1b[C")
			term.await("press Tab again", func(screen, text string) bool { return !strings.Contains(screen, text) })
			term.press(tab)
		}
		return strings.Contains(screen, text)
	})
}

func (term *terminal) leave(keys string) {
	term.t.Helper()
	term.press(keys)
	if err := term.command.Wait(); err != nil {
		term.t.Fatalf("%v\n%s", err, term.shown())
	}
}
