package sql

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// Digest is a hash of what a request asks for: its text and parameters, and the database, time zone and temporary objects
// that give them their meaning. Keys that only tune a job are left out.
// Digests are stored with outcomes, so that of a given request must not change between releases.
func (r Request) Digest() []byte {
	var session SessionState
	if r.Session != nil {
		session = *r.Session
	}
	hash, zone := sha256.New(), config.LocalTimeZone.Name()
	write := func(parts ...string) {
		for _, part := range parts {
			_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
		}
	}
	// A snapshot holds nothing that JSON cannot.
	temporary, _ := json.Marshal(session.Temporary)
	write(strings.Trim(r.SQL, "; \t\r\n"), cmp.Or(session.Database, catalog.DefaultDatabase), cmp.Or(r.Settings[zone], session.Config[zone]), string(temporary))
	for _, p := range r.Params {
		write(p.Type, p.Text, fmt.Sprint(p.Null, p.Interval))
	}
	return hash.Sum(nil)
}
