package syntax

// Statement is a *Query, an *Insert, or one of the types in this file.
type Statement interface {
	Node
	statement()
}

// CreateTable is CREATE TABLE.
type CreateTable struct {
	Pos
	Temporary, IfNotExists bool
	Name                   Name
	Columns                []ColumnDef // nil if they are to be inferred
	PrimaryKey             []Ident     // declared on a column or on the table; never enforced
	Comment                string
	PartitionedBy          []Ident
	Options                []Option // no key repeats
	As                     *Query   // or nil
}

// ColumnDef declares a column. NOT NULL is part of its type.
type ColumnDef struct {
	Name    Ident
	Type    *TypeName
	Comment string
}

// CreateView is CREATE VIEW.
type CreateView struct {
	Pos
	OrReplace, Temporary, IfNotExists bool
	Name                              Name
	Columns                           []Ident
	Comment                           string
	Query                             *Query
	Text                              string // the source of Query, from its first token to its last
}

// CreateDatabase is CREATE DATABASE or CREATE SCHEMA.
type CreateDatabase struct {
	Pos
	IfNotExists bool
	Name        Name
	Comment     string
	Options     []Option
}

// CreateFunction is CREATE FUNCTION name AS 'export' USING JAR 'bundle'.
type CreateFunction struct {
	Pos
	Temporary, System, IfNotExists bool
	Name                           Name
	Export, Bundle                 string
	ExportPos, BundlePos           Pos
}

// ObjectKind is a kind of catalog object, as it is spelled.
type ObjectKind string

// The kinds of object.
const (
	TableObject    ObjectKind = "TABLE"
	ViewObject     ObjectKind = "VIEW"
	DatabaseObject ObjectKind = "DATABASE"
	FunctionObject ObjectKind = "FUNCTION"
)

// Drop is DROP TABLE, DROP VIEW, DROP DATABASE or DROP FUNCTION.
type Drop struct {
	Pos
	Kind                                 ObjectKind
	Temporary, System, IfExists, Cascade bool
	Name                                 Name
}

// Use is USE database or USE CATALOG catalog.
type Use struct {
	Pos
	Catalog bool
	Name    Name
}

// ShowKind is what follows SHOW, as it is spelled.
type ShowKind string

// The kinds of SHOW.
const (
	ShowCatalogs        ShowKind = "CATALOGS"
	ShowDatabases       ShowKind = "DATABASES"
	ShowTables          ShowKind = "TABLES"
	ShowViews           ShowKind = "VIEWS"
	ShowColumns         ShowKind = "COLUMNS"
	ShowPartitions      ShowKind = "PARTITIONS"
	ShowFunctions       ShowKind = "FUNCTIONS"
	ShowUserFunctions   ShowKind = "USER FUNCTIONS"
	ShowCreateTable     ShowKind = "CREATE TABLE"
	ShowCreateView      ShowKind = "CREATE VIEW"
	ShowCurrentCatalog  ShowKind = "CURRENT CATALOG"
	ShowCurrentDatabase ShowKind = "CURRENT DATABASE"
)

// Show is a SHOW statement.
type Show struct {
	Pos
	Kind ShowKind
	// Name is what follows FROM or IN, or the object of SHOW CREATE or ShowPartitions. Those and ShowColumns always have one.
	Name   Name
	Filter *ShowFilter // or nil
}

// ShowFilter is [NOT] LIKE or ILIKE 'pattern' at the end of a Show.
type ShowFilter struct {
	Not, IgnoreCase bool
	Pattern         string
}

// Describe is DESCRIBE or DESC. It has either a Name or a Query; DESCRIBE 'path' is read as
// DESCRIBE SELECT * FROM 'path'.
type Describe struct {
	Pos
	Name  Name
	Query *Query
}

// Set is SET key = value, or a bare SET, whose Key is empty.
type Set struct {
	Pos
	Key, Value string
}

// Reset is RESET key, or a bare RESET or RESET ALL, whose Key is empty.
type Reset struct {
	Pos
	Key string
}

// Explain is EXPLAIN [ANALYZE | PLAN FOR] query, or EXPLAIN INSERT.
type Explain struct {
	Pos
	Analyze   bool
	Statement Statement // a *Query or an *Insert
}

func (*Query) statement()          {}
func (*CreateTable) statement()    {}
func (*CreateView) statement()     {}
func (*CreateDatabase) statement() {}
func (*CreateFunction) statement() {}
func (*Drop) statement()           {}
func (*Use) statement()            {}
func (*Show) statement()           {}
func (*Describe) statement()       {}
func (*Set) statement()            {}
func (*Reset) statement()          {}
func (*Explain) statement()        {}
