package catalog

import (
	"maps"

	"github.com/flottdb/flott/internal/base/redact"
)

// Redacted returns a copy of s in which the credentials in options and paths are masked.
func (s Snapshot) Redacted() *Snapshot {
	for name, original := range s.Databases.All() {
		d := *original
		d.Options = redacted(d.Options)
		for name, r := range original.Relations.All() {
			if r.Table != nil {
				table := *r.Table
				table.Path, table.Options = redact.URLs(table.Path), redacted(table.Options)
				d.Relations = d.Relations.With(name, &Relation{Comment: r.Comment, Table: &table})
			}
		}
		s.Databases = s.Databases.With(name, &d)
	}
	return &s
}

func redacted(options map[string]string) map[string]string {
	shown := maps.Clone(options)
	for key, value := range shown {
		shown[key] = redact.Value(key, value)
	}
	return shown
}
