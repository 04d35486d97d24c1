package sqlscript

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/launch/minicluster"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/internal/udf/sharing"
)

type graphEncoding struct {
	contentType string
	marshal     func(proto.Message) ([]byte, error)
}

var (
	asProtobuf = graphEncoding{"application/x-protobuf", proto.Marshal}
	asJSON     = graphEncoding{"application/json", protojson.Marshal}
)

// cluster is a JobManager and two TaskManagers in this process, joined by gRPC on loopback.
type cluster struct {
	setting
	config  *config.Config
	server  *httptest.Server
	bundles *sharing.SharedJarManager
	client  *client.Client
	session *client.Session
	// compiler sees every statement too, so that it can compile the queries that travel as job graphs.
	compiler        *sql.Engine
	compilerSession *sql.Session
}

func startCluster(t testing.TB, s setting) *cluster {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := minicluster.Defaults().With(map[string]string{"jobmanager.rpc.port": strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)})
	if err == nil {
		cfg, err = cfg.With(s.keys)
	}
	if err == nil && s.checkpoints {
		cfg, err = cfg.With(map[string]string{config.CheckpointDir.Name(): t.TempDir()})
	}
	if err != nil {
		t.Fatal(err)
	}
	manager := jobmanager.New(cfg, catalog.New(), zap.NewNop(), prometheus.NewRegistry())
	c := &cluster{setting: s, config: cfg, bundles: manager.Bundles, server: httptest.NewServer(manager.Handler), compiler: sql.NewEngine(catalog.New(), cfg)}
	var daemons sync.WaitGroup
	run := func(serve func() error) {
		daemons.Go(func() {
			if err := serve(); err != nil {
				t.Error(err)
			}
		})
	}
	t.Cleanup(func() {
		c.server.Close()
		manager.Dispatcher.Close()
		daemons.Wait()
	})
	run(func() error { return manager.Dispatcher.Serve(listener) })
	for range 2 {
		metrics := prometheus.NewRegistry()
		run(func() error { return taskmanager.New(cfg, zap.NewNop(), metrics).Serve(t.Context(), metrics) })
	}
	if err := manager.Dispatcher.AwaitTaskManagers(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	if c.client, err = client.New([]string{c.server.Listener.Addr().String()}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.client.Close)
	c.session = c.client.NewSession(nil)
	return c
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
	if _, _, err := c.bundles.Add(name, build(t), true); err != nil {
		t.Fatal(err)
	}
	return true
}

func (c *cluster) run(ctx context.Context, statement string) (*client.Rows, error) {
	if c.encode.marshal == nil {
		return c.session.Query(ctx, statement)
	}
	scope := c.bundles.Scope()
	defer scope.Close()
	outcome, err := c.compiler.Prepare(ctx, auth.Admin, sql.Request{SQL: statement, Session: c.compilerSession, Bundles: scope, Cluster: sql.Cluster{TaskManagers: 2, Cores: 4}})
	c.compilerSession = cmp.Or(outcome.Session, c.compilerSession)
	if err != nil || outcome.Graph == nil || outcome.HasSummary() {
		return c.session.Query(ctx, statement)
	}
	encoded, err := c.encode.marshal(outcome.Graph)
	if err != nil {
		return nil, err
	}
	response, err := c.server.Client().Post(c.server.URL+"/v1/jobs", c.encode.contentType, bytes.NewReader(encoded))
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
	return c.client.Result(ctx, answer.JobID, c.config)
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
