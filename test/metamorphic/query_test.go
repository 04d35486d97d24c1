package metamorphic

import (
	"fmt"
	"slices"
	"strings"
)

// These bound the rows of a statement's relations, of those under which subqueries may stand, and of a subquery's own.
const maxRows, mediumRows, smallRows = 5000, 500, 60

// query is a query expression whose columns are c0, c1 and so on.
type query struct {
	sql   string
	kinds []kind
	// rows is the most that it can have.
	rows int
}

// relation is what may follow FROM.
type relation struct {
	sql     string
	columns []column
	// Rows that agree in the key are equal.
	key  []string
	rows int
	// id is the unique column of a stored table.
	id     string
	joined bool
}

// statement returns a query, and whether the order of its rows is fixed.
func (g *generator) statement() (sql string, ordered bool) {
	var with []string
	for range max(g.IntN(6)-3, 0) {
		q, name := g.query(1, nil, pick(g.Rand, smallRows, mediumRows)), g.name("w")
		with = append(with, name+" AS ("+q.sql+")")
		q.sql = name
		g.with = append(g.with, q)
	}
	q := g.query(1+g.IntN(3), nil, pick(g.Rand, mediumRows, mediumRows, maxRows))
	if ordered = g.oneIn(3); ordered {
		q = g.sorted(q)
		if g.oneIn(2) {
			q.sql += fmt.Sprintf(" LIMIT %d OFFSET %d", 1+g.IntN(100), g.IntN(3))
		}
	}
	return strings.TrimSpace(clause("WITH ", with, ",\n") + "\n" + q.sql), ordered
}

func (g *generator) derived(q query) relation {
	alias := g.name("q")
	r := relation{sql: "(" + q.sql + ") AS " + alias, rows: q.rows}
	if !strings.Contains(q.sql, " ") {
		r.sql = q.sql + " AS " + alias
	}
	for i, k := range q.kinds {
		name := fmt.Sprint(alias, ".c", i)
		r.columns, r.key = append(r.columns, column{name, k}), append(r.key, name)
	}
	return r
}

func (g *generator) sorted(q query) query {
	from := g.derived(q)
	q.sql = "SELECT * FROM " + from.sql + " ORDER BY " + g.order(from.key)
	return q
}

func (g *generator) limited(q query, rows int) query {
	q = g.sorted(q)
	q.rows = min(q.rows, rows)
	q.sql = fmt.Sprintf("(%s LIMIT %d%s)", q.sql, rows, g.pick("", "", " OFFSET 1"))
	return q
}

// table returns a stored table of at most so many rows. It favours the larger ones.
func (g *generator) table(rows int) relation {
	fitting := slices.DeleteFunc(slices.Clone(g.tables), func(t table) bool { return len(t.rows) > rows })
	t, alias := fitting[max(g.IntN(len(fitting)), g.IntN(len(fitting)), g.IntN(len(fitting)))], g.name("a")
	r := relation{sql: t.name + " AS " + alias, rows: len(t.rows), id: alias + ".id", key: []string{alias + ".id"}}
	// With few columns on offer, a query's clauses often meet in the same ones.
	for _, c := range tableColumns {
		if c.column == "id" || g.oneIn(2) {
			r.columns = append(r.columns, column{alias + "." + c.column, c.kind})
		}
	}
	return r
}

// relation returns one of at most so many rows.
func (g *generator) relation(depth, rows int) relation {
	if len(g.with) > 0 && g.oneIn(2) {
		if q := pick(g.Rand, g.with...); q.rows <= rows {
			return g.derived(q)
		}
	}
	switch choice := g.IntN(6); {
	case depth <= 0 || choice == 0:
		return g.table(rows)
	case choice < 4 && rows >= smallRows:
		return g.join(depth, rows)
	default:
		return g.derived(g.query(depth-1, nil, rows))
	}
}

func (g *generator) join(depth, rows int) relation {
	left := g.relation(depth-1, pick(g.Rand, rows/2, rows/8))
	// Any condition will do if even all pairs are few enough. Otherwise the right side is joined by its id.
	room := (rows - left.rows) / (left.rows + 1)
	byID := room < 3 || g.oneIn(5)
	var right relation
	var on []string
	kind := g.pick("", "", "", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "SEMI ", "ANTI ")
	switch {
	case byID:
		right = g.table(rows / 2)
		on = append(on, fmt.Sprintf("%s = %s", g.column(left.columns, integer), right.id))
	case g.oneIn(8):
		inner, clauses := g.correlated(scope{columns: left.columns})
		inner.sql = strings.TrimPrefix(clauses, "FROM ")
		right = g.derived(g.limited(g.project(inner, "", nil), min(room, 3)))
		right.sql, kind, on = "LATERAL "+right.sql, g.pick("", "LEFT "), []string{"TRUE"}
	default:
		right = g.relation(depth-1, room)
		if right.joined {
			right.sql = "(" + right.sql + ")"
		}
		for range pick(g.Rand, 0, 1, 1, 1, 1, 2) {
			on = append(on, g.link(left.columns, right.columns, g.pick("=", "=", "=", "IS NOT DISTINCT FROM", g.comparison())))
		}
		if g.oneIn(3) {
			link := func() string { return g.link(left.columns, right.columns, g.pick("=", "<", "<=", ">", ">=")) }
			on = append(on, "("+link()+g.pick(" AND ", " OR ")+link()+")")
		}
	}
	r := relation{columns: slices.Concat(left.columns, right.columns), key: slices.Concat(left.key, right.key), rows: left.rows + right.rows, joined: true}
	if !byID {
		r.rows += left.rows * right.rows
	}
	if g.oneIn(4) || len(on) == 0 && kind != "" {
		on = append(on, g.condition(scope{columns: r.columns}, 1))
	}
	if len(on) == 0 {
		kind = "CROSS "
	}
	if kind == "SEMI " || kind == "ANTI " {
		r.columns, r.key, r.rows = left.columns, left.key, left.rows
	}
	r.sql = left.sql + "\n" + kind + "JOIN " + right.sql + clause(" ON ", on, " AND ")
	return r
}

