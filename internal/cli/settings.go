package cli

import (
	"maps"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// settings are a session's job-level keys. A JobManager keeps no sessions, so they travel with each request.
type settings struct {
	initial, current map[string]string
}

func newSettings(cfg *config.Config) *settings {
	s := &settings{initial: cfg.JobSettings(), current: map[string]string{}}
	maps.Copy(s.current, s.initial)
	return s
}

// apply carries out a statement if it is SET key = value or RESET, and reports whether it is.
func (s *settings) apply(text string) (bool, error) {
	if !beginsWith(text, "SET", "RESET") {
		return false, nil
	}
	statement, err := syntax.Parse(text)
	switch statement := statement.(type) {
	case *syntax.Set:
		if statement.Key == "" {
			return false, nil
		}
		if _, err := config.Default().WithJob(map[string]string{statement.Key: statement.Value}); err != nil {
			return true, err
		}
		s.current[statement.Key] = statement.Value
		return true, nil
	case *syntax.Reset:
		return true, s.reset(statement.Key)
	}
	return false, err
}

func (s *settings) reset(key string) error {
	if key == "" {
		clear(s.current)
		maps.Copy(s.current, s.initial)
		return nil
	}
	delete(s.current, key)
	if value, ok := s.initial[key]; ok {
		s.current[key] = value
	}
	_, err := config.ScopeOf(key)
	return err
}
