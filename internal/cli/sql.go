package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) sqlCommand() *cobra.Command {
	var source scriptFlags
	command := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL statements, or open a shell",
		Long:  "Run the statements of -e, of -f or of standard input, stopping at the first that fails. On a terminal, with neither flag, open a shell.",
		Example: `  client sql -e "SELECT COUNT(*) FROM 'orders.parquet'"
  client sql -m 127.0.0.1:8081 -f report.sql --format csv
  client sql -m 127.0.0.1:8081 -D parallelism.default=4`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			conn, err := a.connect(ctx)
			if err != nil {
				return err
			}
			defer conn.close()
			s := &session{app: a, conn: conn, settings: newSettings(conn.cfg)}
			if !source.given() && isTerminal(a.stdin) {
				return s.shell(ctx)
			}
			text, err := source.read(a.stdin)
			if err != nil {
				return err
			}
			return s.run(ctx, text)
		},
	}
	source.addTo(command)
	a.addAddressFlag(command, "a cluster in this process")
	a.addFormatFlag(command)
	return command
}

// session runs statements one after another.
type session struct {
	*app
	conn     *connection
	settings *settings
	// chatty adds a line on standard error after each statement.
	chatty bool
}

// run stops at the first statement that fails.
func (s *session) run(ctx context.Context, text script) error {
	return interruptibly(ctx, func(ctx context.Context) error {
		for _, statement := range text.statements() {
			start := time.Now()
			summary, err := s.execute(ctx, statement.Text)
			if err != nil {
				return text.place(err, statement)
			}
			if s.chatty {
				fmt.Fprintf(s.stderr, "%s in %.1f ms\n", summary, time.Since(start).Seconds()*1000)
			}
		}
		return nil
	})
}

func (s *session) execute(ctx context.Context, statement string) (summary string, err error) {
	if applied, err := s.settings.apply(statement); applied || err != nil {
		return "OK", err
	}
	rows, err := s.conn.Query(ctx, statement, s.settings.current)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	if onlyAcknowledges(statement) && s.format != formatJSON {
		for more := true; more; {
			more = rows.Next()
		}
		return "OK", rows.Err()
	}
	count, err := s.print(rows)
	if count == 1 {
		return "1 row", err
	}
	return fmt.Sprintf("%d rows", count), err
}

// onlyAcknowledges reports whether a statement's result says no more than that it succeeded.
func onlyAcknowledges(statement string) bool {
	return beginsWith(statement, "CREATE", "DROP", "ALTER", "USE")
}
