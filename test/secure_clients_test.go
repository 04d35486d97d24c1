package test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/pkg/client"
	_ "github.com/flottdb/flott/pkg/sqldriver"
	"github.com/flottdb/flott/test/harness"
)

const (
	countProducts = "SELECT COUNT(*) AS n FROM products"
	unknownToken  = "0123456789-of-nobody"
	// tokenPrefix begins every token of these tests.
	tokenPrefix = "0123456789-of"
)

type securedClients struct{ harness.Secured }

func TestClientsOfASecuredCluster(t *testing.T) {
	c := securedClients{harness.StartSecured(t, 1)}
	t.Run("commands", c.commands)
	t.Run("refusals", c.refusals)
	t.Run("bundles", c.bundles)
	t.Run("shell", c.shell)
	t.Run("packages", c.packages)
	if strings.Contains(c.Logs(), tokenPrefix) {
		t.Error("a token was logged")
	}
}

// expect runs the client, and returns its output. It would wait longer than any test runs, if it waited for a leader.
func (c securedClients) expect(t *testing.T, token string, status int, text string, args ...string) string {
	t.Helper()
	t.Setenv("FLOTT_CLIENT_TOKEN", token)
	if !strings.Contains(strings.Join(args, " "), " -m ") {
		args = append(args, "-m", c.URL, "-D", "client.tls.ca-file="+c.Authority.File)
	}
	got := harness.Run(t, "client", append(args, "--verbose", "-D", "client.failover.timeout=1h")...)
	output := got.Stdout + got.Stderr
	if got.Status != status || !strings.Contains(output, text) || strings.Contains(output, tokenPrefix) || strings.Contains(output, "warning") {
		t.Errorf("%q: got %+v, want status %d and %q", args, got, status, text)
	}
	return output
}

