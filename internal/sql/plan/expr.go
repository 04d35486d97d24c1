package plan

import (
	"hash/maphash"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Expr is a column reference, a call or a literal. Make one with Plan.Ref, Call or Literal, and never change it.
type Expr struct {
	Type types.Type
	// Column is set in a column reference.
	Column ColumnID
	// Function is set in a call, and named as in the job graph.
	Function string
	Args     []*Expr
	// Value is that of a literal.
	Value types.Value
	// Pos places the expression in its statement, for error messages.
	Pos syntax.Pos

	// user is set in a call of a user function.
	user *pb.UserFunction
	// hash is the same in equal expressions, so that most others are told apart at once.
	hash    uint64
	size    int32
	effects effects
}

var seed = maphash.MakeSeed()

// Literal returns a constant.
func Literal(v types.Value, t types.Type) *Expr {
	hash := uint64(v.Int) ^ math.Float64bits(v.Float) ^ v.Decimal.Lo ^ maphash.String(seed, v.Text)
	return &Expr{Type: t, Value: v, hash: hash, size: 1}
}

// Null returns the NULL of a type.
func Null(t types.Type) *Expr { return Literal(types.Value{Null: true}, t) }

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr {
	var v types.Value
	if b {
		v.Int = 1
	}
	return Literal(v, types.Of(types.Boolean))
}

// Call returns a call whose arguments already have the types that the function takes.
func Call(function string, result types.Type, pos syntax.Pos, args ...*Expr) *Expr {
	return (&Expr{Type: result, Function: function, Pos: pos}).WithArgs(args)
}

// WithArgs returns a call like e with other arguments of the same types.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	e = &Expr{Type: e.Type, Function: e.Function, Args: args, Pos: e.Pos, user: e.user, hash: maphash.String(seed, e.Function)}
	e.effects = ownEffects(e)
	size := int64(1)
	for _, arg := range args {
		size += int64(arg.size)
		e.effects |= arg.effects
		e.hash = (e.hash ^ e.hash>>29 ^ arg.hash) * 0x9e3779b97f4a7c15
	}
	e.size = int32(min(size, math.MaxInt32))
	return e
}

// Predicate returns a call whose result is a BOOLEAN.
func Predicate(function string, pos syntax.Pos, args ...*Expr) *Expr {
	return Call(function, types.Of(types.Boolean), pos, args...)
}

// At returns e placed at pos.
func (e *Expr) At(pos syntax.Pos) *Expr {
	placed := *e
	placed.Pos = pos
	return &placed
}

// IsColumn reports whether e is a column reference.
func (e *Expr) IsColumn() bool { return e.Column != 0 }

// IsLiteral reports whether e is a literal.
func (e *Expr) IsLiteral() bool { return e.Column == 0 && e.Function == "" }

// IsBool reports whether e is the literal TRUE, or the literal FALSE.
func (e *Expr) IsBool(b bool) bool {
	return e.IsLiteral() && e.Type.Kind == types.Boolean && !e.Value.Null && (e.Value.Int != 0) == b
}

// Size returns the number of nodes in e, counting a shared one each time that it appears.
func (e *Expr) Size() int { return int(e.size) }

// Equal reports whether the expressions are the same but for their positions.
func (e *Expr) Equal(o *Expr) bool {
	return e.hash == o.hash && e.equalParts(o)
}

func (e *Expr) equalParts(o *Expr) bool {
	return e == o || e.Column == o.Column && e.Function == o.Function && e.Type.Equal(o.Type) &&
		e.Value == o.Value && math.Signbit(e.Value.Float) == math.Signbit(o.Value.Float) &&
		slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// Columns returns the columns that e reads.
func (e *Expr) Columns() (s ColumnSet) {
	e.AddColumns(&s)
	return s
}

// AddColumns adds the columns that e reads to s.
func (e *Expr) AddColumns(s *ColumnSet) {
	if e.IsColumn() {
		s.Add(e.Column)
	}
	for _, arg := range e.Args {
		arg.AddColumns(s)
	}
}

// MapArgs returns e with each argument replaced, or e itself if none changes.
func (e *Expr) MapArgs(replace func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		if next := replace(arg); next != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = next
		}
	}
	if args == nil {
		return e
	}
	return e.WithArgs(args)
}

// Rewrite replaces every node of e, arguments first.
func (e *Expr) Rewrite(rewrite func(*Expr) *Expr) *Expr {
	return rewrite(e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(rewrite) }))
}

// Substitute replaces each column for which definition returns an expression.
func (e *Expr) Substitute(definition func(ColumnID) *Expr) *Expr {
	return e.Rewrite(func(e *Expr) *Expr {
		if e.IsColumn() {
			if d := definition(e.Column); d != nil {
				return d
			}
		}
		return e
	})
}

// SubstituteAll is Substitute for each of a list.
func SubstituteAll(list []*Expr, definition func(ColumnID) *Expr) []*Expr {
	return xslices.Map(list, func(e *Expr) *Expr { return e.Substitute(definition) })
}

// Conjuncts appends to list the terms that must all be TRUE for e to be, in order.
func Conjuncts(list []*Expr, e *Expr) []*Expr {
	switch {
	case e.IsBool(true):
		return list
	case e.Function != "AND":
		return append(list, e)
	}
	for _, arg := range e.Args {
		list = Conjuncts(list, arg)
	}
	return list
}

// And returns the conjunction of the terms.
func And(terms []*Expr) *Expr {
	switch len(terms) {
	case 0:
		return Bool(true)
	case 1:
		return terms[0]
	default:
		return Predicate("AND", terms[0].Pos, slices.Clone(terms)...)
	}
}
