package config

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustWith(t *testing.T, c *Config, values map[string]string) *Config {
	t.Helper()
	next, err := c.With(values)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func TestWithLeavesItsReceiverAlone(t *testing.T) {
	base := Default()
	c := mustWith(t, base, map[string]string{"execution.batch-size": " 7 ", "rest.port": "8081"})
	if BatchSize.Get(c) != 7 || !RestPort.IsSet(c) || HeartbeatTimeout.IsSet(c) || HeartbeatTimeout.Get(c) != 10*time.Second {
		t.Errorf("wrong values: %+v", c.Entries())
	}
	if BatchSize.Get(base) != 2048 || BatchSize.IsSet(base) {
		t.Error("With changed its receiver")
	}
	if same, err := c.WithJob(nil); same != c || err != nil {
		t.Errorf("WithJob(nil) = %p, %v; want the receiver", same, err)
	}
	if got, want := c.JobSettings(), map[string]string{"execution.batch-size": "7"}; !maps.Equal(got, want) {
		t.Errorf("JobSettings = %v, want %v", got, want)
	}
}

func TestProfileChangesOnlyDefaults(t *testing.T) {
	explicit := mustWith(t, Default(), map[string]string{"retry.sleep.interval.in.mills": "100"})
	olap := mustWith(t, explicit, map[string]string{"cluster.profile": "OLAP"})
	if JobGraphLocalFile.Get(olap) || JobGraphLocalFile.IsSet(olap) || RetrySleepMillis.Get(olap) != 100 {
		t.Errorf("under olap: %+v", olap.Entries())
	}
	if back := mustWith(t, olap, map[string]string{"cluster.profile": "default"}); !JobGraphLocalFile.Get(back) {
		t.Error("leaving the olap profile kept its defaults")
	}
}

func TestWithJobErrors(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"execution.batchsize", "1", `unknown configuration key "execution.batchsize"; did you mean "execution.batch-size"?`},
		{"zzz", "1", `unknown configuration key "zzz"; docs/configuration.md lists the keys`},
		{"execution.batch-size", "0", `configuration key "execution.batch-size": bad value "0": expected an integer from 1 to 65536`},
		{"rest.port", "1", `configuration key "rest.port" is cluster-level and cannot be set for a job or a session; set it when the cluster starts`},
	} {
		if _, err := Default().WithJob(map[string]string{c.key: c.value}); err == nil || err.Error() != c.want {
			t.Errorf("got  %v\nwant %s", err, c.want)
		}
	}
}

func TestScopeOf(t *testing.T) {
	if scope, err := ScopeOf(ResultDelivery.Name()); scope != ScopeClient || err != nil {
		t.Errorf("got %v, %v", scope, err)
	}
	if _, err := ScopeOf("nope"); err == nil {
		t.Error("an unknown key has a scope")
	}
}

func TestEveryKeyIsWellDeclared(t *testing.T) {
	entries := Default().Entries()
	if !slices.IsSortedFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) }) {
		t.Error("Entries is not sorted")
	}
	owners := map[string]string{}
	for _, e := range entries {
		if !strings.HasSuffix(e.Description, ".") || strings.ContainsAny(e.Description, "|\n") {
			t.Errorf("%s: the description must be sentences that fit a table cell", e.Name)
		}
		variable := variableName(e.Name)
		if other, taken := owners[variable]; taken {
			t.Errorf("%s and %s share the variable %s", e.Name, other, variable)
		}
		owners[variable] = e.Name
	}
}
