package catalog

import (
	"maps"

	"github.com/flottdb/flott/internal/base/redact"
)

// Redacted returns a copy of s in which the credentials in options and paths are masked.
func (s Snapshot) Redacted() *Snapshot {
	s.Databases = maps.Clone(s.Databases)
	for name, original := range s.Databases {
		d := *original
		d.Options, d.Relations = redacted(d.Options), maps.Clone(d.Relations)
		for name, r := range d.Relations {
			if r.Table != nil {
				table := *r.Table
				table.Path, table.Options = redact.URLs(table.Path), redacted(table.Options)
				d.Relations[name] = &Relation{Comment: r.Comment, Table: &table}
			}
		}
		s.Databases[name] = &d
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
