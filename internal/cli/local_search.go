package cli

import (
	"context"
	"encoding/json"
	"os"
	"strings"

	"go.uber.org/zap/zapcore"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/minicluster"
	"github.com/flottdb/flott/internal/sql"
)

// localSession returns a session in this process for a statement that the cluster of -m is not needed for, and else nil.
func (s *session) localSession(ctx context.Context, statement string, params []json.RawMessage) (*client.Session, error) {
	conn := s.conn
	if s.addresses == nil || !config.LocalSearch.Get(conn.cfg) || !selfContained(statement, params, conn.cfg) {
		return nil, nil
	}
	if conn.mini == nil {
		// The other cluster-level keys are those of the real cluster, which has locked its data directory, for one.
		cfg, err := config.OLAP().With(map[string]string{config.TmpDirs.Name(): strings.Join(config.TmpDirs.Get(conn.cfg), ";")})
		if err != nil {
			return nil, err
		}
		if conn.mini, err = minicluster.Start(ctx, cfg, telemetry.NewLogger(os.Stderr, zapcore.ErrorLevel)); err != nil {
			return nil, err
		}
	}
	return client.Over(conn.mini).NewSession(conn.cfg.JobSettings()), nil
}

func selfContained(statement string, params []json.RawMessage, cfg *config.Config) bool {
	values := make([]sql.Param, len(params))
	for i, param := range params {
		if json.Unmarshal(param, &values[i]) != nil {
			return false
		}
	}
	return sql.SelfContained(statement, values, cfg)
}
