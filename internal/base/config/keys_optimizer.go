package config

// DisabledRules switches off rules of the optimizer, which checks the names.
var DisabledRules = register(listKind(), spec{
	name: "optimizer.disabled-rules", scope: ScopeJob,
	description: "The optimizer rules to skip, or `all`. docs/sql.md lists them. Results are the same without them, only slower.",
})
