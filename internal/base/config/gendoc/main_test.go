package main

import (
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func TestManualGroupsKeysByScope(t *testing.T) {
	entry := func(name string, scope config.Scope, value string) config.Entry {
		return config.Entry{Name: name, Scope: scope, Value: value, Expected: "text", Description: "Why."}
	}
	page := string(manual(
		[]config.Entry{entry("a", config.ScopeClient, "100"), entry("b", config.ScopeCluster, "")},
		[]config.Entry{entry("a", config.ScopeClient, "10"), entry("b", config.ScopeCluster, "")},
	))
	rest := page
	for _, want := range []string{"## Cluster", "| `b` | empty | text | Why. |", "## Job", "## Client", "| `a` | `100` (olap: `10`) | text | Why. |"} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, page)
		}
	}
}
