package program

import (
	"net/http"
	"net/http/pprof"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
)

// newProfiler returns the handler for telemetry.ProfilerPath, or nil unless debug.pprof.enabled is set.
// It leaves out the command line, which may hold secrets.
//
// Nothing that pkg/ imports may do this: net/http/pprof also adds its routes to the http.DefaultServeMux of its host.
func newProfiler(cfg *config.Config) http.Handler {
	if !config.Pprof.Get(cfg) {
		return nil
	}
	mux := http.NewServeMux()
	mux.HandleFunc(telemetry.ProfilerPath, pprof.Index)
	mux.HandleFunc(telemetry.ProfilerPath+"profile", pprof.Profile)
	mux.HandleFunc(telemetry.ProfilerPath+"symbol", pprof.Symbol)
	mux.HandleFunc(telemetry.ProfilerPath+"trace", pprof.Trace)
	return mux
}
