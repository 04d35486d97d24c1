package config

import (
	"reflect"
	"testing"
	"time"
)

func checkKind[T any](t *testing.T, k kind[T], good map[string]T, bad ...string) {
	t.Helper()
	for text, want := range good {
		if got, ok := k.parse(text); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%q as %s = %v, %v; want %v", text, k.expected, got, ok, want)
		}
	}
	for _, text := range bad {
		if got, ok := k.parse(text); ok {
			t.Errorf("%q is accepted as %s: %v", text, k.expected, got)
		}
	}
}

func TestKinds(t *testing.T) {
	checkKind(t, boolKind(), map[string]bool{"TRUE": true, "false": false}, "", "yes", "1")
	checkKind(t, intKind(1, 9), map[string]int{"1": 1, "9": 9}, "", "0", "10", "1.5")
	checkKind(t, enumKind("push", "poll"), map[string]string{"Poll": "poll"}, "", "pull")
	checkKind(t, listKind(), map[string][]string{"": nil, "a; b;;": {"a", "b"}})
	checkKind(t, durationKind(time.Millisecond), map[string]time.Duration{
		"10s": 10 * time.Second, "500 ms": 500 * time.Millisecond, "250": 250 * time.Millisecond,
		"1.5 MIN": 90 * time.Second, "1m30s": 90 * time.Second, "2d": 48 * time.Hour,
	}, "", "s", "0s", "-1s", "10 parsecs", "1000000d", "NaN s", "Inf s")
	checkKind(t, sizeKind(), map[string]int64{"0": 0, "256mb": 256 << 20, "1.5 G": 3 << 29, "10 bytes": 10},
		"", "mb", "-1mb", "1xb", "9999999tb", "NaN mb")
}
