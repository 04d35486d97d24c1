package config

// Keys of checkpoints and their short-cuts.
var (
	CheckpointDir = register(stringKind(), spec{
		name: "execution.checkpointing.dir", scope: ScopeJob,
		description: "A directory or S3 prefix that every daemon can reach. With it, and without the short-cuts, a job is [recoverable](recovery.md).",
	})
	ShortCutOnMaster = register(boolKind(), spec{
		name: "short.cut.checkpoint.on.master", scope: ScopeJob, fallback: "false", olap: "true",
		description: "Build no checkpoint coordinator, checkpoint store or ID counter for the job. A loss then fails it.",
	})
	ShortCutOnSlave = register(boolKind(), spec{
		name: "short.cut.checkpoint.on.slave", scope: ScopeJob, fallback: "false", olap: "true",
		description: "Open no state backend in the job's tasks. After a loss it can then only start again.",
	})
	RecoveryAttempts = register(intKind(0, 1000), spec{
		name: "execution.recovery.attempts", scope: ScopeJob, fallback: "3",
		description: "How many losses, of a TaskManager or of the JobManager, a recoverable job outlives.",
	})
)
