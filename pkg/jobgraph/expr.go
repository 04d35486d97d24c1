package jobgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Expr is a value computed for each row. Its type follows from its operands by the rules of SQL. It never changes, and can be shared.
type Expr struct {
	// node makes a new tree each time, since a tree may not share its parts.
	node func(b *builder) syntax.Expr
	name string
}

// Col is a column by its name. A name from [Relation.As] may come before that, and the names of a ROW's fields after it.
func Col(name string, more ...string) Expr {
	path := append([]string{name}, more...)
	return Expr{node: func(b *builder) syntax.Expr { return &syntax.ColumnRef{Pos: b.pos, Name: b.idents(path...)} }}
}

// Lit is a constant: nil, a bool, an integer, a float, a client.Decimal, a string, a []byte or a time.Time, which is
// a TIMESTAMP_LTZ. For another type cast a string, as in Lit("2024-02-29").Cast("DATE").
func Lit(value any) Expr {
	param, err := govalue.ParamOf(value)
	return Expr{node: func(b *builder) syntax.Expr {
		b.check(err)
		b.env.Params = append(b.env.Params, binder.Param{Type: param.Type, Text: param.Text, Null: param.Null})
		return &syntax.Param{Pos: b.pos, Index: len(b.env.Params) - 1}
	}}
}

// Call calls a built-in scalar or aggregate function. COUNT without arguments counts rows.
func Call(function string, args ...Expr) Expr {
	function, args = strings.ToUpper(function), slices.Clone(args)
	return Expr{node: func(b *builder) syntax.Expr {
		return &syntax.Call{Pos: b.pos, Name: function, Args: b.exprs(args), Star: function == "COUNT" && len(args) == 0}
	}}
}

// Distinct makes the call of an aggregate function see each value once.
func (e Expr) Distinct() Expr {
	return Expr{name: e.name, node: func(b *builder) syntax.Expr {
		node := b.expr(e)
		if call, ok := node.(*syntax.Call); ok {
			call.Distinct = true
		} else {
			b.fail("Distinct applies to the call of an aggregate function")
		}
		return node
	}}
}

// As names the column that e becomes in [Relation.Project] or [Relation.Aggregate].
func (e Expr) As(name string) Expr {
	e.name = name
	return e
}

// Cast converts e to a type that is spelled as in SQL, such as "DECIMAL(15,2)".
func (e Expr) Cast(sqlType string) Expr {
	return Expr{node: func(b *builder) syntax.Expr {
		return &syntax.Cast{Pos: b.pos, Operand: b.expr(e), Type: b.typeName(sqlType)}
	}}
}

// Eq is e = other.
func (e Expr) Eq(other Expr) Expr { return e.binary(syntax.OpEq, other) }

// Ne is e <> other.
func (e Expr) Ne(other Expr) Expr { return e.binary(syntax.OpNe, other) }

// Lt is e < other.
func (e Expr) Lt(other Expr) Expr { return e.binary(syntax.OpLt, other) }

// Le is e <= other.
func (e Expr) Le(other Expr) Expr { return e.binary(syntax.OpLe, other) }

// Gt is e > other.
func (e Expr) Gt(other Expr) Expr { return e.binary(syntax.OpGt, other) }

// Ge is e >= other.
func (e Expr) Ge(other Expr) Expr { return e.binary(syntax.OpGe, other) }

// Add is e + other.
func (e Expr) Add(other Expr) Expr { return e.binary(syntax.OpPlus, other) }

// Sub is e - other.
func (e Expr) Sub(other Expr) Expr { return e.binary(syntax.OpMinus, other) }

// Mul is e * other.
func (e Expr) Mul(other Expr) Expr { return e.binary(syntax.OpMultiply, other) }

// Div is e / other.
func (e Expr) Div(other Expr) Expr { return e.binary(syntax.OpDivide, other) }

// And is e AND other.
func (e Expr) And(other Expr) Expr { return e.logical(syntax.OpAnd, other) }

// Or is e OR other.
func (e Expr) Or(other Expr) Expr { return e.logical(syntax.OpOr, other) }

// Not is NOT e.
func (e Expr) Not() Expr {
	return Expr{node: func(b *builder) syntax.Expr { return &syntax.Unary{Pos: b.pos, Op: syntax.OpNot, Operand: b.expr(e)} }}
}

// IsNull is e IS NULL.
func (e Expr) IsNull() Expr {
	return Expr{node: func(b *builder) syntax.Expr { return &syntax.Is{Pos: b.pos, Op: syntax.OpIsNull, Operand: b.expr(e)} }}
}

// Like is e LIKE pattern.
func (e Expr) Like(pattern Expr) Expr {
	return Expr{node: func(b *builder) syntax.Expr {
		return &syntax.Like{Pos: b.pos, Op: syntax.OpLike, Operand: b.expr(e), Pattern: b.expr(pattern)}
	}}
}

// SortKey is an expression and a direction. NULL sorts lowest.
type SortKey struct {
	expr       Expr
	descending bool
}

// Asc sorts by e, lowest first.
func (e Expr) Asc() SortKey { return SortKey{expr: e} }

// Desc sorts by e, highest first.
func (e Expr) Desc() SortKey { return SortKey{expr: e, descending: true} }

func (e Expr) binary(op syntax.Op, other Expr) Expr {
	return Expr{node: func(b *builder) syntax.Expr {
		return &syntax.Binary{Pos: b.pos, Op: op, Left: b.expr(e), Right: b.expr(other)}
	}}
}

func (e Expr) logical(op syntax.Op, other Expr) Expr {
	return Expr{node: func(b *builder) syntax.Expr { return b.logical(op, b.expr(e), b.expr(other)) }}
}

// logical joins terms into one flat list, as the binder expects.
func (b *builder) logical(op syntax.Op, terms ...syntax.Expr) syntax.Expr {
	joined := &syntax.Logical{Pos: b.pos, Op: op}
	for _, term := range terms {
		if inner, ok := term.(*syntax.Logical); ok && inner.Op == op {
			joined.Terms = append(joined.Terms, inner.Terms...)
		} else {
			joined.Terms = append(joined.Terms, term)
		}
	}
	return joined
}

func (b *builder) expr(e Expr) syntax.Expr {
	if e.node == nil {
		b.fail("an Expr is empty; make one with Col, Lit or Call")
	}
	defer b.leave()
	if !b.enter() {
		return nil
	}
	return e.node(b)
}

func (b *builder) exprs(list []Expr) (nodes []syntax.Expr) {
	for _, e := range list {
		nodes = append(nodes, b.expr(e))
	}
	return nodes
}

func (b *builder) idents(names ...string) (idents []syntax.Ident) {
	for _, name := range names {
		if name == "" {
			b.fail("a name is empty")
		}
		idents = append(idents, syntax.Ident{Pos: b.pos, Text: name, Quoted: true})
	}
	return idents
}

func (b *builder) typeName(text string) *syntax.TypeName {
	name, err := syntax.ParseType(text)
	if err != nil {
		b.check(fmt.Errorf("type %q: %w", text, err))
		return nil
	}
	b.place(name)
	return name
}

// place moves a type from its own text to the current step.
func (b *builder) place(name *syntax.TypeName) {
	name.Pos = b.pos
	for _, element := range name.Elems {
		b.place(element)
	}
	for i, field := range name.Fields {
		name.Fields[i].Name.Pos = b.pos
		b.place(field.Type)
	}
}
