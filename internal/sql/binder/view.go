package binder

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/subquery"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// The limits on the views of one statement. A view counts each time that it is read, since a few views
// that each read the one before twice would otherwise expand beyond any memory.
const (
	maxViewDepth     = 64
	maxViewUses      = 2000
	maxExpandedBytes = syntax.MaxStatementBytes
)

// expansion is what a statement has used of those limits.
type expansion struct{ uses, bytes int }

// view binds the query of a view, which sees nothing of the statement around it. Its errors, those at run time
// included, are placed at the view's name.
func (b *binder) view(o Object, at syntax.Node) (relation, error) {
	inner, err := b.env.within(o, at)
	if err != nil {
		return relation{}, err
	}
	q, err := parseView(o.View.Query)
	var r relation
	if err == nil {
		syntax.MoveTo(q, at.Position())
		r, err = (&binder{ctx: b.ctx, env: inner, plan: b.plan, subqueries: b.subqueries}).query(q)
	}
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		return relation{}, errorAt(at, "in view %q: %s", o.Name, placed.Message)
	} else if err != nil {
		return relation{}, err
	}
	names := uniqueNames(r.columns)
	if v := o.View; len(v.Columns) > 0 {
		if len(v.Columns) != len(names) || !slices.Equal(v.Renamed, names) {
			return relation{}, errorAt(at, "view %q renames the columns (%s), but its query now yields (%s); create it again",
				o.Name, strings.Join(v.Renamed, ", "), strings.Join(names, ", "))
		}
		names = v.Columns
	}
	columns := make(scope, len(names))
	for i, name := range names {
		columns[i] = column{table: o.Name, name: name, id: r.columns[i].id}
	}
	r.columns = columns
	return r, nil
}

// within returns the environment of a view's query.
func (env *Environment) within(o Object, at syntax.Node) (Environment, error) {
	if slices.Contains(env.views, o) {
		return Environment{}, errorAt(at, "view %q refers to itself", o.Name)
	}
	if len(env.views) >= maxViewDepth {
		return Environment{}, errorAt(at, "views are nested more than %d deep", maxViewDepth)
	}
	spent := env.spent
	spent.uses++
	if spent.bytes += len(o.View.Query); spent.uses > maxViewUses || spent.bytes > maxExpandedBytes {
		return Environment{}, errorAt(at, "the statement expands to more than %d views or %d bytes of them", maxViewUses, maxExpandedBytes)
	}
	inner := Environment{
		Catalog: env.Catalog, Database: o.Database, Config: env.Config, Files: env.Files, Bundles: env.Bundles, declared: env.declared,
		shapeOnly: env.shapeOnly, views: append(slices.Clip(env.views), o), spent: spent,
	}
	if o.Temporary {
		inner.Temporary = env.Temporary
	}
	return inner, nil
}

// parseView trusts nothing: the text of a temporary view comes back from the client.
func parseView(text string) (*syntax.Query, error) {
	statement, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	q, ok := statement.(*syntax.Query)
	if !ok || syntax.CountParams(q) > 0 {
		return nil, errorAt(statement, "its text is not a query without parameters")
	}
	return q, nil
}

// shapeBinder returns a binder for a query that will not run.
func shapeBinder(ctx context.Context, env Environment) *binder {
	env.shapeOnly = true
	return newBinder(ctx, env)
}

func newBinder(ctx context.Context, env Environment) *binder {
	env.spent, env.declared = &expansion{}, &declarations{}
	return &binder{ctx: ctx, env: env, subqueries: &subquery.Set{}, plan: &plan.Plan{Config: env.Config}}
}

