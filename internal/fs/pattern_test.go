package fs

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func randomPath(r *rand.Rand, names []string) string {
	path := make([]string, 1+r.IntN(4))
	for i := range path {
		path[i] = names[r.IntN(len(names))]
	}
	return strings.Join(path, "/")
}

// matchesAtOrAbove is the reference: a pattern that matches a directory takes all below it.
func matchesAtOrAbove(pattern, path string) bool {
	for ; path != ""; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
		if doublestar.MatchUnvalidated(pattern, path) {
			return true
		}
	}
	return false
}

var (
	patternNames = []string{
		"a", "b", "ab", "*", "**", "?", "a*", "*b", "?b", "[ab]", "[!a]*", "[a-c]?", "{a,b}", "{a,{b,ab}}", "{a/b,c}", "{a,b/{a,c}}",
		"a{,b}", `a\[1\]`, `\{a,b\}`, "*.csv", "k=*", "é?", "{**,c}", "{**/a,b}",
	}
	plainNames = []string{"a", "b", "c", "ab", "a[1]", "{a,b}", "a.csv", "k=1", "éü"}
)

func TestPatternAgreesWithDoublestar(t *testing.T) {
	r, selected := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		text := randomPath(r, patternNames)
		// Doublestar lets a final ** match nothing only after some spellings of a name.
		if strings.HasSuffix(text, "**") || strings.HasSuffix(text, "{**,c}") {
			text += "/*"
		}
		pattern, err := ParsePattern(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for range 30 {
			path := randomPath(r, plainNames)
			got := pattern.Selects(path)
			if got != matchesAtOrAbove(text, path) {
				t.Fatalf("%s selects %s: got %v", text, path, got)
			} else if got {
				selected++
			}
		}
	}
	if selected < 1000 {
		t.Errorf("only %d paths matched", selected)
	}
}

func TestWalkFindsWhatThePatternSelects(t *testing.T) {
	r, root := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	var paths []string
	for range 60 {
		path := randomPath(r, append([]string{"_x", ".y", "_k=1", "old.bak"}, plainNames...)) + "/" + []string{"f.csv", "_f.csv", "f.csv~"}[r.IntN(3)]
		write(t, root+"/"+path, "")
		paths = append(paths, root+"/"+path)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for range 300 {
		glob := root + "/*/" + randomPath(r, append([]string{"_*", "*~"}, patternNames...))
		files, err := listFiles(t.Context(), Local(), glob)
		var got []string
		for _, f := range files {
			got = append(got, f.Path)
		}
		slices.Sort(got)
		if want := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !Covers(glob, path) }); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, %v, want %v", glob, got, err, want)
		}
	}
}

func TestSkippedNamesMatchOnlyWhereSpelledOut(t *testing.T) {
	paths := []string{"a.csv", "_a.csv", ".a.csv", "a.csv~", "a.csv.BAK", "_tmp/a.csv", "old.bak/a.csv", "_k=1/a.csv", "k=x~/a.csv", "_k=1.csv", workDirectory + "/a.csv"}
	for text, want := range map[string]string{
		"**":          "a.csv _k=1/a.csv k=x~/a.csv",
		"*":           "a.csv _k=1/a.csv k=x~/a.csv",
		"*.csv*":      "a.csv",
		"?a.csv":      "",
		"_*":          "_a.csv _tmp/a.csv _k=1/a.csv _k=1.csv",
		".*":          ".a.csv",
		"{_a,a}.csv":  "a.csv _a.csv",
		"*~":          "a.csv~ k=x~/a.csv",
		"*.BAK":       "a.csv.BAK",
		"*.bak/*.csv": "old.bak/a.csv",
	} {
		pattern, err := ParsePattern(text)
		if got := strings.Join(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !pattern.Selects(path) }), " "); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", text, got, err, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{
		"a[":                        "a backslash escapes",
		"{a,b":                      "a backslash escapes",
		strings.Repeat("{a,b}", 20): "too many alternatives",
	} {
		if _, err := ParsePattern(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
