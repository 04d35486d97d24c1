package jobgraph

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

// Version is the job graph format that this build writes. It reads every version up to it.
const Version = 1

// Type converts from the graph's form.
func Type(t *pb.Type) types.Type {
	kind := types.Kind(t.GetKind())
	if len(t.GetFields()) > 0 {
		return types.Nested(kind, Fields(t.GetFields())...)
	}
	return types.Type{Kind: kind, Precision: t.GetPrecision(), Scale: int16(t.GetScale()), Padded: t.GetPadded()}
}

// Types converts each type from the graph's form.
func Types(list []*pb.Type) []types.Type { return xslices.Map(list, Type) }

// Fields converts from the graph's form.
func Fields(fields []*pb.Field) []types.Field { return xslices.Map(fields, Field) }

// Field converts from the graph's form.
func Field(f *pb.Field) types.Field { return types.Field{Name: f.GetName(), Type: Type(f.GetType())} }

// TypeProto converts to the graph's form.
func TypeProto(t types.Type) *pb.Type {
	return &pb.Type{Kind: pb.Type_Kind(t.Kind), Precision: t.Precision, Scale: int32(t.Scale), Padded: t.Padded, Fields: FieldsProto(t.Fields())}
}

// FieldsProto converts to the graph's form.
func FieldsProto(fields []types.Field) []*pb.Field {
	if len(fields) == 0 {
		return nil
	}
	return xslices.Map(fields, func(f types.Field) *pb.Field { return &pb.Field{Name: f.Name, Type: TypeProto(f.Type)} })
}

// Column returns a reference to an input column.
func Column(index int, t types.Type) *pb.Expr {
	return &pb.Expr{Type: TypeProto(t), Node: &pb.Expr_Column{Column: uint32(index)}}
}

// Call returns a call whose result has type t.
func Call(function string, t types.Type, args ...*pb.Expr) *pb.Expr {
	return &pb.Expr{Type: TypeProto(t), Node: &pb.Expr_Call{Call: &pb.Call{Function: function, Args: args}}}
}

// Literal returns a constant of type t.
func Literal(v types.Value, t types.Type) *pb.Expr {
	literal := &pb.Literal{Null: v.Null, Int: v.Int, Float: v.Float}
	if t.CanBeWide() {
		literal.Int, literal.High = int64(v.Decimal.Lo), v.Decimal.Hi
	}
	if v.Text != "" {
		literal.Bytes = []byte(v.Text)
	}
	return &pb.Expr{Type: TypeProto(t), Node: &pb.Expr_Literal{Literal: literal}}
}

// LiteralValue returns the value of e, if e is a literal.
func LiteralValue(e *pb.Expr) (types.Value, bool) {
	literal, kind := e.GetLiteral(), types.Kind(e.GetType().GetKind())
	switch {
	case literal == nil:
		return types.Value{}, false
	case literal.GetNull():
		return types.Value{Null: true}, true
	case types.Type{Kind: kind, Precision: e.GetType().GetPrecision()}.CanBeWide():
		return types.Value{Decimal: decimal.Int128{Lo: uint64(literal.GetInt()), Hi: literal.GetHigh()}}, true
	case kind.IsFloat():
		return types.Value{Float: literal.GetFloat()}, true
	case kind.IsText():
		return types.Value{Text: string(literal.GetBytes())}, true
	default:
		return types.Value{Int: literal.GetInt()}, true
	}
}

// VisitColumns calls visit for each column reference in e.
func VisitColumns(e *pb.Expr, visit func(column int)) {
	if ref, ok := e.GetNode().(*pb.Expr_Column); ok {
		visit(int(ref.Column))
	}
	for _, arg := range e.GetCall().GetArgs() {
		VisitColumns(arg, visit)
	}
}
