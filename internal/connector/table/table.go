// Package table picks the provider of a table.
package table

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/blackhole"
	"github.com/flottdb/flott/internal/connector/datagen"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/fs"
)

// withoutFiles has the providers whose tables have no path, by the name that stands in place of a format.
var withoutFiles = map[string]connector.Provider{"datagen": datagen.Provider{}, "blackhole": blackhole.Provider{}}

// IsConnector reports whether a name is that of a provider without files.
func IsConnector(name string) bool { return withoutFiles[name] != nil }

// ProviderOf returns the provider of a table.
func ProviderOf(spec *pb.Table) connector.Provider {
	if provider := withoutFiles[spec.GetFormat()]; provider != nil {
		return provider
	}
	if spec.GetFormat() == system.Format {
		return system.Provider{}
	}
	return files.Provider{}
}

// Check is that of the table's provider.
func Check(spec *pb.Table) error { return ProviderOf(spec).Check(spec) }

// Resolve is that of the table's provider.
func Resolve(ctx context.Context, fsys *fs.System, spec *pb.Table) (connector.Table, error) {
	return ProviderOf(spec).Resolve(ctx, fsys, spec)
}

// ResolveWith is Resolve for a table that may be one of a source's system tables.
func ResolveWith(ctx context.Context, fsys *fs.System, source system.Source, spec *pb.Table) (connector.Table, error) {
	if spec.GetFormat() == system.Format {
		return system.Provider{Source: source}.Resolve(ctx, fsys, spec)
	}
	return Resolve(ctx, fsys, spec)
}
