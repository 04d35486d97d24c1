package syntax

// Expr is a scalar expression. Parentheses leave no node.
type Expr interface {
	Node
	expr()
}

// LiteralKind says how to read a Literal's text.
type LiteralKind uint8

// The kinds of literal. A number's text includes a minus sign written before it, so that the
// lowest value of each integer type is a literal of that type.
const (
	NullLiteral         LiteralKind = iota // "NULL"
	BoolLiteral                            // "TRUE" or "FALSE"
	IntegerLiteral                         // any number of digits
	DecimalLiteral                         // with a point: 1.50, .5, 5.
	FloatLiteral                           // with an exponent: 1e0
	StringLiteral                          // with its escapes resolved; valid UTF-8
	BytesLiteral                           // x'..', decoded
	DateLiteral                            // the string after DATE, unchecked
	TimeLiteral                            // the string after TIME, unchecked
	TimestampLiteral                       // the string after TIMESTAMP, unchecked
	TimestampLTZLiteral                    // the string after TIMESTAMP WITH [LOCAL] TIME ZONE, unchecked
)

// Literal is a constant.
type Literal struct {
	Pos
	Kind LiteralKind
	Text string
}

// Interval is an INTERVAL literal in any spelling, evaluated. A day is 24 hours. Only the spelling
// INTERVAL '1 month 2 days' can set both fields. INTERVAL (e) DAY becomes e * INTERVAL '1' DAY.
type Interval struct {
	Pos
	Months    int64 // fits in 32 bits
	Micros    int64
	YearMonth bool // it was written in months, quarters or years alone, even if it is zero
	Clock     bool // it names a unit that is shorter than a day
}

// Param is a ?. Index counts from 0 in the order of the text.
type Param struct {
	Pos
	Index int
}

// ColumnRef is a dotted name. Which parts name a table, a column or a field is for the binder to say.
type ColumnRef struct {
	Pos
	Name Name
}

// Star is * or t.*. It appears only as a whole SelectItem.
type Star struct {
	Pos
	Table Name // nil for a bare *
}

// Op is an operator, in its standard spelling.
type Op string

// The operators. != is read as <>, and == as =.
const (
	OpPlus        Op = "+"
	OpMinus       Op = "-"
	OpMultiply    Op = "*"
	OpDivide      Op = "/"
	OpModulo      Op = "%"
	OpConcat      Op = "||"
	OpEq          Op = "="
	OpNe          Op = "<>"
	OpLt          Op = "<"
	OpLe          Op = "<="
	OpGt          Op = ">"
	OpGe          Op = ">="
	OpDistinct    Op = "IS DISTINCT FROM"
	OpNotDistinct Op = "IS NOT DISTINCT FROM"
	OpNot         Op = "NOT"
	OpAnd         Op = "AND"
	OpOr          Op = "OR"
	OpLike        Op = "LIKE"
	OpILike       Op = "ILIKE"
	OpSimilar     Op = "SIMILAR TO"
	OpIsNull      Op = "IS NULL"
	OpIsTrue      Op = "IS TRUE"
	OpIsFalse     Op = "IS FALSE"
	OpIsUnknown   Op = "IS UNKNOWN"
)

// Unary is OpPlus, OpMinus or OpNot before an operand.
type Unary struct {
	Pos
	Op      Op
	Operand Expr
}

// Binary is arithmetic, concatenation or a comparison, IS [NOT] DISTINCT FROM included.
type Binary struct {
	Pos
	Op          Op
	Left, Right Expr
}

// Logical is two or more terms joined by OpAnd or by OpOr. No term is a Logical with the same operator.
type Logical struct {
	Pos
	Op    Op
	Terms []Expr
}

// Is is OpIsNull, OpIsTrue, OpIsFalse or OpIsUnknown after an operand.
type Is struct {
	Pos
	Op      Op
	Not     bool
	Operand Expr
}

// Between is operand [NOT] BETWEEN [SYMMETRIC] low AND high.
type Between struct {
	Pos
	Not, Symmetric     bool
	Operand, Low, High Expr
}

// Like is operand [NOT] OpLike, OpILike or OpSimilar pattern [ESCAPE escape].
type Like struct {
	Pos
	Op               Op
	Not              bool
	Operand, Pattern Expr
	Escape           Expr // or nil
}

// InList is operand [NOT] IN (one or more values).
type InList struct {
	Pos
	Not     bool
	Operand Expr
	List    []Expr
}

// InQuery is operand [NOT] IN (query).
type InQuery struct {
	Pos
	Not     bool
	Operand Expr
	Query   *Query
}

// Quantified is a comparison with ALL, or else ANY or SOME, of a query's rows.
type Quantified struct {
	Pos
	Op      Op // OpEq to OpGe
	All     bool
	Operand Expr
	Query   *Query
}

