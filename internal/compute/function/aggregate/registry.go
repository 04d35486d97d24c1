// Package aggregate is the registry of aggregate functions: each one's signature, accumulator and manual entry.
package aggregate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Accumulator holds one function's state for each of a run of groups, numbered from 0.
//
// The vectors given to it have no selection, and groups[i] is the group of their row i. The caller has left out
// the rows whose first argument, or first state column, is NULL.
type Accumulator interface {
	// Resize adds empty groups up to n. Resize(0) forgets all groups and frees their memory.
	Resize(n int)
	// Update adds rows of arguments.
	Update(groups []int32, args []*vector.Vector) error
	// Merge adds rows of state columns, as States wrote them.
	Merge(groups []int32, states []*vector.Vector) error
	// States writes the state columns of the groups. They are valid until the accumulator changes.
	States(groups []int32, out []*vector.Vector)
	// Results writes the result of the groups. It is valid until the accumulator changes.
	Results(groups []int32, out *vector.Vector) error
	// Footprint returns the bytes held.
	Footprint() int64
}

// Signature is a function resolved for its arguments' types.
type Signature struct {
	Name string
	// Params are the types to which the arguments must be cast. Resolving with them gives the same signature.
	Params []types.Type
	Result types.Type
	// State holds the types of the columns that pass from a partial aggregation to the final one.
	State []types.Type
	// Ordered says that the result depends on the order of the rows.
	Ordered bool
	// Percentile marks a function of numbers and their fraction, which is a half if it is left out.
	Percentile bool
	// New returns an accumulator with no groups.
	New func() Accumulator
}

// Entry is a function's page in the manual.
type Entry struct {
	Name, Syntax, Summary string
	// Example is a call over a column x that holds 1, 2, 2, 7 and NULL, and Result its answer as a STRING.
	Example, Result string
}

type definition struct {
	Entry
	// resolve returns nil if the function does not take such arguments.
	resolve func(args []types.Type) *Signature
}

var registry = map[string]*definition{}

func register(entry Entry, resolve func(args []types.Type) *Signature) {
	registry[entry.Name] = &definition{Entry: entry, resolve: resolve}
}

// Has reports whether name, in upper case, is an aggregate function.
func Has(name string) bool { return registry[name] != nil }

// Names returns the functions' names in order.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// Manual returns the functions' manual entries in order.
func Manual() []Entry { return manual(registry) }

func manual(definitions map[string]*definition) []Entry {
	return xslices.Map(slices.Sorted(maps.Keys(definitions)), func(name string) Entry { return definitions[name].Entry })
}

// Resolve finds the function with that name, in upper case, for the arguments. COUNT(*) is COUNT with none.
func Resolve(name string, args []types.Type) (*Signature, error) {
	switch {
	case name == "AVG" && isOneDecimal(args):
		name = fineAverage
	case name == "SUM" && len(args) == 1 && args[0].Kind == types.Float:
		args = []types.Type{double} // a total soon has more digits than a FLOAT
	}
	return Stated(name, args)
}

// Stated is Resolve for the name that a job graph states, which is that of a Signature.
func Stated(name string, args []types.Type) (*Signature, error) {
	if name == fineAverage && isOneDecimal(args) {
		return resolveFineAverage(args[0]), nil
	}
	def, ok := registry[name]
	if !ok {
		if nearest, ok := suggest.Nearest(name, Names()); ok {
			return nil, fmt.Errorf("no aggregate function %q; did you mean %q?", name, nearest)
		}
		return nil, fmt.Errorf("no aggregate function %q", name)
	}
	return def.signature(args)
}

func (def *definition) signature(args []types.Type) (*Signature, error) {
	signature := def.resolve(args)
	if signature == nil {
		names := xslices.Map(args, types.Type.String)
		return nil, fmt.Errorf("%s does not take (%s); write %s", def.Name, strings.Join(names, ", "), def.Syntax)
	}
	signature.Name = def.Name
	if signature.Params == nil {
		signature.Params = args
	}
	return signature, nil
}
