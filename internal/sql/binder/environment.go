package binder

import (
	"cmp"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Environment is what a statement's names and parameters stand for.
type Environment struct {
	Catalog *catalog.Snapshot
	// Temporary holds the session's own tables, views and functions, which hide the catalog's of the same name.
	Temporary catalog.Snapshot
	// Database is the current one; empty means the default.
	Database string
	// Params has a value for each ? of the statement.
	Params []Param
	Config *config.Config
	// Files is the snapshot in which the statement resolves its tables.
	Files *fs.System
	// Bundles is nil if there are none.
	Bundles bundle.Finder

	// shapeOnly is set when only the columns of a query matter, so that its tables need yield no rows.
	shapeOnly bool
	// views are those being expanded, outermost first, and spent is shared by all of a statement's.
	views []Object
	spent *expansion
	// onRead, if set, sees each table or view that the query itself names, and may refuse it.
	onRead func(ref *syntax.TableRef, found Object) error
	// onCall is onRead for user functions.
	onCall   func(call *syntax.Call, found Function) error
	declared *declarations
	// placeholders is set only by Sketch.
	placeholders *placeholders
}

// Object is a table or a view in its place. Relation is nil if the place is empty.
type Object struct {
	Database, Name string
	Temporary      bool
	*catalog.Relation
}

// Kind returns "table" or "view".
func (o Object) Kind() string {
	if o.View != nil {
		return "view"
	}
	return "table"
}

// CurrentDatabase returns the database of names that have no qualifier.
func (env *Environment) CurrentDatabase() string {
	return cmp.Or(env.Database, catalog.DefaultDatabase)
}

// CheckCatalog refuses any name but that of the only catalog.
func CheckCatalog(name syntax.Name) error {
	if !strings.EqualFold(name.String(), catalog.DefaultCatalog) {
		return errorAt(name, "no catalog %q; the only one is %s", name.String(), catalog.DefaultCatalog)
	}
	return nil
}

// CheckDatabaseName checks the form of [catalog.]database.
func CheckDatabaseName(name syntax.Name) error {
	switch len(name) {
	case 1:
		return nil
	case 2:
		return CheckCatalog(name[:1])
	default:
		return errorAt(name, "%q has too many parts for catalog.database", name.String())
	}
}

// checkQualifiers checks the form of [[catalog.]database.]table.
func checkQualifiers(name syntax.Name) error {
	switch len(name) {
	case 1, 2:
		return nil
	case 3:
		return CheckCatalog(name[:1])
	default:
		return errorAt(name, "%q has too many parts for catalog.database.table", name.String())
	}
}

// FindDatabase returns the name of a database as it was declared. With an error, missing tells that the only
// fault is that there is no such database.
func (env *Environment) FindDatabase(name syntax.Name) (declared string, missing bool, err error) {
	if err := CheckDatabaseName(name); err != nil {
		return "", false, err
	}
	written := name.Last()
	if strings.EqualFold(written.Text, catalog.InformationSchema) {
		return catalog.InformationSchema, false, nil
	}
	switch found := catalog.Match(written.Text, env.Catalog.Databases); len(found) {
	case 0:
		known := append(catalog.Near(written.Text, env.Catalog.Databases), catalog.InformationSchema)
		return "", true, errorAt(written, "no database %q%s", written.Text, didYouMean(written.Text, known))
	case 1:
		return found[0], false, nil
	default:
		return "", false, errorAt(written, "database %q is ambiguous: it could be %q or %q", written.Text, found[0], found[1])
	}
}

// DatabaseOf returns the database that the name of a table or view lies in, as FindDatabase does.
func (env *Environment) DatabaseOf(name syntax.Name) (declared string, missing bool, err error) {
	if err := checkQualifiers(name); err != nil {
		return "", false, err
	}
	if len(name) > 1 {
		return env.FindDatabase(name[:len(name)-1])
	}
	current := env.CurrentDatabase()
	if env.Catalog.Databases.Get(current) == nil && current != catalog.InformationSchema {
		return "", true, errorAt(name, "the current database %q no longer exists; choose another with USE", current)
	}
	return current, false, nil
}

func (env *Environment) relations(database string) catalog.Map[catalog.Relation] {
	if database == catalog.InformationSchema {
		return informationRelations
	}
	return env.Catalog.Relations(database)
}

// Find returns the table or view with a name. With an error, missing tells that the only fault is that there is none.
func (env *Environment) Find(name syntax.Name) (o Object, missing bool, err error) {
	database, missing, err := env.DatabaseOf(name)
	if err != nil {
		return o, missing, err
	}
	written := name.Last()
	temporary, permanent := env.Temporary.Relations(database), env.relations(database)
	switch found := catalog.Match(written.Text, temporary, permanent); len(found) {
	case 0:
		where := ""
		if database != catalog.DefaultDatabase {
			where = " in " + database
		}
		return o, true, errorAt(written, "no table %q%s%s", written.Text, where, didYouMean(written.Text, catalog.Near(written.Text, temporary, permanent)))
	case 1:
		return env.object(database, found[0]), false, nil
	default:
		return o, false, errorAt(written, "table %q is ambiguous: it could be %q or %q", written.Text, found[0], found[1])
	}
}

func (env *Environment) object(database, name string) Object {
	if r := env.Temporary.Relations(database).Get(name); r != nil {
		return Object{Database: database, Name: name, Temporary: true, Relation: r}
	}
	return Object{Database: database, Name: name, Relation: env.relations(database).Get(name)}
}

// Objects returns the tables and views that can be named in a database, sorted by name.
func (env *Environment) Objects(database string) []Object {
	var objects []Object
	for _, name := range catalog.Names(env.Temporary.Relations(database), env.relations(database)) {
		objects = append(objects, env.object(database, name))
	}
	return objects
}

// Quote spells a name so that it can be parsed again.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
