package function

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	translate := strings.NewReplacer("!%", "%", "!_", "_", "%", ".*", "_", ".")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			source := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"%", "_", "a", "é", "b", "!%", "!_"}), 0, 6).Draw(t, "pattern"), "")
			p, err := compilePattern([]byte(source), []byte("!"), false)
			if err != nil {
				t.Fatal(err)
			}
			want := regexp.MustCompile("^" + translate.Replace(source) + "$")
			for range 10 {
				s := rapid.StringOfN(rapid.SampledFrom([]rune("aéb%_")), 0, 6, -1).Draw(t, "s")
				if got := p.match([]byte(s)); got != want.MatchString(s) {
					t.Fatalf("%q LIKE %q is %t", s, source, got)
				}
			}
		}
	})
}

func TestManyWildcardsDoNotBacktrack(t *testing.T) {
	p, err := compilePattern([]byte(strings.Repeat("%a_", 100)+"%b%"), nil, false)
	if err != nil || p.match([]byte(strings.Repeat("a", 10_000))) {
		t.Errorf("matched, or failed with %v", err)
	}
}
