package sqldriver

import (
	"runtime"
	"strings"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// checkSessionLasts refuses a statement that changes a session which the pool is about to take back.
func checkSessionLasts(query string) error {
	if syntax.Classify(query).Session && calledThroughPool() {
		return unsupported("SET, RESET, USE and temporary objects would have no effect on a sql.DB, whose next statement starts a new session; " +
			"run them on a sql.Conn, or name the database and the settings in the data source name")
	}
	return nil
}

// calledThroughPool reports whether the nearest caller in database/sql's API is a sql.DB. That package makes the same calls
// to a driver whether or not the connection is pinned, so only the stack tells. A sql.Stmt was checked when it was prepared.
func calledThroughPool() bool {
	var callers [128]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if method, ok := strings.CutPrefix(frame.Function, "database/sql.(*"); ok {
			switch receiver, name, _ := strings.Cut(method, ")."); name {
			case "ExecContext", "QueryContext", "PrepareContext", "Raw":
				return receiver == "DB"
			}
		}
	}
	return false
}