// query returns one of at most so many rows, with columns of the given kinds unless those are nil.
func (g *generator) query(depth int, want []kind, rows int) query {
	var q query
	if depth > 0 && g.oneIn(6) {
		left := g.query(depth-1, want, rows/2)
		right := g.query(depth-1, left.kinds, rows/2)
		operator := g.pick("UNION", "UNION", "INTERSECT", "EXCEPT", "EXCEPT") + g.pick("", " ALL")
		q = query{sql: fmt.Sprintf("(%s)\n%s (%s)", left.sql, operator, right.sql), kinds: left.kinds, rows: left.rows + right.rows}
	} else {
		q = g.selection(depth, want, rows)
	}
	if q.rows > rows || g.oneIn(10) {
		q = g.limited(q, min(rows, 1+g.IntN(40)))
	}
	return q
}

func (g *generator) selection(depth int, want []kind, rows int) query {
	from := g.relation(depth, max(rows, smallRows))
	where := ""
	if g.oneIn(2) {
		s := g.scopeOf(from, depth)
		if where = "\nWHERE " + g.condition(s, g.IntN(3)); g.oneIn(4) {
			where += " OR " + g.condition(s, 0)
		}
	}
	switch g.IntN(7) {
	case 0, 1:
		return g.group(from, where, want)
	case 2:
		return g.windows(from, where, want)
	case 3:
		q := g.project(from, where, want)
		q.sql = "SELECT DISTINCT" + strings.TrimPrefix(q.sql, "SELECT")
		return q
	default:
		s := g.scopeOf(from, depth)
		return g.selectList(from, where, want, func(k kind) string { return g.expression(s, k, g.IntN(3)) })
	}
}

func (g *generator) scopeOf(from relation, depth int) scope {
	if from.rows > mediumRows || g.oneIn(2) {
		depth = 0
	}
	return scope{columns: from.columns, subqueries: min(depth, 2)}
}

// selectList makes a SELECT with an item for each wanted kind.
func (g *generator) selectList(from relation, clauses string, want []kind, item func(kind) string) query {
	if want == nil {
		for range 1 + g.IntN(5) {
			want = append(want, g.kindIn(from.columns))
		}
	}
	var items []string
	for i, k := range want {
		items = append(items, fmt.Sprint(item(k), " AS c", i))
	}
	return query{sql: "SELECT " + strings.Join(items, ", ") + "\nFROM " + from.sql + clauses, kinds: want, rows: from.rows}
}

func (g *generator) project(from relation, where string, want []kind) query {
	return g.selectList(from, where, want, func(k kind) string { return g.column(from.columns, k) })
}

func (g *generator) group(from relation, where string, want []kind) query {
	var keys []column
	var names []string
	for _, i := range g.Perm(len(from.columns))[:min(g.IntN(4), len(from.columns))] {
		keys, names = append(keys, from.columns[i]), append(names, from.columns[i].sql)
	}
	by, sets := clause("\nGROUP BY ", names, ", "), 1
	if list := strings.Join(names, ", "); len(keys) > 0 && g.oneIn(3) {
		by, sets = "\nGROUP BY "+g.pick("ROLLUP ("+list+")", "CUBE ("+list+")", "GROUPING SETS (("+list+"), ("+names[0]+"), ("+names[0]+"), ())"), 8
	}
	if g.oneIn(5) {
		k := g.kindIn(from.columns)
		by += fmt.Sprintf("\nHAVING %s %s %s", g.aggregate(from.columns, k), g.comparison(), g.literal(k))
		if len(keys) > 0 && g.oneIn(2) {
			by += g.pick(" AND ", " OR ") + g.condition(scope{columns: keys}, 0)
		}
	}
	if want == nil {
		for _, key := range keys {
			want = append(want, key.kind)
		}
		want = append(want, integer, g.kindIn(from.columns))
	}
	unused := slices.Clone(keys)
	q := g.selectList(from, where+by, want, func(k kind) string {
		if i := slices.IndexFunc(unused, func(c column) bool { return c.kind == k }); i >= 0 {
			key := unused[i].sql
			unused = slices.Delete(unused, i, i+1)
			return key
		}
		if k == integer && sets > 1 && g.oneIn(3) {
			return "GROUPING(" + strings.Join(names, ", ") + ")"
		}
		return g.aggregate(from.columns, k)
	})
	if q.rows = (from.rows + 1) * sets; len(keys) == 0 {
		q.rows = 1
	}
	return q
}

func (g *generator) windows(from relation, where string, want []kind) query {
	// Two windows may number equal rows differently, so only one goes by position.
	byPosition := !g.oneIn(3)
	window := func(k kind) string {
		defer func() { byPosition = false }()
		return g.window(from, k, byPosition)
	}
	if g.oneIn(4) {
		where += fmt.Sprintf("\nQUALIFY %s %s %d", window(integer), g.pick("<=", "<", "=", ">"), 1+g.IntN(3))
	}
	return g.selectList(from, where, want, func(k kind) string {
		if g.oneIn(2) {
			return g.column(from.columns, k)
		}
		return window(k)
	})
}
