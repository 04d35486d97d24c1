package config

// Keys of the loaders, which run user functions.
var (
	LoaderMemory = register(sizeKind(), spec{
		name: "loader.memory.max-size", scope: ScopeCluster, fallback: "256mb",
		description: "The memory that a bundle may use in one child process, up to 4gb. It is not part of the TaskManager's budget.",
	})
	LoaderProcesses = register(intKind(0, 1<<14), spec{
		name: "loader.max-processes", scope: ScopeCluster, fallback: "0",
		description: "How many child processes a TaskManager may have for user functions. 0 means 8 for each core, and at least 64.",
	})
	LoaderIdleTimeout = register(durationKind(0), spec{
		name: "loader.idle-timeout", scope: ScopeCluster, fallback: "5min",
		description: "How long a shared loader, or the compiled code of a bundle, is kept after its last job. 0 keeps none.",
	})
	LoaderMaxIdle = register(intKind(0, 1<<10), spec{
		name: "loader.max-idle", scope: ScopeCluster, fallback: "8",
		description: "How many loaders that no job uses are kept, and how many compiled bundles that no loader uses.",
	})
)
