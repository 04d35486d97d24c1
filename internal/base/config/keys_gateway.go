package config

import "time"

// Keys of the SQL Gateway's routes.
var (
	GatewayIdleTimeout = register(durationKind(time.Millisecond), spec{
		name: "sql-gateway.session.idle-timeout", scope: ScopeCluster, fallback: "10min",
		description: "A [gateway](flink.md) session that gets no request for this long is closed.",
	})
	GatewayMaxSessions = register(intKind(0, 1<<20), spec{
		name: "sql-gateway.session.max-num", scope: ScopeCluster, fallback: "1000",
		description: "How many gateway sessions may be open. Further ones are refused.",
	})
	GatewayMaxOperations = register(intKind(1, 1<<20), spec{
		name: "sql-gateway.session.max-operations", scope: ScopeCluster, fallback: "100",
		description: "How many operations one gateway session keeps. The oldest that has nothing left to tell makes room, or else the statement is refused.",
	})
)
