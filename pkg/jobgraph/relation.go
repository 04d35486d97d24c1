package jobgraph

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// Relation is a set of rows, described by the steps that lead to it. It never changes, and can be shared.
// Its mistakes are reported by [Relation.Build].
type Relation struct {
	// step names the call that made it, for messages.
	step   string
	inputs []Relation
	shape  func(b *builder, inputs []*query) *query
}

// query is a SELECT that later steps may still add clauses to.
type query struct {
	syntax.Query
	selection syntax.Select
	limit     int64
	// alias qualifies its columns once it is nested in another.
	alias string
	// write, if set, is the statement that it feeds.
	write *syntax.Insert
}

// newStep must be called by the exported function that it names, whose caller it records.
func newStep(name string, shape func(*builder, []*query) *query, inputs ...Relation) Relation {
	if _, file, line, ok := runtime.Caller(2); ok {
		name = fmt.Sprintf("%s at %s:%d", name, filepath.Base(file), line)
	}
	return Relation{step: name, inputs: inputs, shape: shape}
}

// Scan reads a table.
func Scan(table Table) Relation {
	table = table.clone()
	return newStep("Scan", func(b *builder, _ []*query) *query {
		return b.over(&syntax.TableRef{Pos: b.pos, Name: b.declare(table)})
	})
}

// Values is constant rows. Each has a value for each column, of a type that [Lit] takes.
func Values(columns []string, rows ...[]any) Relation {
	columns = slices.Clone(columns)
	cells := make([][]Expr, len(rows))
	for i, row := range rows {
		for _, value := range row {
			cells[i] = append(cells[i], Lit(value))
		}
	}
	return newStep("Values", func(b *builder, _ []*query) *query {
		if len(columns) == 0 || len(cells) == 0 {
			b.fail("it needs a column and a row")
		}
		values := &syntax.Values{Pos: b.pos}
		for i, row := range cells {
			if len(row) != len(columns) {
				b.fail("row %d has %d values for %d columns", i+1, len(row), len(columns))
			}
			values.Rows = append(values.Rows, b.exprs(row))
		}
		alias := syntax.Alias{Name: b.idents("values")[0], Columns: b.idents(columns...)}
		return b.over(&syntax.DerivedTable{Pos: b.pos, Query: &syntax.Query{Pos: b.pos, Body: values}, Alias: alias})
	})
}

// As gives the rows a name, by which [Col] tells the sides of a join apart.
func (r Relation) As(name string) Relation {
	return newStep("As", func(b *builder, in []*query) *query {
		in[0].alias = b.idents(name)[0].Text
		named := b.over(b.nest(in[0]))
		named.alias = name
		return named
	}, r)
}

// Filter keeps the rows for which a condition is TRUE.
func (r Relation) Filter(condition Expr) Relation {
	return newStep("Filter", func(b *builder, in []*query) *query {
		q := b.open(in[0])
		where := b.expr(condition)
		if q.selection.Where != nil {
			where = b.logical(syntax.OpAnd, q.selection.Where, where)
		}
		q.selection.Where = where
		return q
	}, r)
}

// Project computes new columns, which replace the old.
func (r Relation) Project(columns ...Expr) Relation {
	columns = slices.Clone(columns)
	return newStep("Project", func(b *builder, in []*query) *query { return b.selecting(in[0], columns) }, r)
}

// Aggregate yields a row for each group with equal keys: the keys, then expressions over aggregate functions.
// Without keys it yields exactly one row.
func (r Relation) Aggregate(keys []Expr, aggregates ...Expr) Relation {
	columns, keyCount := slices.Concat(keys, aggregates), len(keys)
	return newStep("Aggregate", func(b *builder, in []*query) *query {
		q := b.selecting(in[0], columns)
		q.selection.GroupBy = &syntax.GroupBy{Pos: b.pos}
		for i := range max(keyCount, 1) {
			key := &syntax.Grouping{Pos: b.pos}
			if keyCount > 0 {
				key.Keys = []syntax.Expr{b.integer(int64(i + 1))}
			}
			q.selection.GroupBy.Items = append(q.selection.GroupBy.Items, key)
		}
		return q
	}, r)
}

// JoinKind says which rows a join keeps.
type JoinKind string

// The kinds of join. Semi and Anti keep the left rows that have a match, or have none, and only their columns.
const (
	Inner JoinKind = "INNER"
	Left  JoinKind = "LEFT"
	Right JoinKind = "RIGHT"
	Full  JoinKind = "FULL"
	Semi  JoinKind = "SEMI"
	Anti  JoinKind = "ANTI"
)

