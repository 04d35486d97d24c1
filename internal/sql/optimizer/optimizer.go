// Package optimizer rewrites a logical plan into a cheaper one with the same result.
// Each rule is one file, and no rule relies on another for correctness.
package optimizer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

type rule struct {
	name string
	// apply is nil for a rule that acts while conditions sink.
	apply func(*plan.Plan)
	// forJoins marks a rule that a plan without joins can skip.
	forJoins bool
}

// The rules that others ask about.
const (
	constantFolding    = "constant-folding"
	orImplication      = "or-implication"
	outerJoinNarrowing = "outer-join-narrowing"
	antiJoinDetection  = "anti-join-detection"
	markJoinSettling   = "mark-join-settling"
	// The rules before this one must not ask for estimates. The conditions have reached the scans by then.
	emptyInputs = "empty-inputs"
)

// rules run in this order.
var rules = []rule{
	{name: constantFolding, apply: foldConstants},
	{name: "or-factoring", apply: factorDisjunctions},
	{name: "sort-removal", apply: removeSorts},
	{name: "single-join-relaxing", apply: relaxSingleJoins, forJoins: true},
	{name: "filter-pushdown", apply: pushFilters},
	{name: orImplication},
	{name: outerJoinNarrowing},
	{name: antiJoinDetection},
	{name: markJoinSettling},
	{name: "shared-filters", apply: filterShared},
	{name: "filter-inference", apply: inferFilters, forJoins: true},
	{name: "in-lists", apply: gatherLists},
	{name: "limit-pushdown", apply: pushLimits},
	{name: "top-n", apply: limitSorts},
	{name: emptyInputs, apply: pruneEmptyInputs},
	{name: "aggregate-reduction", apply: reduceAggregates, forJoins: true},
	{name: "filter-order", apply: orderFilters},
	{name: "column-pruning", apply: pruneColumns},
	{name: "join-order", apply: orderJoins, forJoins: true},
	{name: "duplicate-avoidance", apply: avoidDuplicates, forJoins: true},
	{name: "build-side", apply: chooseBuildSides, forJoins: true},
}

func enabled(p *plan.Plan, name string) bool {
	return !slices.Contains(config.DisabledRules.Get(p.Config), name)
}

// RuleNames returns the names that config.DisabledRules takes besides "all".
func RuleNames() []string {
	return xslices.Map(rules, func(r rule) string { return r.name })
}

// Optimize applies the rules that the plan's configuration leaves enabled.
func Optimize(ctx context.Context, p *plan.Plan) error {
	disabled := config.DisabledRules.Get(p.Config)
	for _, name := range disabled {
		if names := RuleNames(); name != "all" && !slices.Contains(names, name) {
			return fmt.Errorf("configuration key %q: no rule %.200q; expected all, or some of %s", config.DisabledRules.Name(), name, strings.Join(names, ";"))
		}
	}
	if slices.Contains(disabled, "all") {
		return measureScans(ctx, p)
	}
	joins := false
	plan.EachIn(p, func(*plan.Join) { joins = true })
	for _, r := range rules {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.name == emptyInputs {
			if err := measureScans(ctx, p); err != nil {
				return err
			}
		}
		if r.apply != nil && (joins || !r.forJoins) && !slices.Contains(disabled, r.name) {
			r.apply(p)
		}
	}
	return nil
}
