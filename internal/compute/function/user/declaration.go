// Package user joins the user functions that a job graph declares to the engine: it checks calls against the
// declarations, and makes kernels, accumulators and cursors of the functions in the job's bundles.
package user

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// MaxFunctions bounds the functions, and separately the bundles, of one job.
const MaxFunctions = 1024

// Declare returns the job graph's form of a function in a bundle's manifest.
func Declare(name, bundleName string, f *bundle.Function) *pb.UserFunction {
	d := &pb.UserFunction{Name: name, Bundle: bundleName, Export: f.Name, Volatile: f.NonDeterministic}
	switch f.Kind {
	case bundle.Aggregate:
		d.Kind = pb.UserFunction_AGGREGATE
	case bundle.Table:
		d.Kind = pb.UserFunction_TABLE
	}
	if f.Kind != bundle.Table {
		d.Result = jobgraph.TypeProto(f.Result.Type)
	}
	for _, p := range f.Parameters {
		d.Parameters, d.Nullable = append(d.Parameters, jobgraph.TypeProto(p.Type.Type)), append(d.Nullable, p.Nullable)
	}
	for _, c := range f.Columns {
		d.Columns = append(d.Columns, &pb.Field{Name: c.Name, Type: jobgraph.TypeProto(c.Type.Type)})
	}
	return d
}

// Describe spells out all of a signature, so two are the same if their descriptions are.
func Describe(d *pb.UserFunction) string {
	params := make([]string, len(d.GetParameters()))
	for i, t := range d.GetParameters() {
		if params[i] = jobgraph.Type(t).String(); isNullable(d, i) {
			params[i] = "nullable " + params[i]
		}
	}
	result := jobgraph.Type(d.GetResult()).String()
	if d.GetKind() == pb.UserFunction_TABLE {
		columns := xslices.Map(d.GetColumns(), func(c *pb.Field) string { return c.GetName() + " " + jobgraph.Type(c.GetType()).String() })
		result = "(" + strings.Join(columns, ", ") + ")"
	}
	kind := KindName(d.GetKind())
	if d.GetVolatile() {
		kind = "non-deterministic " + kind
	}
	return fmt.Sprintf("%s %s(%s) -> %s", kind, d.GetExport(), strings.Join(params, ", "), result)
}

// KindName returns "scalar function", "aggregate function" or "table function".
func KindName(kind pb.UserFunction_Kind) string { return strings.ToLower(kind.String()) + " function" }

func isNullable(d *pb.UserFunction, param int) bool {
	return param < len(d.GetNullable()) && d.GetNullable()[param]
}

// IsBuiltIn reports whether the job graph has a function of its own with a name, which is in upper case.
func IsBuiltIn(name string) bool {
	return function.Has(name) || aggregate.Has(name) || aggregate.HasWindow(name)
}

// Check checks the bundles and declarations of an untrusted graph.
func Check(g *pb.JobGraph) error {
	bundles, functions := g.GetBundles(), g.GetFunctions()
	if len(bundles) > MaxFunctions || len(functions) > MaxFunctions {
		return fmt.Errorf("it has more than %d bundles or user functions", MaxFunctions)
	}
	for i, b := range bundles {
		if b.GetName() == "" || find(bundles[:i], b.GetName()) != nil {
			return fmt.Errorf("bundle %d needs a name that no other has", i)
		}
		if size := len(b.GetHash()); size != 0 && size != len(bundle.Hash{}) {
			return fmt.Errorf("bundle %d has a hash of %d bytes, not %d", i, size, len(bundle.Hash{}))
		}
	}
	for i, d := range functions {
		if err := checkDeclaration(d, functions[:i], bundles); err != nil {
			return fmt.Errorf("user function %d (%.200q): %w", i, d.GetName(), err)
		}
	}
	return nil
}

func checkDeclaration(d *pb.UserFunction, earlier []*pb.UserFunction, bundles []*pb.BundleRef) error {
	_, known := pb.UserFunction_Kind_name[int32(d.GetKind())]
	isTable := d.GetKind() == pb.UserFunction_TABLE
	switch name := d.GetName(); {
	case name == "" || IsBuiltIn(strings.ToUpper(name)) || find(earlier, name) != nil:
		return errors.New("it needs a name that no other function has, built-in ones included")
	case find(bundles, d.GetBundle()) == nil:
		return fmt.Errorf("its bundle %.200q is not among the graph's", d.GetBundle())
	case d.GetExport() == "":
		return errors.New("it lacks its name in the bundle")
	case !known:
		return fmt.Errorf("unknown kind of function %d", d.GetKind())
	case isTable != (len(d.GetColumns()) > 0) || isTable != (d.GetResult() == nil):
		return errors.New("a table function has columns, and any other a result")
	case len(d.GetParameters()) > bundle.MaxColumns || len(d.GetColumns()) > bundle.MaxColumns:
		return fmt.Errorf("it has more than %d parameters or columns", bundle.MaxColumns)
	case len(d.GetNullable()) != 0 && len(d.GetNullable()) != len(d.GetParameters()):
		return errors.New(`"nullable" must be empty, or have an element for each parameter`)
	}
	all := slices.Clone(d.GetParameters())
	if !isTable {
		all = append(all, d.GetResult())
	}
	for _, c := range d.GetColumns() {
		all = append(all, c.GetType())
	}
	for _, t := range all {
		if err := jobgraph.CheckType(t); err != nil {
			return err
		}
	}
	return nil
}

// CheckArguments checks that values of the given types can be passed to a function as they are.
func CheckArguments(d *pb.UserFunction, args []types.Type) error {
	return checkArguments(d, args, jobgraph.Types(d.GetParameters()))
}

func checkArguments(d *pb.UserFunction, args, params []types.Type) error {
	if slices.EqualFunc(args, params, Fits) {
		return nil
	}
	return fmt.Errorf("%s takes (%s), not (%s)", d.GetName(), TypeList(params), TypeList(args))
}

// Fits reports whether every value of one type is a value of a parameter's type.
func Fits(arg, param types.Type) bool {
	return arg.SameValues(param) && (param.Kind != types.Decimal || arg.Precision <= param.Precision)
}

// TypeList spells types with commas between them.
func TypeList(list []types.Type) string {
	return strings.Join(xslices.Map(list, types.Type.String), ", ")
}

// find returns the function or bundle with a name, or nil.
func find[T interface{ GetName() string }](list []T, name string) (none T) {
	for _, item := range list {
		if item.GetName() == name {
			return item
		}
	}
	return none
}
