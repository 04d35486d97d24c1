package binder

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// scope lists the columns that a clause can name, in the order of *.
type scope []column

type column struct {
	// table is the name that qualifies the column, if any does.
	table, name string
	// database is set for a table or view that has no alias.
	database string
	id       plan.ColumnID
	// merged marks a column that USING has replaced: only its qualified name reaches it.
	merged bool
}

// spelling compares a name as written with a name as declared.
type spelling func(written, declared string) bool

// spellings are tried in order, so another letter case counts only where nothing matches exactly.
var spellings = [...]spelling{func(a, b string) bool { return a == b }, strings.EqualFold}

func (s scope) ids() []plan.ColumnID {
	return xslices.Map(s, func(c column) plan.ColumnID { return c.id })
}

func (s scope) names() []string {
	return xslices.Map(s, func(c column) string { return c.name })
}

// visible returns the columns that need no qualifier.
func (s scope) visible() scope {
	if !slices.ContainsFunc(s, func(c column) bool { return c.merged }) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), func(c column) bool { return c.merged })
}

func (s scope) tables() []string {
	var tables []string
	for _, c := range s {
		if c.table != "" && !slices.Contains(tables, c.table) {
			tables = append(tables, c.table)
		}
	}
	return tables
}

// qualified returns the columns of the named table.
func (s scope) qualified(name syntax.Name) (scope, error) {
	written := name.Last().Text
	for _, same := range spellings {
		var found scope
		for _, c := range s {
			if c.table != "" && same(written, c.table) && c.inDatabase(name) {
				if len(found) > 0 && c.table != found[0].table {
					return nil, errorAt(name, "table %q is ambiguous: it could be %q or %q", written, found[0].table, c.table)
				}
				if len(found) > 0 && c.database != found[0].database {
					return nil, errorAt(name, "table %q is ambiguous: it is in both %q and %q", written, found[0].database, c.database)
				}
				c.merged = false
				found = append(found, c)
			}
		}
		if found != nil {
			return found, checkQualifiers(name)
		}
	}
	hint := didYouMean(written, s.tables())
	if hint == "" {
		// It may be a ROW column that is misspelled.
		hint = didYouMean(name[0].Text, slices.DeleteFunc(s.names(), func(n string) bool { return strings.EqualFold(n, name[0].Text) }))
	}
	return nil, errorAt(name, "no table %q in the FROM clause%s", name.String(), hint)
}

// find returns the index of the column with an unqualified name, or -1.
func (s scope) find(name syntax.Ident, same spelling) (int, error) {
	found := -1
	for i, c := range s {
		if c.merged || !same(name.Text, c.name) {
			continue
		}
		if found < 0 {
			found = i
		} else if s[found].id != c.id {
			return 0, errorAt(name, "column %q is ambiguous: it could be %s or %s", name.Text, s[found].fullName(), c.fullName())
		}
	}
	return found, nil
}

// inDatabase reports whether the column belongs to the database, if any, in the name of a table.
func (c column) inDatabase(table syntax.Name) bool {
	return len(table) < 2 || strings.EqualFold(c.database, table[len(table)-2].Text)
}

func (c column) fullName() string {
	if c.table == "" {
		return c.name
	}
	return c.table + "." + c.name
}

// resolve returns the column with a name, which may be qualified.
func (s scope) resolve(name syntax.Name) (c column, err error) {
	if len(name) > 1 {
		if s, err = s.qualified(name[:len(name)-1]); err != nil {
			return column{}, err
		}
	}
	for _, same := range spellings {
		i, err := s.find(name.Last(), same)
		if err != nil {
			return column{}, err
		}
		if i >= 0 {
			return s[i], nil
		}
	}
	return column{}, s.noColumn(name.Last(), nil)
}

// noColumn returns the error for a name that is neither in s nor among the aliases.
func (s scope) noColumn(name syntax.Ident, aliases []string) error {
	where := ""
	if tables := s.tables(); len(tables) > 0 {
		where = " in " + strings.Join(tables, ", ")
	}
	return errorAt(name, "no column %q%s%s", name.Text, where, didYouMean(name.Text, append(s.names(), aliases...)))
}

// aliased returns the columns under an alias, if there is one.
func (s scope) aliased(alias syntax.Alias) (scope, error) {
	if alias.Name.Text == "" {
		return s, nil
	}
	s = slices.Clone(s.visible())
	if len(alias.Columns) > len(s) {
		return nil, errorAt(alias.Name, "%q has %d columns, but %d names are given", alias.Name.Text, len(s), len(alias.Columns))
	}
	for i := range s {
		s[i].database, s[i].table = "", alias.Name.Text
		if i < len(alias.Columns) {
			s[i].name = alias.Columns[i].Text
		}
	}
	return s, nil
}
