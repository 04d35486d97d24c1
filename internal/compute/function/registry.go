// Package function is the registry of scalar functions and operators, and the rules by which types mix.
// Each function's signature, kernel and manual entry stand side by side, one family to a file.
//
// The planner calls Resolve and casts the arguments as it says. A TaskManager, which sees only the job graph,
// calls Verify on the types stated there and then NewKernel.
package function

//go:generate go run ./gendoc ../../../docs/functions.md

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
)

// Arg is what is known of an argument before any data is read.
type Arg struct {
	Type types.Type
	// Const is the value of a literal, and nil for anything else.
	Const *types.Value
}

// known reports whether the argument is a literal other than NULL.
func (a Arg) known() bool { return a.Const != nil && !a.Const.Null }

// Traits say what an optimiser may do with a call.
type Traits struct {
	// Volatile functions may answer differently for the same arguments.
	Volatile bool
	// Strict functions give NULL when any argument is NULL.
	Strict bool
	// MayFail functions raise an error for some values.
	MayFail bool
}

// Signature is a function as it applies to some arguments.
type Signature struct {
	// Name is the name to write into the job graph.
	Name string
	// Params holds the type to cast each argument to, unless it has the same values already.
	Params []types.Type
	Result types.Type
	Traits
}

// Manual is a function's entry in the manual.
type Manual struct {
	Syntax  string
	Summary string
	// Example is a SQL expression, and Result its value as CAST to STRING spells it.
	Example, Result string
}

// Call is one use of a function, with the types that the job graph states.
type Call struct {
	Name   string
	Args   []Arg
	Result types.Type
	// Zone is the job's time zone, and Start the time at which it began.
	Zone  *time.Location
	Start time.Time
}

// resolver gives a function's parameter and result types, or errMismatch. Given arguments of the
// parameter types, whether or not they have since become literals, it must give those types again.
type resolver func(args []Arg) (params []types.Type, result types.Type, err error)

// errMismatch makes Resolve list what the function accepts.
var errMismatch = errors.New("wrong arguments")

type definition struct {
	name    string
	aliases []string
	// becomes, if set, is the function that takes the same arguments and stands for this one in a job graph.
	becomes string
	// variant, if set, is becomes for a function that gives way to another only for some types. It returns "" for the rest.
	variant func(params []types.Type, result types.Type) string
	traits  Traits
	resolve resolver
	// check, if set, refuses a bad literal such as a pattern while the query is planned. The kernel must refuse it too.
	check func(args []Arg) error
	// accepts, if set, admits stated types that the kernel honours although resolve would choose others.
	accepts func(args []Arg, result types.Type) bool
	// kernel is nil for the forms that decide which arguments to evaluate. Package expr runs those.
	kernel func(c *Call) Kernel
	manual Manual
}

var (
	strict   = Traits{Strict: true}
	fallible = Traits{Strict: true, MayFail: true}
)

type family struct {
	title       string
	definitions []definition
}

var families = sync.OnceValue(func() []family {
	return []family{
		{"Comparison", comparisonFunctions()},
		{"Logic", logicFunctions()},
		{"Conditions", slices.Concat(conditionalFunctions(), choiceFunctions())},
		{"Casts", castFunctions()},
		{"Arithmetic", arithmeticFunctions()},
		{"Mathematics", slices.Concat(mathFunctions(), wholeFunctions(), floatFunctions(), randomFunctions())},
		{"Strings", slices.Concat(stringFunctions(), stringBuildFunctions(), stringSearchFunctions())},
		{"Patterns", slices.Concat(likeFunctions(), regexpFunctions())},
		{"Encodings and digests", slices.Concat(encodingFunctions(), urlFunctions(), digestFunctions())},
		{"Dates and times", slices.Concat(clockFunctions(), extractFunctions(), calendarFunctions(), timeTextFunctions())},
		{"Arrays, maps and rows", slices.Concat(constructorFunctions(), accessFunctions(), listFunctions())},
		{"JSON", jsonFunctions()},
	}
})