func (c securedClients) commands(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	graph, tokenFile := filepath.Join(t.TempDir(), "job.graph"), filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(tokenFile, []byte(harness.QueryToken+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	want := "n\n" + strings.Trim(c.Rows(countProducts), "[]") + "\n"
	c.expect(t, "", 0, want, "sql", "--format", "csv", "-e", countProducts, "-D", "client.token-file="+tokenFile)
	c.expect(t, harness.QueryToken, 0, want, "sql", "--format", "csv", "-e", countProducts, "--job-id", id)
	c.expect(t, harness.QueryToken, 0, "parallelism.default", "sql", "--format", "json", "-e", "SET 'client.result.delivery' = 'poll'; SET")
	c.expect(t, harness.QueryToken, 0, "", "compile", "-e", strings.Join(c.Tables, ";")+";"+countProducts, "-o", graph)
	for _, setting := range []string{"client.job.graph.local.file.enabled=false", "client.result.delivery=poll"} {
		c.expect(t, harness.QueryToken, 0, want, "run", "--format", "csv", graph, "-D", setting)
	}
	c.expect(t, harness.QueryToken, 0, "FINISHED", "profile", id)
	c.expect(t, harness.AdminToken, 0, id, "list")
	if list := c.expect(t, harness.OtherQueryToken, 0, "state", "list"); strings.Contains(list, id) {
		t.Errorf("another's job is listed:\n%s", list)
	}
	c.expect(t, harness.OtherQueryToken, 1, "admin", "cancel", id)
	c.expect(t, harness.AdminToken, 0, "", "sql", "-e", "CREATE VIEW made AS SELECT 1 AS n")
	c.expect(t, "", 1, "needs a token", "sql", "-e", "SELECT 1")
}

func (c securedClients) refusals(t *testing.T) {
	authority := "client.tls.ca-file=" + c.Authority.File
	for _, command := range [][]string{{"sql", "-e", countProducts}, {"cancel", strings.Repeat("0", 32)}} {
		c.expect(t, "", 1, "needs a token; set client.token-file", command...)
		c.expect(t, unknownToken, 1, "does not accept the token", command...)
		c.expect(t, harness.AdminToken, 1, "write "+c.URL, append(command, "-m", c.Address)...)
		c.expect(t, harness.AdminToken, 1, "unknown authority; set client.tls.ca-file", append(command, "-m", c.URL)...)
		c.expect(t, harness.AdminToken, 1, "is for another host", append(command, "-m", strings.Replace(c.URL, "127.0.0.1", "localhost", 1), "-D", authority)...)
	}
	c.expect(t, harness.QueryToken, 1, "admin", "sql", "-e", "DROP TABLE products")
	c.expect(t, harness.QueryToken, 1, "set it when the client starts", "sql", "-e", "SET 'client.token' = '"+harness.AdminToken+"'")
}

func (c securedClients) bundles(t *testing.T) {
	path := writeTiny(t, t.TempDir(), 7)
	call := []string{"sql", "--format", "csv", "-e", strings.Replace(declarePlus, "CREATE", "CREATE TEMPORARY", 1) + ";" + callPlus, "-D", "pipeline.jars=" + path}
	c.expect(t, harness.QueryToken, 1, "have an admin share it", call...)
	c.expect(t, harness.QueryToken, 1, "have an admin share it", append(call, "-D", sharable)...)
	c.expect(t, harness.QueryToken, 1, "admin", "bundle", "add", path)
	c.expect(t, harness.AdminToken, 0, "n\n7\n", call...)
	c.expect(t, harness.AdminToken, 0, "shared renamed", "bundle", "add", path, "--name", "renamed")
	c.expect(t, harness.QueryToken, 0, "n\n7\n", call...)
	c.expect(t, harness.QueryToken, 0, "n\n7\n", append(call, "-D", sharable)...)
	c.expect(t, harness.QueryToken, 0, "renamed", "bundle", "list")
	c.expect(t, harness.QueryToken, 1, "admin", "bundle", "remove", "renamed")
}

func (c securedClients) shell(t *testing.T) {
	t.Setenv("FLOTT_CLIENT_TOKEN", harness.QueryToken)
	state := t.TempDir()
	term := openShell(t, state, 120, 40, "-m", c.URL, "-D", "client.tls.ca-file="+c.Authority.File)
	term.run("SET 'client.token' = '"+harness.AdminToken+"';", "set it when the client starts")
	term.run("DROP TABLE products;", "admin")
	term.run(countProducts+";", "1 row")
	term.leave(ctrlD)
	history, err := os.ReadFile(filepath.Join(state, "flott", "history.jsonl"))
	if err != nil || !strings.Contains(string(history), countProducts) || strings.Contains(string(history), tokenPrefix) {
		t.Errorf("history: %s, %v", history, err)
	}
}

func (c securedClients) packages(t *testing.T) {
	for _, attempt := range []struct {
		token, statement string
		want             client.Kind
	}{
		{harness.QueryToken, countProducts, ""},
		{harness.AdminToken, "DROP VIEW IF EXISTS made", ""},
		{harness.QueryToken, "DROP TABLE products", client.Denied},
		{unknownToken, "DROP TABLE products", client.Denied},
		{"", countProducts, client.Denied},
	} {
		cluster, err := client.New(client.Options{Addresses: []string{c.Address}, Token: attempt.token, TLS: c.Authority.Client()})
		if err != nil {
			t.Fatal(err)
		}
		db, err := sql.Open("flott", fmt.Sprintf("flotts://%s?client.token=%s&client.tls.ca-file=%s", c.Address, attempt.token, c.Authority.File))
		if err != nil {
			t.Fatal(err)
		}
		_, direct := cluster.Exec(t.Context(), attempt.statement)
		_, driven := db.ExecContext(t.Context(), attempt.statement)
		for _, err := range []error{direct, driven} {
			failure, failed := errors.AsType[*client.Error](err)
			if (err == nil) != (attempt.want == "") || err != nil && (!failed || failure.Kind != attempt.want || strings.Contains(failure.Message, tokenPrefix)) {
				t.Errorf("%+v: got %#v", attempt, err)
			}
		}
		if err := errors.Join(cluster.Close(), db.Close()); err != nil {
			t.Error(err)
		}
	}
}
