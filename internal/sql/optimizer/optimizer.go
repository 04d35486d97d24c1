// Package optimizer rewrites a logical plan into a cheaper one with the same result.
// Each rule is one file, and no rule relies on another for correctness.
package optimizer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/sql/plan"
)

type rule struct {
	name  string
	apply func(*plan.Plan)
}

// rules run in this order.
var rules = []rule{
	{"constant-folding", foldConstants},
	{"or-factoring", factorDisjunctions},
	{"filter-pushdown", pushFilters},
	{"filter-order", orderFilters},
	{"limit-pushdown", pushLimits},
	{"top-n", limitSorts},
	{"column-pruning", pruneColumns},
	{"join-order", orderJoins},
	{"build-side", chooseBuildSides},
}

// RuleNames returns the names that config.DisabledRules takes besides "all".
func RuleNames() []string {
	var names []string
	for _, r := range rules {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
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
		return nil
	}
	for _, r := range rules {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !slices.Contains(disabled, r.name) {
			r.apply(p)
		}
	}
	return nil
}