// plannerFunctions are those that only the planner calls.
func plannerFunctions() []definition {
	return slices.Concat(packFunctions(), openCastFunctions(), []definition{operator('*').checked(), operator('/').checked()})
}

var registry = sync.OnceValue(func() map[string]*definition {
	byName := map[string]*definition{}
	for _, f := range append(slices.Clip(families()), family{definitions: plannerFunctions()}) {
		for i := range f.definitions {
			d := &f.definitions[i]
			byName[d.name] = d
			for _, alias := range d.aliases {
				byName[alias] = d
			}
		}
	}
	return byName
})

// Chapter is a family of functions in the manual.
type Chapter struct {
	Title   string
	Entries []Entry
}

// Entry is a function in a Chapter.
type Entry struct {
	Manual
	Aliases []string
}

// Chapters returns the manual.
func Chapters() []Chapter {
	return xslices.Map(families(), func(f family) Chapter {
		entries := xslices.Map(f.definitions, func(d definition) Entry { return Entry{Manual: d.manual, Aliases: d.aliases} })
		return Chapter{Title: f.title, Entries: entries}
	})
}

// Has reports whether a function has this name, which is in capitals.
func Has(name string) bool { return registry()[name] != nil }

// Names returns the name of every function and operator in the manual, in order.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(registry())), func(name string) bool { return registry()[name].manual == Manual{} })
}

// Describe returns a function's traits. Of an unknown one it assumes the worst.
func Describe(name string) Traits {
	if d := registry()[name]; d != nil {
		return d.traits
	}
	return Traits{Volatile: true, MayFail: true}
}

func lookup(name string) (*definition, error) {
	if d := registry()[name]; d != nil {
		return d, nil
	}
	if nearest, ok := suggest.Nearest(name, Names()); ok {
		return nil, fmt.Errorf("no function %.100q; did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("no function %.100q", name)
}

// Resolve chooses how a function applies to its arguments.
func Resolve(name string, args []Arg) (Signature, error) {
	sig, err := resolveTypes(name, args)
	if err == nil && registry()[name].check != nil {
		err = registry()[name].check(args)
	}
	return sig, err
}

func resolveTypes(name string, args []Arg) (Signature, error) {
	d, err := lookup(name)
	if err != nil {
		return Signature{}, err
	}
	params, result, err := d.resolve(args)
	if errors.Is(err, errMismatch) {
		err = fmt.Errorf("cannot apply %s to (%s); it takes %s", name, listTypes(args), d.manual.Syntax)
	}
	if err != nil {
		return Signature{}, err
	}
	becomes := d.becomes
	if d.variant != nil {
		becomes = d.variant(params, result)
	}
	return Signature{Name: cmp.Or(becomes, d.name), Params: params, Result: result, Traits: d.traits}, nil
}

// listTypes names the types of the arguments, and of a long list only those that differ.
func listTypes(args []Arg) string {
	const most = 8
	var names []string
	for _, arg := range args {
		if len(names) == most {
			names = append(names, "...")
			break
		}
		if name := arg.Type.String(); len(args) <= most || !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Verify checks the types that a job graph states for a call, and returns the function's canonical name.
func Verify(name string, args []Arg, result types.Type) (string, error) {
	if d := registry()[name]; d != nil && d.accepts != nil && d.accepts(args, result) {
		return d.name, nil
	}
	if (name == "CAST" || name == "TRY_CAST") && len(args) == 1 {
		return "", fmt.Errorf("cannot cast %s to %s", args[0].Type, result)
	}
	sig, err := resolveTypes(name, args)
	if err != nil {
		return "", err
	}
	for i, param := range sig.Params {
		if !args[i].Type.SameValues(param) {
			return "", fmt.Errorf("argument %d of %s is %s and must be cast to %s", i+1, name, args[i].Type, param)
		}
	}
	if !result.SameValues(sig.Result) {
		return "", fmt.Errorf("%s of (%s) gives %s, not %s", name, listTypes(args), sig.Result, result)
	}
	return sig.Name, nil
}
