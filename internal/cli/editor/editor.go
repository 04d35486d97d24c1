// Package editor reads input of several lines from a terminal, with history, search and completion.
//
// It never asks the terminal a question, shows control characters as escapes, and scrolls a text that is taller than the window.
//
// No library could replace it. github.com/reeflective/readline v1.3.0 failed six of the shell's eight tests: it changes a pasted
// script by dropping its tabs, cannot scroll a tall statement, and loses keys that arrive with others. chzyer/readline,
// peterh/liner and c-bata/go-prompt were not run: they are made to edit one line at a time.
package editor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/flottdb/flott/internal/cli/display"
)

// escapeWait is how long the rest of a key's sequence may take, before the Escape key itself is assumed.
const escapeWait = 100 * time.Millisecond

// Editor reads from one terminal. All its exported fields but History must be set.
type Editor struct {
	In, Out *os.File
	// Prompt starts the first line, and NextPrompt the others.
	Prompt, NextPrompt string
	// Finished reports whether Enter ends the input. Otherwise it starts a line.
	Finished func(text string) bool
	// Complete returns what may replace the text from start to the cursor, best first, and perhaps a remark.
	Complete func(text string, cursor int) (start int, candidates []string, note string)
	// History is the earlier input, oldest first.
	History []string

	// pending has been read and not yet decoded.
	pending []byte
	// reading is set while a read of In is under way.
	reading chan chunk
	killed  string
}

type chunk struct {
	data []byte
	err  error
}

// Size returns the columns and rows of a terminal, or the customary ones if it does not know.
func Size(terminal *os.File) (width, height int) {
	width, height, err := term.GetSize(int(terminal.Fd()))
	if err != nil || width < 1 || height < 1 {
		return 80, 24
	}
	return width, height
}

// DropInput forgets what was typed ahead.
func (ed *Editor) DropInput() { ed.pending = nil }

// Read returns the next input, which is empty after Ctrl-C, or io.EOF when the user leaves.
// Between calls the terminal is as the user had it.
func (ed *Editor) Read(ctx context.Context) (string, error) {
	if os.Getenv("TERM") == "dumb" {
		return ed.readLines(ctx)
	}
	e := &edit{Editor: ed, entries: append(slices.Clone(ed.History), ""), entry: len(ed.History)}
	for {
		result, err := e.interact(ctx)
		switch {
		case err != nil:
			return "", err
		case result == accept:
			return e.text, nil
		case result == discard:
			return "", nil
		case result == leave:
			return "", io.EOF
		}
		if err := stopUntilContinued(); err != nil {
			return "", err
		}
	}
}

// stopUntilContinued does what Ctrl-Z does outside raw mode. With no job control the signal is ignored, hence the time-out.
func stopUntilContinued() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	select {
	case <-continued:
	case <-time.After(escapeWait):
	}
	return nil
}

// interact holds the terminal in raw mode until a key ends or suspends the input.
func (e *edit) interact(ctx context.Context) (result outcome, err error) {
	cooked, err := term.MakeRaw(int(e.In.Fd()))
	if err != nil {
		return 0, err
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	var s screen
	defer func() {
		signal.Stop(resized)
		mark := ""
		if result == discard {
			mark = "^C"
		}
		e.width, _ = Size(e.Out)
		e.write(s.leave(strings.TrimRight(e.text, "\n"), e.Prompt, e.NextPrompt, mark, e.width) + pasteOff)
		err = errors.Join(err, term.Restore(int(e.In.Fd()), cooked))
	}()
	e.write(pasteOn)
	e.width, _ = Size(e.Out)
	for {
		ev, length := decode(e.pending)
		if length == 0 {
			// Drawing waits until the input has run dry, so a long paste is drawn once.
			if len(e.pending) == 0 {
				e.draw(&s)
			}
			if ev, err = e.await(ctx, resized); err != nil {
				return 0, err
			} else if ev.key == "" {
				continue
			}
		}
		e.pending = e.pending[length:]
		if result = e.press(ev); result == repaint {
			e.write(clearScreen)
			s = screen{}
		} else if result != goOn {
			return result, nil
		}
	}
}

// write ignores failure: a terminal that is gone ends the next read.
func (ed *Editor) write(text string) { _, _ = ed.Out.WriteString(text) }

func (e *edit) draw(s *screen) {
	var height int
	e.width, height = Size(e.Out)
	var footer []string
	if e.menu != nil {
		footer = e.menu.lines(e.width, height)
	}
	if e.search != nil {
		e.note = e.search.String()
	}
	if e.note != "" {
		footer = append(footer, display.Truncate(display.Printable(e.note), e.width-1))
	}
	e.write(s.draw(e.rows(), e.cursor, footer, e.width, height))
}

// await waits for more input or a signal. It returns an event only if that is a lone Escape.
func (ed *Editor) await(ctx context.Context, signals <-chan os.Signal) (event, error) {
	if ed.reading == nil {
		ed.reading = make(chan chunk, 1)
		go func(done chan<- chunk) {
			data := make([]byte, 16<<10)
			n, err := ed.In.Read(data)
			done <- chunk{data[:n], err}
		}(ed.reading)
	}
	var lone <-chan time.Time
	if string(ed.pending) == string(keyEscape) {
		lone = time.After(escapeWait)
	}
	select {
	case c := <-ed.reading:
		ed.reading, ed.pending = nil, append(ed.pending, c.data...)
		return event{}, c.err
	case <-lone:
		ed.pending = nil
		return event{key: keyEscape}, nil
	case <-signals:
		return event{}, nil
	case <-ctx.Done():
		return event{}, ctx.Err()
	}
}

// readLines leaves the editing to a terminal that cannot move its cursor.
func (ed *Editor) readLines(ctx context.Context) (string, error) {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	defer signal.Stop(interrupted)
	text := ""
	for prompt := ed.Prompt; ; prompt = ed.NextPrompt {
		ed.write(prompt)
		for !bytes.Contains(ed.pending, []byte("\n")) {
			had := len(ed.pending)
			if _, err := ed.await(ctx, interrupted); err != nil || len(ed.pending) == had {
				ed.write("\n")
				return "", err
			}
		}
		line, rest, _ := bytes.Cut(ed.pending, []byte("\n"))
		if text, ed.pending = text+string(line), rest; ed.Finished(text) {
			return text, nil
		}
		text += "\n"
	}
}
