package syntax

import "testing"

func TestSame(t *testing.T) {
	const base = "SELECT a + 1 FROM t WHERE b IN (1, 2)"
	first, err := Parse(base)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"select (a+1)\nfrom t where b in (1,2)":     true,
		"SELECT a - 1 FROM t WHERE b IN (1, 2)":     false,
		"SELECT a + 1 FROM u WHERE b IN (1, 2)":     false,
		"SELECT a + 1 FROM t WHERE b NOT IN (1, 2)": false,
		"SELECT a + 1 FROM t WHERE b IN (1, 2, 3)":  false,
		"SELECT a + 1 FROM t WHERE b":               false,
		"SELECT a + 1 FROM t":                       false,
	} {
		other, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Same(first, other); got != want || want && Hash(first) != Hash(other) {
			t.Errorf("Same(%q, %q) = %v, with hashes %d and %d", base, text, got, Hash(first), Hash(other))
		}
	}
}
