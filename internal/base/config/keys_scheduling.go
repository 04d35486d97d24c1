package config

import "time"

// Keys of admission, the job history and the TaskManagers' addresses.
var (
	QueueCapacity = register(intKind(0, 1<<20), spec{
		name: "jobmanager.queue.capacity", scope: ScopeCluster, fallback: "1024",
		description: "How many jobs may wait for a slot. Further ones are refused at once.",
	})
	QueueTimeout = register(durationKind(time.Millisecond), spec{
		name: "jobmanager.queue.timeout", scope: ScopeCluster, fallback: "60s",
		description: "A job that has waited this long for a slot fails.",
	})
	NoTaskManagerTimeout = register(durationKind(time.Millisecond), spec{
		name: "jobmanager.queue.no-taskmanager-timeout", scope: ScopeCluster, fallback: "5s",
		description: "A job that has waited this long while no TaskManager is registered fails.",
	})
	HistoryJobs = register(intKind(1, 1<<20), spec{
		name: "jobmanager.history.max-jobs", scope: ScopeCluster, fallback: "1000",
		description: "How many ended jobs the JobManager remembers.",
	})
	HistorySize = register(sizeKind(), spec{
		name: "jobmanager.history.max-size", scope: ScopeCluster, fallback: "32mb",
		description: "The memory that remembered jobs may take, the last pages of their results included.",
	})
	UnreadResultsSize = register(sizeKind(), spec{
		name: "jobmanager.unread-results.max-size", scope: ScopeCluster, fallback: "512mb",
		description: "While the unread results of finished jobs take more than this, new jobs are refused.",
	})
	TaskManagerBindHost = register(stringKind(), spec{
		name: "taskmanager.bind-host", scope: ScopeCluster, fallback: "127.0.0.1",
		description: "The address on which a TaskManager opens its data and metrics ports.",
	})
	TaskManagerHost = register(stringKind(), spec{
		name: "taskmanager.host", scope: ScopeCluster,
		description: "The address at which other TaskManagers reach this one. Empty means `taskmanager.bind-host`, or the host's name if that is a wildcard.",
	})
	QueryTimeout = register(durationKind(0), spec{
		name: "execution.timeout", scope: ScopeJob, fallback: "0s",
		description: "A job that has not ended this long after it was submitted fails. 0 means no limit.",
	})
)
