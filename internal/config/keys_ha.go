package config

// The values of HAType.
const (
	HANone = "none"
	HAEtcd = "etcd"
)

// Keys of high availability.
var (
	HAType = register(enumKind(HANone, HAEtcd), spec{
		name: "high-availability.type", scope: ScopeCluster, fallback: HANone,
		description: "With `etcd`, several JobManagers [elect a leader](high-availability.md), which TaskManagers find there.",
	})
	HAStorageDir = register(stringKind(), spec{
		name: "high-availability.storageDir", scope: ScopeCluster,
		description: "A directory or S3 prefix that every JobManager can reach. It holds the catalog, the bundles and the plans that etcd points to.",
	})
)
