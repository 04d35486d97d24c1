package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/peterh/liner"

	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	firstPrompt = "flott> "
	nextPrompt  = "    -> "
	shellHelp   = `End a statement with a semicolon. Ctrl-C cancels it; "quit" or Ctrl-D leaves.`
)

// shell reads and runs statements until the user leaves. A failed statement does not end it.
func (s *session) shell(ctx context.Context) error {
	s.chatty = true
	cooked, cookedErr := liner.TerminalMode()
	editor := liner.NewLiner()
	defer editor.Close()
	raw, rawErr := liner.TerminalMode()
	if err := errors.Join(cookedErr, rawErr); err != nil {
		return err
	}
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	fmt.Fprintln(s.stderr, shellHelp)
	for {
		text, err := s.readStatements(editor)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// While a statement runs the terminal is as the user had it, so that Ctrl-C is a signal.
		if err := cooked.ApplyMode(); err != nil {
			return err
		}
		if err := s.run(ctx, script{text: text}); err != nil {
			s.report(err)
		}
		if err := raw.ApplyMode(); err != nil {
			return err
		}
	}
}

// readStatements reads lines until no statement is left open. It returns io.EOF when the user leaves.
func (s *session) readStatements(editor *liner.State) (string, error) {
	var lines []string
	for {
		prompt := firstPrompt
		if len(lines) > 0 {
			prompt = nextPrompt
		}
		line, err := editor.Prompt(prompt)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			return "", nil
		case errors.Is(err, liner.ErrNotTerminalOutput):
			return "", usagef("the shell needs a terminal for its output too; to redirect results, use -e or -f")
		case err != nil:
			fmt.Fprintln(s.stderr)
			return "", err
		}
		if len(lines) == 0 {
			switch strings.ToLower(strings.Trim(line, "; \t")) {
			case "quit", "exit", `\q`:
				return "", io.EOF
			case "help":
				fmt.Fprintln(s.stderr, shellHelp)
				continue
			}
		}
		lines = append(lines, line)
		text := strings.Join(lines, "\n")
		if statements, tail := syntax.Split(text); tail.Text == "" {
			if len(statements) > 0 {
				remember(editor, lines)
			}
			return text, nil
		}
	}
}

// remember adds input to the history as one line, unless a line comment would then swallow what follows it.
func remember(editor *liner.State, lines []string) {
	if joined := strings.Join(lines, " "); !strings.Contains(joined, "--") {
		lines = []string{joined}
	}
	for _, line := range lines {
		editor.AppendHistory(line)
	}
}
