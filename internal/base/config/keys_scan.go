package config

// ScanPruning lets a scan skip data by its statistics.
var ScanPruning = register(boolKind(), spec{
	name: "execution.scan.pruning.enabled", scope: ScopeJob, fallback: "true",
	description: "Skip the Parquet row groups and pages whose statistics rule out the filter. Turn it off for files with wrong statistics.",
})
