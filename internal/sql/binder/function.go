package binder

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Function is a user function in its place. Database is catalog.System for a system function.
type Function struct {
	Database, Name string
	Temporary      bool
	*catalog.Function
}

// FunctionKey returns the name under which the catalog keeps a function, however it is written.
// The parser has put the name of a call in upper case, which not every letter comes back from.
func FunctionKey(written string) string { return strings.ToLower(strings.ToUpper(written)) }

// IsBuiltIn reports whether a name, in upper case, means a built-in function.
func IsBuiltIn(name string) bool {
	return user.IsBuiltIn(name) || name == countIf || name == "GROUPING" || name == "GROUPING_ID"
}

// BuiltInNames lists those names, and the operators. Some appear twice.
func BuiltInNames() []string {
	return slices.Concat(function.Names(), aggregate.Names(), aggregate.WindowNames(), []string{countIf, "GROUPING", "GROUPING_ID"})
}

// FunctionIn returns what a key means in a database. Its Function is nil if that is nothing.
func (env *Environment) FunctionIn(database, key string) Function {
	if f := env.Temporary.Functions(database).Get(key); f != nil {
		return Function{Database: database, Name: key, Temporary: true, Function: f}
	}
	return Function{Database: database, Name: key, Function: env.Catalog.Functions(database).Get(key)}
}

// FunctionNames returns the names of the user functions in some databases, sorted.
func (env *Environment) FunctionNames(databases ...string) []string {
	var all []catalog.Map[catalog.Function]
	for _, database := range databases {
		all = append(all, env.Temporary.Functions(database), env.Catalog.Functions(database))
	}
	return catalog.Names(all...)
}

// findFunction returns the user function that a call means. A system function hides the current database's.
func (env *Environment) findFunction(call *syntax.Call) (Function, error) {
	key := FunctionKey(call.Name)
	if call.Qualifier != nil {
		database, _, err := env.FindDatabase(call.Qualifier)
		if err != nil {
			return Function{}, err
		}
		if f := env.FunctionIn(database, key); f.Function != nil {
			return f, nil
		}
		return Function{}, errorAt(call, "no function %s.%s%s", call.Qualifier, call.Name, didYouMean(key, env.FunctionNames(database)))
	}
	for _, database := range [...]string{catalog.System, env.CurrentDatabase()} {
		if f := env.FunctionIn(database, key); f.Function != nil {
			return f, nil
		}
	}
	names := append(BuiltInNames(), env.FunctionNames(catalog.System, env.CurrentDatabase())...)
	return Function{}, errorAt(call, "no function %s%s", call.Name, didYouMean(call.Name, names))
}

func (env *Environment) findBundle(name string) (bundle.Reference, error) {
	if env.Bundles == nil {
		return bundle.Reference{}, fmt.Errorf("no bundle %.200q", name)
	}
	return env.Bundles.Find(name, env.Config)
}

func findExport(in bundle.Reference, export string) (*bundle.Function, error) {
	if f, _ := in.Manifest.Find(export); f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("bundle %q has no function %.200q%s", in.Name, export, didYouMean(export, in.Manifest.Names()))
}

// DefineFunction checks that the bundle of a statement has its function, and returns that.
func DefineFunction(s *syntax.CreateFunction, env *Environment) (*catalog.Function, error) {
	found, err := env.findBundle(s.Bundle)
	if err != nil {
		return nil, errorAt(s.BundlePos, "%v", err)
	}
	if _, err := findExport(found, s.Export); err != nil {
		return nil, errorAt(s.ExportPos, "%v", err)
	}
	return &catalog.Function{Bundle: strings.Clone(s.Bundle), Export: strings.Clone(s.Export)}, nil
}

// declarations is what a statement, with its views, has taken from bundles. Each is looked up once,
// so that all calls see the same version of it.
type declarations struct {
	bundles   map[string]bundle.Reference
	functions map[Function]*pb.UserFunction
}

// userFunction returns the declaration of the function that a call means, which it adds to the plan.
// It returns nil for a built-in function.
func (b *binder) userFunction(call *syntax.Call) (*pb.UserFunction, error) {
	if call.Qualifier == nil && IsBuiltIn(call.Name) {
		return nil, nil
	}
	f, err := b.env.findFunction(call)
	if err == nil && b.env.onCall != nil {
		err = b.env.onCall(call, f)
	}
	if err != nil {
		return nil, err
	}
	if known := b.env.declared.functions[f]; known != nil {
		return known, nil
	}
	d, err := b.declare(f)
	if err != nil {
		return nil, errorAt(call, "function %s: %v", f.Name, err)
	}
	return d, nil
}

func (b *binder) declare(f Function) (*pb.UserFunction, error) {
	declared := b.env.declared
	if len(declared.functions) == user.MaxFunctions {
		return nil, fmt.Errorf("a statement can call at most %d user functions", user.MaxFunctions)
	}
	if declared.functions == nil {
		declared.bundles, declared.functions = map[string]bundle.Reference{}, map[Function]*pb.UserFunction{}
	}
	found, ok := declared.bundles[f.Bundle]
	if !ok {
		var err error
		if found, err = b.env.findBundle(f.Bundle); err != nil {
			return nil, err
		}
		declared.bundles[f.Bundle] = found
		b.plan.Bundles = append(b.plan.Bundles, &pb.BundleRef{Name: f.Bundle, Hash: found.Hash[:]})
	}
	signature, err := findExport(found, f.Export)
	if err != nil {
		return nil, err
	}
	// No built-in has a dot in its name. A temporary function and the one that it hides from all but views can meet here.
	name := f.Database + "." + f.Name
	if f.Database == catalog.System {
		name = "system" + name
	}
	for name = strings.ToValidUTF8(name, "?"); b.plan.UserFunction(name) != nil; {
		name += "'"
	}
	d := user.Declare(name, f.Bundle, signature)
	declared.functions[f], b.plan.Functions = d, append(b.plan.Functions, d)
	return d, nil
}

// NoFunction returns the error for a name that no user function of a database has.
func (env *Environment) NoFunction(name syntax.Name, database string) error {
	return errorAt(name, "no user function %q%s", name.String(), didYouMean(name.Last().Text, env.FunctionNames(database)))
}