// Exists is EXISTS (query). NOT EXISTS is a Unary around it.
type Exists struct {
	Pos
	Query *Query
}

// Subquery is a query used as a value.
type Subquery struct {
	Pos
	Query *Query
}

// Case is either form of CASE.
type Case struct {
	Pos
	Operand Expr // nil in CASE WHEN condition
	Whens   []When
	Else    Expr // or nil
}

// When is one branch of a Case.
type When struct {
	// Matches holds one condition or, if the Case has an operand, the values of WHEN a, b, c.
	Matches []Expr
	Result  Expr
}

// Cast is CAST, TRY_CAST or ::.
type Cast struct {
	Pos
	Try     bool
	Operand Expr
	Type    *TypeName
}

// Index is operand[index].
type Index struct {
	Pos
	Operand, Index Expr
}

// Field is operand.name, where the operand is not a plain name.
type Field struct {
	Pos
	Operand Expr
	Name    Ident
}

// Row is ROW(a, ...) or (a, b, ...).
type Row struct {
	Pos
	Fields []Expr
}

// Call is a call of a scalar, aggregate, window or table function. Special forms become plain calls,
// with each keyword argument as a StringLiteral in capitals:
//
//	CURRENT_DATE, CURRENT_TIME, CURRENT_TIMESTAMP, LOCALTIME, LOCALTIMESTAMP    a call with no arguments
//	ARRAY[a, b], MAP[k, v, ...]           ARRAY(a, b), MAP(k, v, ...)
//	EXTRACT(unit FROM x)                  EXTRACT('UNIT', x)
//	FLOOR(x TO unit), CEIL, CEILING       FLOOR(x, 'UNIT')
//	TIMESTAMPADD(unit, n, x)              TIMESTAMPADD('UNIT', n, x), and TIMESTAMPDIFF likewise
//	SUBSTRING(s FROM a [FOR n])           SUBSTRING(s, a [, n]); with FOR alone, a is 1
//	POSITION(a IN s [FROM n])             POSITION(a, s [, n])
//	OVERLAY(s PLACING r FROM a [FOR n])   OVERLAY(s, r, a [, n])
//	TRIM([BOTH] [c] FROM s)               TRIM(s [, c]); LEADING gives LTRIM, and TRAILING gives RTRIM
//	x AT TIME ZONE z                      TIMEZONE(z, x)
//	JSON_VALUE(j, p)                      JSON_VALUE(j, p)
//	JSON_VALUE(j, p ... ON EMPTY|ERROR)   JSON_VALUE(j, p, onEmpty, emptyDefault, onError, errorDefault), where on... is
//	                                      'NULL', 'ERROR' or 'DEFAULT', and a default that was not given is NULL
//	JSON_VALUE(j, p RETURNING t ...)      the same, with Returning set
//
// Units are singular: YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND, MICROSECOND,
// NANOSECOND, DECADE, CENTURY, MILLENNIUM, DOW, DOY, ISODOW, ISOYEAR and EPOCH.
type Call struct {
	Pos
	Name        string // in capitals
	Qualifier   Name   // the database, or catalog and database; usually nil
	Args        []Expr
	Star        bool // f(*), with no Args
	Distinct    bool
	OrderBy     []OrderItem // f(x ORDER BY ...)
	WithinGroup []OrderItem // f(x) WITHIN GROUP (ORDER BY ...)
	Filter      Expr        // or nil
	IgnoreNulls bool
	Over        *Window   // or nil
	Returning   *TypeName // or nil
}

// Window is what follows OVER, or AS in a WINDOW clause.
type Window struct {
	Pos
	Base        Ident // the named window that it is or extends; may be absent
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame // or nil
}

// Frame is a ROWS or RANGE frame. Start.Kind is at most End.Kind, and an End that was not written is CurrentRow.
type Frame struct {
	Pos
	Range      bool // else ROWS
	Start, End FrameBound
}

// BoundKind is the kind of a FrameBound.
type BoundKind uint8

// The kinds of frame bound, from first to last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a Frame.
type FrameBound struct {
	Pos
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}

func (*Literal) expr()    {}
func (*Interval) expr()   {}
func (*Param) expr()      {}
func (*ColumnRef) expr()  {}
func (*Star) expr()       {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*Logical) expr()    {}
func (*Is) expr()         {}
func (*Between) expr()    {}
func (*Like) expr()       {}
func (*InList) expr()     {}
func (*InQuery) expr()    {}
func (*Quantified) expr() {}
func (*Exists) expr()     {}
func (*Subquery) expr()   {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Index) expr()      {}
func (*Field) expr()      {}
func (*Row) expr()        {}
func (*Call) expr()       {}