// DefineView checks the view that a statement declares in a database, and returns it.
func DefineView(ctx context.Context, s *syntax.CreateView, database string, env Environment) (*catalog.Relation, error) {
	v := &catalog.View{}
	o := Object{Database: database, Name: s.Name.Last().Text, Temporary: s.Temporary, Relation: &catalog.Relation{Comment: s.Comment, View: v}}
	// The query is bound as it will be once the view exists, which is what shows a cycle.
	if env.views = []Object{o}; s.Temporary {
		env.Temporary = *env.Temporary.WithRelation(database, o.Name, o.Relation)
	} else {
		env.Catalog = env.Catalog.WithRelation(database, o.Name, o.Relation)
	}
	env.onRead = func(ref *syntax.TableRef, found Object) error {
		if found.Temporary && !s.Temporary {
			return errorAt(ref, "%s %q is temporary, so only a TEMPORARY view can read it", found.Kind(), found.Name)
		}
		return nil
	}
	env.onCall = func(call *syntax.Call, found Function) error {
		if found.Temporary && !s.Temporary {
			return errorAt(call, "function %q is temporary, so only a TEMPORARY view can call it", found.Name)
		}
		return nil
	}
	r, err := shapeBinder(ctx, env).query(s.Query)
	if err != nil {
		return nil, err
	}
	for _, name := range s.Columns {
		if slices.Contains(v.Columns, name.Text) {
			return nil, errorAt(name, "column %q is declared twice", name.Text)
		}
		v.Columns = append(v.Columns, name.Text)
	}
	if len(s.Columns) > 0 {
		if v.Renamed = uniqueNames(r.columns); len(v.Renamed) != len(s.Columns) {
			return nil, errorAt(s.Columns[0], "the query of view %q has %d columns, but %d names are given", o.Name, len(v.Renamed), len(s.Columns))
		}
	}
	v.Query, err = anchored(ctx, s.Text, env)
	return o.Relation, err
}

// insertion is text to put at a place in a query.
type insertion struct {
	at   syntax.Pos
	text string
}

// anchored returns a query with the database before the name of each table and user function,
// and the directory before each relative path.
func anchored(ctx context.Context, text string, env Environment) (string, error) {
	q, err := parseView(text)
	if err != nil {
		return "", err
	}
	var insertions []insertion
	env.onRead = func(ref *syntax.TableRef, found Object) error {
		if len(ref.Name) == 1 {
			insertions = append(insertions, insertion{ref.Name.Position(), Quote(found.Database) + "."})
		}
		return nil
	}
	env.onCall = func(call *syntax.Call, found Function) error {
		if call.Qualifier == nil && found.Database != catalog.System {
			insertions = append(insertions, insertion{call.Pos, Quote(found.Database) + "."})
		}
		return nil
	}
	if _, err := shapeBinder(ctx, env).query(q); err != nil {
		return "", err
	}
	syntax.Walk(q, func(n syntax.Node) bool {
		if file, ok := n.(*syntax.FileRef); ok && isRelative(file.Path) && err == nil {
			var dir string
			dir, err = os.Getwd()
			afterQuote := syntax.Pos{Line: file.Line, Column: file.Column + 1}
			insertions = append(insertions, insertion{afterQuote, strings.ReplaceAll(dir, "'", "''") + "/"})
		}
		return true
	})
	if err != nil {
		return "", err
	}
	text = insert(text, insertions)
	if _, err := parseView(text); err != nil {
		return "", errors.New("the view's query cannot be stored as it is written; qualify its tables and make its paths absolute")
	}
	return text, nil
}

func insert(text string, insertions []insertion) string {
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column) })
	// An expression, and so a subquery in it, may be bound more than once.
	insertions = slices.Compact(insertions)
	var out strings.Builder
	at := syntax.Pos{Line: 1, Column: 1}
	for _, char := range text {
		if len(insertions) > 0 && insertions[0].at == at {
			out.WriteString(insertions[0].text)
			insertions = insertions[1:]
		}
		out.WriteRune(char)
		if at.Column++; char == '\n' {
			at = syntax.Pos{Line: at.Line + 1, Column: 1}
		}
	}
	return out.String()
}
