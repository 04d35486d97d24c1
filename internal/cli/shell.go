package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/cli/editor"
	"github.com/flottdb/flott/internal/cli/history"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/program"
	"github.com/flottdb/flott/internal/sql/complete"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const shellHelp = `A statement ends with a semicolon:
  SELECT * FROM 'orders.parquet' LIMIT 5;
  SHOW TABLES;  DESCRIBE t;  SHOW FUNCTIONS;
  EXPLAIN ANALYZE SELECT ...;
  SET 'parallelism.default' = '4';

Commands:
  format vertical  Show rows whole, a line a column
  format table     Or csv, json, jsonl
  help, quit

Keys:
  Tab        Complete a keyword, name or key
  Up, Down   Move among lines, then the history
  Ctrl-P, N  Previous and next statement
  Ctrl-R     Search the history
  Alt-Enter  New line, without running
  Ctrl-C     Cancel the query, or discard the input
  Ctrl-D     Leave
`

// shell is a session on a terminal.
type shell struct {
	*session
	editor    *editor.Editor
	completer complete.Completer
	// historyPath is empty once the history has proved impossible to save.
	historyPath string
}

// shell reads and runs statements until the user leaves. A failed statement does not end it.
func (s *session) shell(ctx context.Context) error {
	in, _ := s.stdin.(*os.File)
	out, _ := s.stdout.(*os.File)
	if !isTerminal(s.stdout) {
		return usagef("the shell needs a terminal for its output too; to redirect results, use -e or -f")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// While this listens, a Ctrl-C too many cannot end the process.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	s.chatty = true
	sh := &shell{session: s}
	sh.editor = &editor.Editor{In: in, Out: out, Prompt: "flott> ", NextPrompt: "    -> ", Finished: finished, Complete: sh.completer.Complete}
	sh.greet()
	sh.loadHistory()
	sh.forgetCatalog()
	defer sh.completer.Close()
	for {
		text, err := sh.editor.Read(ctx)
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		if leave := sh.handle(ctx, text); leave {
			return nil
		}
	}
}

func (sh *shell) greet() {
	where := "on a mini cluster in this process"
	if sh.addresses != nil {
		where = "for the cluster at " + display.Printable(strings.Join(sh.addresses, ", "))
	}
	fmt.Fprintf(sh.stderr, "Flott %s, %s.\nEnd a statement with a semicolon.\nType help for more, or quit to leave.\n", program.Version, where)
}

// shellCommand returns the command that a text is, if it is none of SQL's, and its argument.
func shellCommand(text string) (name, argument string) {
	words := strings.Fields(strings.ToLower(strings.TrimRight(text, "; \t\n")))
	if len(words) == 0 {
		return "", ""
	}
	switch words[0] {
	case "quit", "exit", `\q`:
		if len(words) == 1 {
			return "quit", ""
		}
	case "help", `\h`, `\?`, "?":
		return "help", ""
	case "format":
		return "format", strings.Join(words[1:], " ")
	}
	return "", ""
}

// finished reports whether a text leaves no statement open.
func finished(text string) bool {
	command, _ := shellCommand(text)
	_, tail := syntax.Split(text)
	return command != "" || tail.Text == ""
}

func (sh *shell) handle(ctx context.Context, text string) (leave bool) {
	switch command, argument := shellCommand(text); command {
	case "quit":
		return true
	case "help":
		fmt.Fprint(sh.stderr, shellHelp)
	case "format":
		if argument != "" {
			if err := sh.format.Set(argument); err != nil {
				sh.report(err)
				break
			}
		}
		fmt.Fprintln(sh.stderr, "The format is", sh.format+".")
	default:
		sh.runInput(ctx, script{text: text})
	}
	return false
}

func (sh *shell) runInput(ctx context.Context, input script) {
	statements := input.statements()
	if len(statements) == 0 {
		return
	}
	sh.remember(strings.TrimSpace(input.text))
	err := sh.run(ctx, input)
	if errors.Is(err, errInterrupted) {
		sh.editor.DropInput()
		// The message overwrites the terminal's echo of Ctrl-C.
		fmt.Fprintln(sh.stderr, "\rCancelled.")
	} else if err != nil {
		sh.report(err)
	}
	for _, statement := range statements {
		if beginsWith(statement.Text, "CREATE", "DROP", "ALTER", "USE", "SET", "RESET") {
			sh.forgetCatalog()
			break
		}
	}
}

// forgetCatalog makes completion read names anew, as the session now sees them.
func (sh *shell) forgetCatalog() {
	sh.remote.Config = sh.conn.cfg
	snapshot := sh.remote.Fork()
	sh.completer.Reset(func(ctx context.Context, sql string) ([][]string, error) {
		rows, err := snapshot.Fork().Query(ctx, sql)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		var all [][]string
		for rows.Next() {
			var row []string
			for _, cell := range rows.Cells() {
				row = append(row, string(client.Text(cell)))
			}
			all = append(all, row)
		}
		return all, rows.Err()
	})
}

func (sh *shell) loadHistory() {
	var err error
	sh.historyPath, err = history.Path()
	if !config.HistoryEnabled.Get(sh.conn.cfg) {
		return
	}
	if err == nil {
		sh.editor.History, err = history.Load(sh.historyPath)
	}
	sh.checkHistory(err)
}

func (sh *shell) remember(text string) {
	if earlier := sh.editor.History; len(earlier) > 0 && earlier[len(earlier)-1] == text {
		return
	}
	sh.editor.History = append(sh.editor.History, text)
	// A pasted script may turn the history off for its own later statements.
	turnsOff := strings.Contains(text, config.HistoryEnabled.Name())
	if sh.historyPath != "" && config.HistoryEnabled.Get(sh.conn.cfg) && !turnsOff {
		sh.checkHistory(history.Append(sh.historyPath, text))
	}
}

func (sh *shell) checkHistory(err error) {
	if err != nil {
		sh.historyPath = ""
		fmt.Fprintln(sh.stderr, "warning: the history will not be saved:", display.Printable(err.Error()))
	}
}
