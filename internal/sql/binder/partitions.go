package binder

import (
	"context"

	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Partitions returns the names of a table's partitions.
func Partitions(ctx context.Context, name syntax.Name, env Environment) ([]string, error) {
	o, _, err := env.Find(name)
	if err != nil {
		return nil, err
	}
	if o.Table == nil || o.Database == catalog.InformationSchema {
		return nil, errorAt(name, "%q is not a table of files, and so has no partitions", o.Name)
	}
	var names []string
	t, err := table.Resolve(ctx, tableProto(o))
	if err == nil {
		names, err = table.Partitions(ctx, t)
	}
	if err != nil {
		return nil, errorAt(name, "%v", err)
	}
	return names, nil
}
