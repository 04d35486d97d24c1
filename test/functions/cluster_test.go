// Package functions runs the manual's examples, and the edge cases of each family of functions, as SQL on a mini cluster.
package functions

import (
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/minicluster"
)

type cluster struct {
	*testing.T
	client *client.Client
}

func start(t *testing.T, zone string) cluster {
	t.Helper()
	cfg, err := config.OLAP().With(map[string]string{"table.local-time-zone": zone})
	if err != nil {
		t.Fatal(err)
	}
	mini, err := minicluster.Start(t.Context(), cfg, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(mini.Close)
	return cluster{t, client.Over(mini)}
}

// expect compares an expression's values, parted by commas, with want; or its error with what follows "error: ".
func (c cluster) expect(expression, from, want string) {
	c.Helper()
	var values []string
	rows, err := c.client.Query(c.Context(), "SELECT COALESCE(CAST(("+expression+") AS STRING), 'NULL') "+from, nil)
	if err == nil {
		defer rows.Close()
		for rows.Next() {
			values = append(values, string(client.Text(rows.Cells()[0])))
		}
		err = rows.Err()
	}
	message, fails := strings.CutPrefix(want, "error: ")
	if got := strings.Join(values, ", "); fails != (err != nil) || fails && !strings.Contains(err.Error(), message) || !fails && got != want {
		c.Errorf("%s gives %.200q, %v; want %s", expression, got, err, want)
	}
}

// check runs a table whose lines are "expression => result".
func check(t *testing.T, zone, table string) {
	t.Helper()
	c := start(t, zone)
	for line := range strings.Lines(strings.TrimSpace(table)) {
		expression, want, _ := strings.Cut(line, " =>")
		c.expect(expression, "", strings.TrimSpace(want))
	}
}
