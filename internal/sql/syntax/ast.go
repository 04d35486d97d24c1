// Package syntax turns SQL text into a tree. It knows the whole dialect but no catalog, type or function:
// what the engine cannot run is for the binder to refuse.
//
// No tree that Parse returns is deeper than MaxDepth, so later passes may recurse over it freely.
// Every node is used through a pointer, and appears in its tree once.
package syntax

import (
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
)

// The limits of a statement. Lists, chains of AND or OR, and runs of UNION ALL add one level however long they are.
const (
	MaxStatementBytes = 16 << 20
	MaxTokens         = 2_000_000 // bounds the memory of a tree
	MaxDepth          = 1000
)

// Pos is a place in SQL text. Both numbers start at 1, and columns count characters.
type Pos struct{ Line, Column int }

// Position returns p. Nodes implement Node by embedding a Pos.
func (p Pos) Position() Pos { return p }

// Node is any part of a tree. It is placed at its first token, except that an infix or postfix
// operator, a join and a set operation are placed at the operator.
type Node interface{ Position() Pos }

// Error is a mistake at a place in SQL text.
type Error struct {
	Pos     Pos
	Message string
	// Unfinished says that the parser wanted more where the text ended.
	Unfinished bool
	// expected is what the parser wanted in place of the token at Pos, if that is the mistake.
	expected string
}

// Errorf returns an Error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Pos.Line, e.Pos.Column, e.Message)
}

// Ident is one name, in the letter case written and without its quotes. Text is empty only where
// an optional name is absent.
type Ident struct {
	Pos
	Text   string
	Quoted bool
}

// Name is a dotted name such as catalog.database.table. It has at least one part unless it is nil.
type Name []Ident

// Position returns the place of the first part.
func (n Name) Position() Pos { return n[0].Pos }

// Last returns the name without its qualifiers.
func (n Name) Last() Ident { return n[len(n)-1] }

// String joins the parts with dots, for messages.
func (n Name) String() string {
	return strings.Join(xslices.Map(n, func(part Ident) string { return part.Text }), ".")
}

// Option is 'key' = 'value', in a WITH clause or a hint.
type Option struct {
	Pos
	Key, Value string
}

// TypeName is a type as written. Name is one word in capitals, and any word parses. Longer spellings are shortened:
//
//	DOUBLE PRECISION                  DOUBLE
//	CHAR[ACTER] VARYING               VARCHAR
//	BINARY VARYING                    VARBINARY
//	TIME[STAMP] WITHOUT TIME ZONE     TIME[STAMP]
//	TIME[STAMP] WITH LOCAL TIME ZONE  TIME[STAMP]_LTZ
//	TIME[STAMP] WITH TIME ZONE        TIME[STAMP]_TZ
//	INTERVAL DAY TO SECOND, ...       INTERVAL
//	t ARRAY, t[]                      ARRAY<t>
type TypeName struct {
	Pos
	Name    string
	Args    []int       // length, or precision and scale
	Elems   []*TypeName // the element of an ARRAY or MULTISET; the key and the value of a MAP
	Fields  []FieldType // of a ROW
	NotNull bool
}

// FieldType is one field of a ROW type.
type FieldType struct {
	Name Ident
	Type *TypeName
}