// Join pairs the rows of r with those of right for which a condition is TRUE.
func (r Relation) Join(kind JoinKind, right Relation, on Expr) Relation {
	return newStep("Join", func(b *builder, in []*query) *query {
		if !slices.Contains([]JoinKind{Inner, Left, Right, Full, Semi, Anti}, kind) {
			b.fail("%q is not a kind of join", kind)
		}
		return b.over(&syntax.Join{Pos: b.pos, Kind: syntax.JoinKind(kind), Left: b.side(in[0]), Right: b.side(in[1]), On: b.expr(on)})
	}, r, right)
}

// Sort orders the result, or chooses the rows of a Limit. No other step may follow it, and one after that Limit loses the order.
func (r Relation) Sort(keys ...SortKey) Relation {
	keys = slices.Clone(keys)
	return newStep("Sort", func(b *builder, in []*query) *query {
		if len(keys) == 0 {
			b.fail("it needs a key")
		}
		q := b.open(in[0])
		for _, key := range keys {
			q.OrderBy = append(q.OrderBy, syntax.OrderItem{Expr: b.expr(key.expr), Desc: key.descending})
		}
		return q
	}, r)
}

// Limit keeps at most count rows: the first ones, if it follows a Sort.
func (r Relation) Limit(count int64) Relation {
	return newStep("Limit", func(b *builder, in []*query) *query {
		q := in[0]
		if count < 0 {
			b.fail("the count %d is negative", count)
		}
		if q.Limit == nil || count < q.limit {
			q.Limit, q.limit = b.integer(count), count
		}
		return q
	}, r)
}

// Insert adds the rows to a table, column by column in order. It must be the last step, and yields their number.
func (r Relation) Insert(table Table) Relation { return newStep("Insert", write(table, false), r) }

// Overwrite is Insert that replaces the partitions that get rows, or the whole of a table without partitions.
func (r Relation) Overwrite(table Table) Relation { return newStep("Overwrite", write(table, true), r) }

func write(table Table, overwrite bool) func(*builder, []*query) *query {
	table = table.clone()
	return func(b *builder, in []*query) *query {
		// The binder places a mismatch with the table at the query.
		in[0].Pos = b.pos
		in[0].write = &syntax.Insert{Pos: b.pos, Overwrite: overwrite, Table: b.declare(table), Query: in[0].finish()}
		return in[0]
	}
}

func (q *query) finish() *syntax.Query {
	if q.selection.Items == nil {
		q.selection.Items = []syntax.SelectItem{{Expr: &syntax.Star{Pos: q.Pos}}}
	}
	q.Body = &q.selection
	return &q.Query
}

// onlyFilters reports whether the columns and the names of q's FROM are still its own.
func (q *query) onlyFilters() bool {
	return q.selection.Items == nil && q.OrderBy == nil && q.Limit == nil
}

func (b *builder) over(from syntax.TableExpr) *query {
	return &query{Query: syntax.Query{Pos: b.pos}, selection: syntax.Select{Pos: b.pos, From: from}}
}

func (b *builder) nest(q *query) syntax.TableExpr {
	if q.OrderBy != nil && q.Limit == nil {
		b.fail("it would lose the order of the Sort before it; sort last")
	}
	return &syntax.DerivedTable{Pos: b.pos, Query: q.finish(), Alias: syntax.Alias{Name: syntax.Ident{Pos: b.pos, Text: q.alias, Quoted: true}}}
}

// open returns a query with the rows of q that can take any further clause.
func (b *builder) open(q *query) *query {
	if q.onlyFilters() {
		return q
	}
	outer := b.over(b.nest(q))
	outer.alias = q.alias
	return outer
}

// side returns q as one side of a join.
func (b *builder) side(q *query) syntax.TableExpr {
	if q.onlyFilters() && q.selection.Where == nil {
		return q.selection.From
	}
	return b.nest(q)
}

func (b *builder) selecting(input *query, columns []Expr) *query {
	if len(columns) == 0 {
		b.fail("it needs a column")
	}
	q := b.open(input)
	for _, column := range columns {
		q.selection.Items = append(q.selection.Items, syntax.SelectItem{Expr: b.expr(column), Alias: syntax.Ident{Pos: b.pos, Text: column.name, Quoted: true}})
	}
	return q
}

func (b *builder) integer(n int64) syntax.Expr {
	return &syntax.Literal{Pos: b.pos, Kind: syntax.IntegerLiteral, Text: strconv.FormatInt(n, 10)}
}
