package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (a *app) sqlCommand() *cobra.Command {
	var source scriptFlags
	var params []string
	command := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL statements, or open a shell",
		Long:  "Run the statements of -e, of -f or of standard input, stopping at the first that fails. On a terminal, with neither flag, open a shell.",
		Example: `  client sql
  client sql -e "SELECT COUNT(*) FROM 'orders.parquet'"
  client sql -e "SELECT * FROM 'orders.parquet' WHERE status = ? LIMIT ?" --param open --param 10
  client sql -m 127.0.0.1:8081 -f report.sql --format csv --escape-formulas > report.csv
  client sql -m 127.0.0.1:8081 -D parallelism.default=4`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			conn, err := a.connect(ctx)
			if err != nil {
				return err
			}
			defer conn.close()
			s := &session{app: a, conn: conn, initial: conn.cfg, remote: conn.NewSession(conn.cfg.JobSettings())}
			if !source.given() && isTerminal(a.stdin) {
				if len(params) > 0 {
					return usagef("--param needs statements from -e, -f or standard input")
				}
				if a.jobID != "" {
					return usagef("--job-id needs statements from -e, -f or standard input")
				}
				return s.shell(ctx)
			}
			text, err := source.read(a.stdin)
			if err != nil {
				return err
			}
			return s.run(ctx, text, params...)
		},
	}
	source.addTo(command)
	command.Flags().StringArrayVar(&params, "param", nil, "the `value` of the next ?: JSON, or else a string")
	completeFlag(command, "param", cobra.NoFileCompletions)
	a.addAddressFlag(command, "a cluster in this process")
	a.addFormatFlag(command)
	a.addJobIDFlag(command)
	return command
}

// session runs statements one after another.
type session struct {
	*app
	conn   *connection
	remote *client.Session
	// initial is the configuration before any SET.
	initial *config.Config
	// chatty adds a line on standard error after each statement.
	chatty bool
}

// run stops at the first statement that fails.
func (s *session) run(ctx context.Context, text script, params ...string) error {
	statements := text.statements()
	values, err := dealParams(text, statements, params)
	if err != nil {
		return err
	}
	ids, err := dealJobID(statements, s.jobID)
	if err != nil {
		return err
	}
	return interruptibly(ctx, func(ctx context.Context) error {
		for i, statement := range statements {
			start := time.Now()
			summary, err := s.execute(ctx, statement.Text, values[i], ids[i])
			if err == nil && beginsWith(statement.Text, "SET", "RESET") {
				s.conn.cfg, err = s.initial.With(s.remote.Keys())
			}
			if err != nil {
				return text.place(err, statement)
			}
			s.conn.Configure(s.conn.cfg)
			if s.chatty {
				fmt.Fprintf(s.stderr, "%s in %s\n", summary, elapsed(time.Since(start)))
			}
		}
		return nil
	})
}

func elapsed(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func (s *session) execute(ctx context.Context, statement string, params []json.RawMessage, jobID string) (summary string, err error) {
	ctx, timing := startTiming(ctx)
	defer s.logPhases(timing)
	var local *client.Session
	if jobID == "" {
		if local, err = s.localSession(ctx, statement, params); err != nil {
			return "", err
		}
	}
	timing.Lap("plan")
	s.remote.Config = s.conn.cfg
	ctx, bar, out := s.startProgress(ctx, s.conn)
	defer bar.stop()
	rows, err := cmp.Or(local, s.remote).QueryOnce(ctx, jobID, statement, params...)
	if err != nil {
		return "", err
	}
	if local != nil {
		timing.subject = "local search"
	} else if rows.JobID != "" {
		timing.subject = "job " + rows.JobID
	}
	defer rows.Close()
	if onlyAcknowledges(statement) && s.format != formatJSON {
		for more := true; more; {
			more = rows.Next()
		}
		return "OK", rows.Err()
	}
	if (s.format == formatTable || s.format == formatVertical) && answersWithText(statement) {
		for rows.Next() {
			if _, err := fmt.Fprint(out, display.PrintableLines(string(client.Text(rows.Cells()[0])))); err != nil {
				return "", err
			}
		}
		return "OK", rows.Err()
	}
	count, err := s.print(ctx, out, rows)
	if count == 1 {
		return "1 row", err
	}
	return fmt.Sprintf("%d rows", count), err
}

// onlyAcknowledges reports whether a statement's result says no more than that it succeeded.
func onlyAcknowledges(statement string) bool {
	effects := syntax.Classify(statement)
	return effects.Update && !effects.Writes
}

// answersWithText reports whether a statement's result is one text of several lines, which reads best without a frame.
func answersWithText(statement string) bool {
	if beginsWith(statement, "SHOW") {
		parsed, _ := syntax.Parse(statement)
		show, ok := parsed.(*syntax.Show)
		return ok && (show.Kind == syntax.ShowCreateTable || show.Kind == syntax.ShowCreateView)
	}
	return beginsWith(statement, "EXPLAIN")
}
