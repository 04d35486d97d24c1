package rest

import (
	"net/http"

	"github.com/flottdb/flott/internal/base/auth"
)

// call is a request and who sent it.
type call struct {
	*http.Request
	caller auth.Caller
}

// handle serves a route to the callers who are known.
func (s *server) handle(route func(*response, call) error) http.HandlerFunc {
	return s.respond(func(w *response, r *http.Request) error {
		caller, err := s.Authenticate.Request(r)
		if err != nil {
			return Errorf(http.StatusUnauthorized, "%v", err)
		}
		return route(w, call{r, caller})
	})
}

// handleAdmin is handle for a route that the query role may not use. The action begins the refusal.
func (s *server) handleAdmin(action string, route func(*response, call) error) http.HandlerFunc {
	return s.handle(func(w *response, r call) error {
		if err := r.caller.MustBeAdmin(action); err != nil {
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

func (s *server) caller(w *response, r call) error {
	return w.json(http.StatusOK, object{"name": r.caller.Name, "role": r.caller.Role, "authenticated": r.caller.Name != ""})
}
