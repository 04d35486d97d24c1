package config

// Keys that docs/monitoring.md explains.
var (
	Pprof = register(boolKind(), spec{
		name: "debug.pprof.enabled", scope: ScopeCluster, fallback: "false",
		description: "Serve Go's profiler under `/debug/pprof/`, on the JobManager's REST port and a TaskManager's metrics port.",
	})
	SlowQueryThreshold = register(durationKind(0), spec{
		name: "log.slow-query.threshold", scope: ScopeCluster, fallback: "10s",
		description: "The JobManager logs each job that takes at least this long, with its phases. 0 logs none.",
	})
)
