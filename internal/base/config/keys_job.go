package config

// The values of JoinStrategy and AggregateStrategy.
const (
	StrategyHash = "hash"
	StrategySort = "sort"
)

// Keys that can differ from job to job.
var (
	Parallelism = register(intKind(0, 1024), spec{
		name: "parallelism.default", scope: ScopeJob, fallback: "0",
		description: "The number of tasks in each stage, spread evenly over the TaskManagers. 0 lets the planner choose by data size.",
	})
	BatchSize = register(intKind(1, 65536), spec{
		name: "execution.batch-size", scope: ScopeJob, fallback: "2048",
		description: "The number of rows that operators process at a time.",
	})
	SpillThreshold = register(sizeKind(), spec{
		name: "debug.spill.threshold", scope: ScopeJob, fallback: "0",
		description: "For tests: a sort, join, aggregate or window that holds more than this spills, however much memory is free. 0 turns this off.",
	})
	SorterCodeGeneration = register(boolKind(), spec{
		name: "execution.sorter.code-generation.enabled", scope: ScopeJob, fallback: "true",
		description: "Sort with the kernel generated for the key's layout. `false` selects the generic NormalizedKeySorter.",
	})
	JoinStrategy = register(enumKind(StrategyHash, StrategySort), spec{
		name: "execution.join.strategy", scope: ScopeJob, fallback: StrategyHash,
		description: "How a join with equalities finds its matches: in a hash table, or by sorting and merging both sides.",
	})
	JoinFilters = register(boolKind(), spec{
		name: "execution.join.runtime-filters.enabled", scope: ScopeJob, fallback: "true",
		description: "Pass the keys of a hash join's build side to the scans of its probe side, which then skip what cannot match.",
	})
	AggregateStrategy = register(enumKind(StrategyHash, StrategySort), spec{
		name: "execution.aggregate.strategy", scope: ScopeJob, fallback: StrategyHash,
		description: "How an aggregation finds its groups: in a hash table, or by sorting, with a combiner before the exchange.",
	})
)
