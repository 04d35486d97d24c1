// Command jobmanager serves a Flott cluster's REST API, plans its queries and schedules its jobs.
package main

import (
	"os"
	"runtime/debug"

	"github.com/flottdb/flott/internal/launch/daemon"
	"github.com/flottdb/flott/internal/launch/program"
)

// gcPercent is above Go's default because the live heap is a few megabytes, which queries would fill many times a second.
const gcPercent = 400

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(program.Daemon{
		Name:    "jobmanager",
		Summary: "Serve a Flott cluster's REST API, plan its queries and schedule its jobs",
		Example: "  jobmanager -D cluster.profile=olap -D rest.port=8081",
		Serve:   daemon.Serve,
	}.Main())
}
