package config

import "time"

// The values of Profile.
const (
	ProfileDefault = "default"
	ProfileOLAP    = "olap"
)

// Keys that the daemons read when they start.
var (
	Profile = register(enumKind(ProfileDefault, ProfileOLAP), spec{
		name: "cluster.profile", scope: ScopeCluster, fallback: ProfileDefault,
		description: "`olap` selects the defaults that suit short queries. A key that is set explicitly still wins.",
	})
	DataDir = register(stringKind(), spec{
		name: "cluster.data-dir", scope: ScopeCluster, fallback: "./flott-data",
		description: "The directory in which the JobManager keeps what must survive a restart.",
	})
	TmpDirs = register(listKind(), spec{
		name: "io.tmp.dirs", scope: ScopeCluster,
		description: "Directories for temporary files. Empty means the system's.",
	})
	ShutdownGracePeriod = register(durationKind(0), spec{
		name: "cluster.shutdown.grace-period", scope: ScopeCluster, fallback: "30s",
		description: "How long a daemon that is told to stop lets its jobs [finish](operations.md#stopping-and-restarting). 0 stops it at once.",
	})
	RestBindAddress = register(stringKind(), spec{
		name: "rest.bind-address", scope: ScopeCluster, fallback: "127.0.0.1",
		description: "The address on which the JobManager serves REST.",
	})
	RestPort = register(portKind(), spec{
		name: "rest.port", scope: ScopeCluster, fallback: "8081",
		description: "The JobManager's REST port. 0 picks a free one.",
	})
	ResultIdleTimeout = register(durationKind(time.Millisecond), spec{
		name: "rest.result.idle-timeout", scope: ScopeCluster, fallback: "60s",
		description: "A job whose client reads nothing for this long is cancelled.",
	})
	JobManagerRPCAddress = register(stringKind(), spec{
		name: "jobmanager.rpc.address", scope: ScopeCluster, fallback: "127.0.0.1",
		description: "The address at which TaskManagers reach the JobManager.",
	})
	JobManagerRPCPort = register(portKind(), spec{
		name: "jobmanager.rpc.port", scope: ScopeCluster, fallback: "6123",
		description: "The port at which TaskManagers reach the JobManager.",
	})
	HeartbeatTimeout = register(durationKind(time.Millisecond), spec{
		name: "heartbeat.timeout", scope: ScopeCluster, fallback: "10s",
		description: "A TaskManager that is silent for this long is lost.",
	})
	TaskManagerDataPort = register(portKind(), spec{
		name: "taskmanager.data.port", scope: ScopeCluster, fallback: "0",
		description: "The port on which a TaskManager exchanges rows. 0 picks a free one, which `/v1/taskmanagers` shows.",
	})
	TaskManagerMetricsPort = register(portKind(), spec{
		name: "taskmanager.metrics.port", scope: ScopeCluster, fallback: "0",
		description: "The port of a TaskManager's metrics and health checks. 0 picks a free one, which `/v1/taskmanagers` shows.",
	})
	TaskSlots = register(intKind(0, 65536), spec{
		name: "taskmanager.numberOfTaskSlots", scope: ScopeCluster, fallback: "0",
		description: "How many jobs a TaskManager takes at once. 0 means 16 for each core.",
	})
	ManagedMemory = register(sizeKind(), spec{
		name: "taskmanager.memory.managed.size", scope: ScopeCluster, fallback: "0",
		description: "The memory that a TaskManager's jobs share. 0 means half of the memory available.",
	})
)

func portKind() kind[int] { return intKind(0, 65535) }
