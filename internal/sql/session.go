package sql

import (
	"fmt"
	"maps"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// SessionState is what one caller's statements leave for its later ones. An engine keeps none: a statement that
// changes the session returns a new one, and never alters the old. The zero value is a fresh session.
type SessionState struct {
	// Config holds the keys of SET. Those of the client are kept for the client to apply.
	Config map[string]string `json:"config,omitempty"`
	// Database is the one of USE, or empty for the default.
	Database  string           `json:"database,omitempty"`
	Temporary catalog.Snapshot `json:"temporary,omitzero"`
}

// configure returns base with the session's job-level keys, after checking all that a caller could have altered.
func (s *SessionState) configure(base *config.Config) (*config.Config, error) {
	err := s.Temporary.Validate()
	if err == nil && len(s.Config) > 0 {
		keys := maps.Clone(s.Config)
		maps.DeleteFunc(keys, func(key, _ string) bool { return isClientKey(key) })
		base, err = base.WithJob(keys)
	}
	if err != nil {
		return nil, fmt.Errorf("bad session: %w", err)
	}
	return base, nil
}

func isClientKey(key string) bool {
	scope, err := config.ScopeOf(key)
	return err == nil && scope == config.ScopeClient
}

func (r *run) set(s *syntax.Set) (Outcome, error) {
	if s.Key == "" {
		return r.listKeys(), nil
	}
	if err := config.CheckSettable(s.Key); err != nil {
		return Outcome{}, syntax.Errorf(s.Pos, "%v", err)
	}
	with := r.env.Config.WithJob
	if isClientKey(s.Key) {
		with = r.env.Config.With
	}
	next := r.session
	next.Config = map[string]string{s.Key: s.Value}
	cfg, err := with(next.Config)
	if err != nil {
		return Outcome{}, syntax.Errorf(s.Pos, "%v", err)
	}
	if err := r.authorizeSettings(cfg); err != nil {
		return Outcome{}, err
	}
	maps.Copy(next.Config, r.session.Config)
	next.Config[s.Key] = strings.TrimSpace(s.Value)
	return sessionChanged(next), nil
}

// listKeys shows every job-level key, and those of the client that the session has set.
func (r *run) listKeys() Outcome {
	var rows [][]types.Value
	for _, entry := range r.env.Config.Entries() {
		if entry.Scope == config.ScopeJob {
			rows = append(rows, []types.Value{{Text: entry.Name}, {Text: entry.Value}})
		} else if value, ok := r.session.Config[entry.Name]; ok && config.CheckSettable(entry.Name) == nil {
			rows = append(rows, []types.Value{{Text: entry.Name}, {Text: value}})
		}
	}
	return Tabulate(StringFields("key", "value"), rows)
}

func (r *run) reset(s *syntax.Reset) (Outcome, error) {
	next := r.session
	if next.Config = nil; s.Key == "" {
		return sessionChanged(next), nil
	}
	if scope, err := config.ScopeOf(s.Key); err != nil {
		return Outcome{}, syntax.Errorf(s.Pos, "%v", err)
	} else if scope == config.ScopeCluster {
		return Outcome{}, syntax.Errorf(s.Pos, "configuration key %q is cluster-level and cannot be reset for a session", s.Key)
	}
	next.Config = maps.Clone(r.session.Config)
	delete(next.Config, s.Key)
	return sessionChanged(next), nil
}

func (r *run) use(s *syntax.Use) (_ Outcome, err error) {
	next := r.session
	if s.Catalog {
		next.Database, err = "", binder.CheckCatalog(s.Name)
	} else {
		next.Database, _, err = r.env.FindDatabase(s.Name)
	}
	return sessionChanged(next), err
}

func sessionChanged(next SessionState) Outcome {
	outcome := acknowledged()
	outcome.Session = &next
	return outcome
}
