package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// scriptFlags are -e and -f.
type scriptFlags struct {
	command    *cobra.Command
	text, file string
}

func (f *scriptFlags) addTo(command *cobra.Command) {
	f.command = command
	command.Flags().StringVarP(&f.text, "execute", "e", "", "the `SQL`: statements separated by semicolons")
	command.Flags().StringVarP(&f.file, "file", "f", "", "read the SQL from a `file`, or from standard input if it is -")
	completeFlag(command, "execute", cobra.NoFileCompletions)
	command.MarkFlagsMutuallyExclusive("execute", "file")
}

func (f *scriptFlags) given() bool {
	return f.command.Flags().Changed("execute") || f.command.Flags().Changed("file")
}

// read returns the script that the flags name, or else standard input.
func (f *scriptFlags) read(stdin io.Reader) (script, error) {
	if f.command.Flags().Changed("execute") {
		return script{text: f.text}, nil
	}
	var s script
	var text []byte
	var err error
	if f.given() && f.file != "-" {
		s.name = f.file
		text, err = os.ReadFile(f.file)
	} else {
		text, err = io.ReadAll(stdin)
	}
	s.text = strings.TrimPrefix(string(text), "\ufeff")
	return s, err
}

// script is some statements, and the name of their file if they have one.
type script struct{ name, text string }

func (s script) statements() []syntax.Piece {
	statements, tail := syntax.Split(s.text)
	if tail.Text != "" {
		statements = append(statements, tail)
	}
	return statements
}

// beginsWith reports whether a statement starts with one of the keywords.
func beginsWith(statement string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		return strings.EqualFold(statement[:min(len(keyword), len(statement))], keyword)
	})
}

// place turns an error's position within a statement into one within the script.
// An error without a position gets the statement's line, unless the statement is all there is.
func (s script) place(err error, statement syntax.Piece) error {
	place, message, _ := strings.Cut(err.Error(), ": ")
	var pos syntax.Pos
	if _, mismatch := fmt.Sscanf(place, "line %d, column %d", &pos.Line, &pos.Column); mismatch != nil {
		if len(s.statements()) == 1 {
			return err
		}
		return fmt.Errorf("%sstatement at line %d: %w", s.prefix(), statement.Pos.Line, err)
	}
	if pos.Line == 1 {
		pos.Column += statement.Pos.Column - 1
	}
	pos.Line += statement.Pos.Line - 1
	return &scriptError{script: s, pos: pos, message: message}
}

func (s script) prefix() string {
	if s.name == "" {
		return ""
	}
	return s.name + ", "
}

// scriptError is a mistake at a place in a script.
type scriptError struct {
	script  script
	pos     syntax.Pos
	message string
}

func (e *scriptError) Error() string {
	return fmt.Sprintf("%sline %d, column %d: %s", e.script.prefix(), e.pos.Line, e.pos.Column, e.message)
}

// excerpt shows the text around the place with a caret under it, within a terminal's width unless that is 0.
func (e *scriptError) excerpt(width int) string {
	const reach = 60
	lines := strings.Split(e.script.text, "\n")
	if e.pos.Line < 1 || e.pos.Line > len(lines) {
		return ""
	}
	line := []rune(strings.ReplaceAll(strings.TrimSuffix(lines[e.pos.Line-1], "\r"), "\t", " "))
	at := max(min(e.pos.Column-1, len(line)), 0)
	before, after := display.Printable(string(line[max(at-reach, 0):at])), display.Printable(string(line[at:min(at+reach, len(line))]))
	if room := width - len("  ") - 1; width > 0 {
		before = display.TruncateStart(before, max(room/2, room-display.Width(after)-1))
		after = display.Truncate(after, room-display.Width(before))
	}
	return fmt.Sprintf("  %s%s\n  %*s^\n", before, after, display.Width(before), "")
}
