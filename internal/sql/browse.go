package sql

import (
	"context"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Browser shows the catalog of one moment as a session sees it.
type Browser struct{ run *run }

// Browse returns a browser for the request's session and bundles, which is good until ctx ends.
func (e *Engine) Browse(ctx context.Context, caller auth.Caller, request Request) (Browser, error) {
	r, err := e.begin(ctx, caller, request)
	return Browser{r}, err
}

// Databases returns every database's name, sorted.
func (b Browser) Databases() []string {
	names := append(catalog.Names(b.run.env.Catalog.Databases), catalog.InformationSchema)
	slices.Sort(names)
	return names
}

// Objects returns a database's tables and views, sorted by name.
func (b Browser) Objects(database string) []binder.Object { return b.run.env.Objects(database) }

// Columns returns those of a table or view, for which it may have to read files.
func (b Browser) Columns(o binder.Object) ([]catalog.Column, error) {
	return binder.Columns(b.run.ctx, o, syntax.Pos{}, b.run.env)
}

// Zone returns the session's time zone.
func (b Browser) Zone() *time.Location { return config.LocalTimeZone.Get(b.run.env.Config) }
