package syntax

// Query is a body with the clauses that apply to its whole result.
type Query struct {
	Pos
	With      []*CTE
	Recursive bool
	Body      QueryBody
	OrderBy   []OrderItem
	Limit     Expr // from LIMIT or FETCH; nil if there is none or it is LIMIT ALL
	Offset    Expr // or nil
}

// CTE is one named query of a WITH clause.
type CTE struct {
	Pos
	Name    Ident
	Columns []Ident
	Query   *Query
}

// QueryBody is a *Select, *Values or *SetOp, or a parenthesised *Query that has clauses of its own.
// TABLE t is read as SELECT * FROM t.
type QueryBody interface {
	Node
	queryBody()
}

// NullOrder says where NULL sorts.
type NullOrder uint8

// The null orders.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is one sort key.
type OrderItem struct {
	Expr  Expr
	Desc  bool
	Nulls NullOrder
}

// Select is one SELECT. A clause that is absent is nil.
type Select struct {
	Pos
	Hints    []Hint
	Distinct bool
	Items    []SelectItem
	From     TableExpr
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  []NamedWindow
	Qualify  Expr
}

// SelectItem is an expression or a *Star in a select list.
type SelectItem struct {
	Expr  Expr
	Alias Ident // may be absent
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// Hint is NAME, NAME(arg, ...) or NAME('key' = 'value', ...) inside /*+ */.
type Hint struct {
	Pos
	Name    string // in capitals
	Args    []string
	Options []Option
}

// GroupBy is a GROUP BY clause. Its grouping sets are the cross product of those of its items.
type GroupBy struct {
	Pos
	All      bool // GROUP BY ALL, with no Items
	Distinct bool // GROUP BY DISTINCT: grouping sets that repeat count once
	Items    []*Grouping
}

// GroupingKind is the kind of a Grouping.
type GroupingKind uint8

// The kinds of grouping.
const (
	GroupingKeys   GroupingKind = iota // a, (a, b) or (): one set, in Keys
	GroupingRollup                     // its Items are all GroupingKeys
	GroupingCube                       // its Items are all GroupingKeys
	GroupingSets                       // its Items are of any kind
)

// Grouping is one element of a GROUP BY clause.
type Grouping struct {
	Pos
	Kind  GroupingKind
	Keys  []Expr
	Items []*Grouping
}

// Values is a VALUES list. Its rows have the same length, which is at least 1.
type Values struct {
	Pos
	Rows [][]Expr
}

// SetOpKind is a set operator, as it is spelled.
type SetOpKind string

// The set operators. MINUS is read as EXCEPT.
const (
	Union     SetOpKind = "UNION"
	Intersect SetOpKind = "INTERSECT"
	Except    SetOpKind = "EXCEPT"
)

// SetOp is a set operation. A UNION, with or without ALL, has two or more inputs; the others have two.
type SetOp struct {
	Pos
	Kind   SetOpKind
	All    bool
	Inputs []QueryBody
}

// TableExpr is a *TableRef, *FileRef, *DerivedTable, *TableFunction, *Unnest, *Join or *AliasedJoin.
type TableExpr interface {
	Node
	tableExpr()
}

// Alias is [AS] name [(columns)] after a table. It is absent if Name.Text is empty.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// TableRef names a table, a view or a CTE.
type TableRef struct {
	Pos
	Name  Name
	Hints []Hint
	Alias Alias
}

// FileRef is FROM 'path'.
type FileRef struct {
	Pos
	Path  string
	Hints []Hint
	Alias Alias
}

// DerivedTable is [LATERAL] (query).
type DerivedTable struct {
	Pos
	Lateral bool
	Query   *Query
	Alias   Alias
}

// TableFunction is [LATERAL] TABLE(f(...)), or f(...) alone.
type TableFunction struct {
	Pos
	Lateral bool
	Call    *Call
	Alias   Alias
}

// Unnest is UNNEST(...) [WITH ORDINALITY]. It is always lateral.
type Unnest struct {
	Pos
	Args       []Expr
	Ordinality bool
	Alias      Alias
}

// JoinKind is a kind of join, as it is spelled.
type JoinKind string

// The kinds of join. Semi and anti joins keep the left side.
const (
	CrossJoin JoinKind = "CROSS"
	InnerJoin JoinKind = "INNER"
	LeftJoin  JoinKind = "LEFT"
	RightJoin JoinKind = "RIGHT"
	FullJoin  JoinKind = "FULL"
	SemiJoin  JoinKind = "SEMI"
	AntiJoin  JoinKind = "ANTI"
)

// Join joins two tables. A comma is a CrossJoin that binds less tightly than JOIN.
// A CrossJoin has none of Natural, On and Using, and every other kind has exactly one.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right TableExpr
	Natural     bool
	On          Expr
	Using       []Ident
}

// AliasedJoin is (a JOIN b ...) AS alias. Without an alias, parentheses leave no node.
type AliasedJoin struct {
	Pos
	Input TableExpr
	Alias Alias
}

func (*Query) queryBody()  {}
func (*Select) queryBody() {}
func (*Values) queryBody() {}
func (*SetOp) queryBody()  {}

func (*TableRef) tableExpr()      {}
func (*FileRef) tableExpr()       {}
func (*DerivedTable) tableExpr()  {}
func (*TableFunction) tableExpr() {}
func (*Unnest) tableExpr()        {}
func (*Join) tableExpr()          {}
func (*AliasedJoin) tableExpr()   {}
