package config

import "time"

// The values of PlanStoreType and ResultStoreType.
const (
	StoreAuto       = "auto"
	StoreStandalone = "standalone"
	StoreEmbedded   = "embedded"
	StoreFile       = "file"
	StoreEtcd       = "etcd"
)

// Keys of the stores that remember jobs.
var (
	PlanStoreType = register(enumKind(StoreAuto, StoreStandalone, StoreFile, StoreEtcd), spec{
		name: "execution-plan-store.type", scope: ScopeCluster, fallback: StoreAuto, olap: StoreStandalone,
		description: "Where a job's plan is kept until it ends. `auto` is `etcd` under high availability, and otherwise `standalone`, in memory.",
	})
	ResultStoreType = register(enumKind(StoreAuto, StoreEmbedded, StoreFile, StoreEtcd), spec{
		name: "job-result-store.type", scope: ScopeCluster, fallback: StoreAuto, olap: StoreEmbedded,
		description: "Where the outcomes of jobs are kept. `auto` is `etcd` under high availability, and otherwise `embedded`, in memory.",
	})
	ResultStorePath = register(stringKind(), spec{
		name: "job-result-store.storage-path", scope: ScopeCluster,
		description: "The directory or S3 prefix of the `file` result store. Empty means one in `high-availability.storageDir`, or else in `cluster.data-dir`.",
	})
	ResultStoreCapacity = register(intKind(1, 1<<20), spec{
		name: "job-result-store.max-results", scope: ScopeCluster, fallback: "10000",
		description: "How many outcomes of queries are kept, and as many again of writes. The oldest go first.",
	})
	ResultStoreTTL = register(durationKind(time.Millisecond), spec{
		name: "job-result-store.ttl", scope: ScopeCluster, fallback: "7d",
		description: "How long the outcome of a job is kept, and so how long its id cannot run again.",
	})
	StoreRecoverableOnly = register(boolKind(), spec{
		name: "job-stores.recoverable-only", scope: ScopeCluster, fallback: "false",
		description: "Use the plan store and the result store only for recoverable jobs, and keep the others in memory.",
	})
	ClusterID = register(clusterIDKind(), spec{
		name: "high-availability.cluster-id", scope: ScopeCluster, fallback: "default",
		description: "Keeps apart clusters that share an etcd, a storage directory or a checkpoint directory, with or without high availability.",
	})
)

func clusterIDKind() kind[string] {
	return kind[string]{expected: "1 to 64 letters, digits, - and _", parse: func(text string) (string, bool) {
		for _, c := range text {
			if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_' {
				return "", false
			}
		}
		return text, text != "" && len(text) <= 64
	}}
}
