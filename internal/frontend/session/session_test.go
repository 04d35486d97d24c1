package session

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

func TestSessionKeepsEveryChangeThatItAdmits(t *testing.T) {
	cfg, log := config.Default(), zap.NewNop()
	bundles := sharing.New(cfg, log)
	defer bundles.Close()
	runner := Runner{Engine: sql.NewEngine(catalog.New(), cfg), Dispatcher: dispatcher.New(cfg, log, prometheus.NewRegistry(), dispatcher.Options{}), Scope: bundles.Scope, Log: log}
	defer runner.Dispatcher.Close()
	errRefused := errors.New("no keys")
	s := New(func(next *sql.SessionState) error {
		if len(next.Config) > 0 {
			return errRefused
		}
		return nil
	})
	run := func(text string) error {
		statement, err := Parse(text)
		if err == nil {
			_, err = s.Run(t.Context(), runner, auth.Admin, statement)
		}
		return err
	}
	for _, step := range []struct {
		format string
		views  int
	}{{"CREATE TEMPORARY VIEW v%d AS SELECT 1", 20}, {"DROP VIEW v%d", 0}} {
		var statements sync.WaitGroup
		for i := range 20 {
			statements.Go(func() {
				if err := run(fmt.Sprintf(step.format, i)); err != nil {
					t.Error(err)
				}
			})
		}
		statements.Wait()
		if got := s.State().Temporary.Relations(catalog.DefaultDatabase).Len(); got != step.views {
			t.Errorf("%s leaves %d views, want %d", step.format, got, step.views)
		}
	}
	if err := run("SET 'parallelism.default' = '2'"); !errors.Is(err, errRefused) || len(s.State().Config) > 0 {
		t.Errorf("a refused change: %v, %v", err, s.State().Config)
	}
}
