package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	candidates := []string{"l_shipmode", "l_shipdate", "id", "a", "Größe", "total1", "total2", strings.Repeat("x", 1<<20)}
	for name, want := range map[string]string{
		"l_shipdat":  "l_shipdate",
		"L_SHIPDATE": "l_shipdate",
		"shipdate":   "l_shipdate",
		"di":         "id",
		"größ":       "Größe",
		"total":      "total1",
		"A":          "a",
		"b":          "",
		"revenue":    "",
		"":           "",

		strings.Repeat("x", 1<<20) + "y": "",
	} {
		if got, ok := Nearest(name, candidates); got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %.20q, %v; want %q", name, got, ok, want)
		}
	}
}
