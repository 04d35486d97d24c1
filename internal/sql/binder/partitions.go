package binder

import (
	"context"

	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/sql/catalog"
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
	t, err := table.Resolve(ctx, env.Files, tableProto(o))
	if err != nil {
		return nil, errorAt(name, "%v", err)
	}
	partitioned, ok := t.(connector.Partitioned)
	if !ok || len(files.PartitionColumns(t.Spec())) == 0 {
		return nil, errorAt(name, "table %q is not partitioned", o.Name)
	}
	names, err := partitioned.Partitions(ctx)
	if err != nil {
		return nil, errorAt(name, "%v", err)
	}
	return names, nil
}
