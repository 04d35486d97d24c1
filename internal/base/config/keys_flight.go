package config

import "time"

// Keys of Arrow Flight SQL.
var (
	FlightSQLEnabled = register(boolKind(), spec{
		name: "flight-sql.enabled", scope: ScopeCluster, fallback: "true",
		description: "Whether the JobManager serves Arrow Flight SQL.",
	})
	FlightSQLPort = register(portKind(), spec{
		name: "flight-sql.port", scope: ScopeCluster, fallback: "32010",
		description: "The JobManager's Flight SQL port, on rest.bind-address. 0 picks a free one, and so does the default if it is taken.",
	})
	FlightSQLIdleTimeout = register(durationKind(time.Millisecond), spec{
		name: "flight-sql.idle-timeout", scope: ScopeCluster, fallback: "8h",
		description: "How long a Flight SQL session or prepared statement is kept after its last use.",
	})
)
