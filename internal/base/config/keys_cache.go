package config

// Keys that size the caches.
var (
	PlanCacheEntries = register(intKind(0, 1<<20), spec{
		name: "cache.plans.max-entries", scope: ScopeCluster, fallback: "1024",
		description: "How many plans of repeated queries the JobManager keeps. 0 turns the cache off.",
	})
	PlanCacheSize = register(sizeKind(), spec{
		name: "cache.plans.max-size", scope: ScopeCluster, fallback: "32mb",
		description: "The memory that kept plans may take.",
	})
	ListingCacheSize = register(sizeKind(), spec{
		name: "cache.listings.max-size", scope: ScopeCluster, fallback: "16mb",
		description: "The memory that a process may spend on the names in directories. 0 turns the cache off.",
	})
	FooterCacheSize = register(sizeKind(), spec{
		name: "cache.footers.max-size", scope: ScopeCluster, fallback: "64mb",
		description: "The memory that a process may spend on Parquet footers and samples of CSV files. 0 turns the cache off.",
	})
)
