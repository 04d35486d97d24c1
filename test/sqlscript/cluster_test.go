package sqlscript

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundletest"
)

type graphEncoding struct {
	contentType string
	marshal     func(proto.Message) ([]byte, error)
}

var (
	asProtobuf = graphEncoding{"application/x-protobuf", proto.Marshal}
	asJSON     = graphEncoding{"application/json", protojson.Marshal}
)

// cluster is a session, under one setting, on a JobManager with two TaskManagers.
type cluster struct {
	*clustertest.Daemons
	setting
	config  *config.Config
	session *client.Session
	// compiler sees every statement too, so that it can compile the queries that travel as job graphs.
	compiler        *sql.Engine
	compilerSession *sql.SessionState
}

func startDaemons(t testing.TB) *clustertest.Daemons {
	return clustertest.Start(t, 2, map[string]string{config.CheckpointDir.Name(): t.TempDir()})
}

func connect(t testing.TB, daemons *clustertest.Daemons, s setting) *cluster {
	cfg, err := daemons.Config.With(s.keys)
	if err != nil {
		t.Fatal(err)
	}
	return &cluster{Daemons: daemons, setting: s, config: cfg, session: daemons.Client.NewSession(s.keys), compiler: sql.NewEngine(catalog.New(), cfg)}
}

// addBundle shares the bundle that a block names, if it names one.
func (c *cluster) addBundle(t testing.TB, b *block) bool {
	name, ok := strings.CutPrefix(strings.TrimSpace(b.sql), "bundle ")
	if !ok {
		return false
	}
	build := map[string]func(testing.TB) []byte{"example.bundle": bundletest.Example, "faulty.bundle": bundletest.Faulty}[name]
	if build == nil {
		t.Fatalf("line %d: no bundle %q", b.line, name)
	}
	if _, _, err := c.JobManager.Bundles.Add(name, build(t), true); err != nil {
		t.Fatal(err)
	}
	return true
}

func (c *cluster) run(ctx context.Context, statement string) (*client.Rows, error) {
	if c.encode.marshal == nil {
		return c.session.Query(ctx, statement)
	}
	scope := c.JobManager.Bundles.Scope()
	defer scope.Close()
	outcome, err := c.compiler.Prepare(ctx, auth.Admin, sql.Request{SQL: statement, Session: c.compilerSession, Bundles: scope, Cluster: sql.Cluster{TaskManagers: 2, Cores: 4}})
	c.compilerSession = cmp.Or(outcome.Session, c.compilerSession)
	if err != nil || outcome.Graph == nil || outcome.HasSummary() {
		return c.session.Query(ctx, statement)
	}
	graph, err := outcome.SavedGraph()
	if err != nil {
		return nil, err
	}
	encoded, err := c.encode.marshal(graph)
	if err != nil {
		return nil, err
	}
	response, err := c.Server.Client().Post(c.Server.URL+"/v1/jobs", c.encode.contentType, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		JobID  string
		Errors []string
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusAccepted {
		return nil, fmt.Errorf("submitting the graph: %s", answer.Errors)
	}
	return c.Client.Result(ctx, answer.JobID, c.config)
}

// answer returns a statement's result as a script spells it.
func (c *cluster) answer(ctx context.Context, statement string, columns, approx bool) (lines []string, err error) {
	rows, err := c.run(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if columns {
		var cells []string
		for _, column := range rows.Columns {
			cells = append(cells, column.Name+" "+column.Type)
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	for rows.Next() {
		var cells []string
		for _, cell := range rows.Cells() {
			cells = append(cells, spell(cell, approx))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines, rows.Err()
}

func spell(cell []byte, approx bool) string {
	text := string(client.Text(cell))
	number, err := strconv.ParseFloat(string(cell), 64)
	switch {
	case client.IsNull(cell):
		return "NULL"
	case text == "":
		return "''"
	case approx && err == nil && strings.Contains(text, "."):
		return strconv.FormatFloat(number, 'g', 10, 64)
	default:
		return strings.ReplaceAll(text, "\n", `\n`)
	}
}
