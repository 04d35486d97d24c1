package config

// Keys of the daemons' HTTP servers and logs.
var (
	RestMaxContentLength = register(sizeKind(), spec{
		name: "rest.server.max-content-length", scope: ScopeCluster, fallback: "16mb",
		description: "The largest request body, and so the largest statement or job graph, that the JobManager accepts.",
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
