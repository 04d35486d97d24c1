package rest

import "net/http"

// catalog lets a client plan against the cluster's tables. It shows any caller what SHOW CREATE does.
func (s *server) catalog(w *response, _ call) error {
	return w.json(http.StatusOK, s.Engine.Catalog().Redacted())
}
