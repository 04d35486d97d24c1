package config

import "time"

// Keys of the daemons' HTTP servers and logs.
var (
	RestMaxContentLength = register(sizeKind(), spec{
		name: "rest.server.max-content-length", scope: ScopeCluster, fallback: "16mb",
		description: "The largest request body, and so the largest statement or job graph, that the JobManager accepts.",
	})
	RestHeaderTimeout = register(durationKind(time.Millisecond), spec{
		name: "rest.server.header-timeout", scope: ScopeCluster, fallback: "10s",
		description: "How long a client may take over the TLS handshake, and again over a request's headers.",
	})
	RestMaxConnections = register(intKind(1, 1<<20), spec{
		name: "rest.server.max-connections", scope: ScopeCluster, fallback: "4096",
		description: "How many connections the REST port holds, and the Flight SQL port as many again. Further ones are refused at once.",
	})
	LogLevel = register(enumKind("debug", "info", "warn", "error"), spec{
		name: "log.level", scope: ScopeCluster, fallback: "info",
		description: "The least severe messages that a daemon writes to standard error.",
	})
)

// TmpDir returns the first of TmpDirs, or "", which package os takes for the system's directory.
func TmpDir(c *Config) string {
	if dirs := TmpDirs.Get(c); len(dirs) > 0 {
		return dirs[0]
	}
	return ""
}
