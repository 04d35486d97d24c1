// Package clustertest serves a mini cluster on a loopback port, for the tests and examples of clients.
package clustertest

import (
	"context"
	"net/http"
	"net/http/httptest"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/launch/minicluster"
)

// Endless is a table, called numbers, that no test reads to its end.
const Endless = `CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'datagen',
	'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '1000000000000')`

// Serve starts a cluster and returns its HOST:PORT. Unless wrap is nil, requests go to the handler that it returns.
// It takes no testing.TB, which an example lacks, and so panics if the cluster does not start.
func Serve(wrap func(http.Handler) http.Handler) (address string, stop func()) {
	cluster, err := minicluster.Start(context.Background(), config.OLAP(), zap.NewNop())
	if err != nil {
		panic(err)
	}
	handler := cluster.Handler()
	if wrap != nil {
		handler = wrap(handler)
	}
	server := httptest.NewServer(handler)
	return server.Listener.Addr().String(), func() {
		cluster.Close()
		server.Close()
	}
}

// DeadAddress returns a loopback address that has just stopped listening.
func DeadAddress() string {
	server := httptest.NewServer(nil)
	defer server.Close()
	return server.Listener.Addr().String()
}
