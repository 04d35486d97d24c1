package expr

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// MaxDepth is how deeply an expression may nest.
const MaxDepth = 2000

// What a term reads, when that is not one column.
const (
	noColumn    = -1
	manyColumns = -2
)

// term is a checked expression: a literal, a call, or else a column.
type term struct {
	source  *pb.Expr
	typ     types.Type
	literal *types.Value
	name    string
	args    []*term
	// user is set in a call of a user function.
	user *pb.UserFunction
	// column is the one column that the term reads, noColumn or manyColumns.
	column   int
	volatile bool
	hash     uint64
}

func (t *term) isColumn() bool { return t.name == "" && t.literal == nil }

func check(e *pb.Expr, input []types.Type, functions user.Set, depth int) (*term, error) {
	if depth > MaxDepth {
		return nil, locate(e, fmt.Errorf("the expression nests more than %d levels deep", MaxDepth))
	}
	t := &term{source: e, typ: jobgraph.Type(e.GetType()), column: noColumn}
	if err := checkType(e.GetType(), t.typ); err != nil {
		return nil, locate(e, err)
	}
	var err error
	switch node := e.GetNode().(type) {
	case *pb.Expr_Column:
		t.column = int(node.Column)
		if t.column >= len(input) {
			err = fmt.Errorf("the expression reads column %d, but its input has %d columns", t.column, len(input))
		} else if !t.typ.SameValues(input[t.column]) {
			err = fmt.Errorf("column %d is %s, not %s", t.column, input[t.column], t.typ)
		}
	case *pb.Expr_Literal:
		value, _ := jobgraph.LiteralValue(e)
		t.literal, err = &value, checkLiteral(value, t.typ)
	case *pb.Expr_Call:
		t.args = make([]*term, len(node.Call.GetArgs()))
		for i, arg := range node.Call.GetArgs() {
			if t.args[i], err = check(arg, input, functions, depth+1); err != nil {
				return nil, err
			}
		}
		if t.user = functions.Find(node.Call.GetFunction()); t.user != nil {
			t.name, err = t.user.GetName(), user.CheckCall(t.user, t.argTypes(), t.typ)
		} else {
			t.name, err = function.Verify(node.Call.GetFunction(), t.functionArgs(), t.typ)
		}
	default:
		err = errors.New("an expression is neither a column, a literal nor a call")
	}
	return t, locate(e, err)
}

func checkType(stated *pb.Type, t types.Type) error {
	switch {
	case stated == nil:
		return errors.New("an expression has no type")
	case int32(stated.GetKind()) != int32(t.Kind):
		return fmt.Errorf("unknown type number %d", stated.GetKind())
	case stated.GetScale() != int32(t.Scale):
		return fmt.Errorf("no type can have the scale %d", stated.GetScale())
	}
	return t.Validate()
}

func checkLiteral(v types.Value, t types.Type) error {
	var fits bool
	switch kind := t.Kind; {
	case v.Null, kind.IsText(), kind == types.Double:
		return nil
	case kind == types.Null || kind.IsNested():
		return fmt.Errorf("a literal of type %s can only be NULL", t)
	case kind == types.Float:
		fits = float64(float32(v.Float)) == v.Float || math.IsNaN(v.Float)
	default:
		fits = function.InRange(v, t)
	}
	if !fits {
		return fmt.Errorf("a literal is out of range for %s", t)
	}
	return nil
}

func (t *term) functionArgs() []function.Arg {
	return xslices.Map(t.args, func(arg *term) function.Arg { return function.Arg{Type: arg.typ, Const: arg.literal} })
}

func (t *term) argTypes() []types.Type {
	return xslices.Map(t.args, func(arg *term) types.Type { return arg.typ })
}

var seed = maphash.MakeSeed()

// summarize derives what a term reads, whether it is volatile and its hash, from those of its arguments.
func (t *term) summarize() {
	mix := func(x uint64) { t.hash = (t.hash ^ t.hash>>29 ^ x) * 0x9e3779b97f4a7c15 }
	mix(uint64(t.typ.Kind) | uint64(t.typ.Scale)<<8 | uint64(t.typ.Precision)<<16)
	switch v := t.literal; {
	case v != nil:
		mix(uint64(v.Int) ^ math.Float64bits(v.Float) ^ v.Decimal.Lo ^ maphash.String(seed, v.Text))
	case t.isColumn():
		mix(uint64(t.column))
	case t.user != nil:
		mix(maphash.String(seed, t.name))
		t.volatile = t.user.GetVolatile()
	default:
		mix(maphash.String(seed, t.name))
		t.volatile = function.Describe(t.name).Volatile
	}
	for _, arg := range t.args {
		mix(arg.hash)
		t.volatile = t.volatile || arg.volatile
		if t.column == noColumn {
			t.column = arg.column
		} else if arg.column != noColumn && arg.column != t.column {
			t.column = manyColumns
		}
	}
}

// same reports whether two terms always have the same value.
func same(a, b *term) bool {
	if a == b {
		return true
	}
	if a.hash != b.hash || a.volatile || a.name != b.name || a.column != b.column || !a.typ.Equal(b.typ) {
		return false
	}
	if x, y := a.literal, b.literal; x != nil || y != nil {
		return x != nil && y != nil && x.Compare(*y) == 0 && math.Signbit(x.Float) == math.Signbit(y.Float)
	}
	return slices.EqualFunc(a.args, b.args, same)
}

// derive returns a condition that stands in for part of t.
func (t *term) derive(name string, args ...*term) *term {
	derived := &term{source: t.source, typ: types.Of(types.Boolean), name: name, args: args, column: noColumn}
	derived.summarize()
	return derived
}

// keepsBits reports whether the term is a cast that changes nothing but the type.
func (t *term) keepsBits() bool {
	return (t.name == "CAST" || t.name == "TRY_CAST") && function.KeepsBits(t.args[0].typ, t.typ)
}

// bare returns the term without any casts around it that keep its bits.
func (t *term) bare() *term {
	for t.keepsBits() {
		t = t.args[0]
	}
	return t
}
