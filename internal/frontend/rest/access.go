package rest

import (
	"net/http"

	"github.com/flottdb/flott/internal/base/auth"
)

// handleAdmin is handle for a route that the query role may not use. The action begins the refusal.
func (s *server) handleAdmin(action string, route func(*response, *http.Request) error) http.HandlerFunc {
	return s.handle(func(w *response, r *http.Request) error {
		if err := auth.From(r.Context()).MustBeAdmin(action); err != nil {
			return err
		}
		if r.Method != http.MethodGet {
			if err := s.Dispatcher.Accepting(); err != nil {
				return err
			}
		}
		return route(w, r)
	})
}

func (s *server) caller(w *response, r *http.Request) error {
	caller := auth.From(r.Context())
	return w.json(http.StatusOK, object{"name": caller.Name, "role": caller.Role(), "authenticated": caller.Name != ""})
}
