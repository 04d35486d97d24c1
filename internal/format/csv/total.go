package csv

import (
	"bytes"
	"fmt"
	"math"

	"github.com/flottdb/flott/internal/lexical"
)

// isTotal reports whether a record's first value labels it as a sum of others.
func (w *window) isTotal(r *record) bool {
	for _, s := range r.fields {
		if label := bytes.Trim(w.bytes(s), " :"); len(label) > 0 {
			for _, total := range [...]string{"total", "totals", "grand total", "subtotal", "sum"} {
				if len(label) == len(total) && bytes.EqualFold(label, []byte(total)) {
					return true
				}
			}
			return false
		}
	}
	return false
}

// totalFinder looks for a row that is labelled as a total and is one, since a SUM over it would count everything twice.
type totalFinder struct {
	// sums has each field's sum under each decimal separator.
	sums [][2]float64
	rows int
	err  error
}

func (t *totalFinder) see(w *window, r *record) {
	labelled := t.rows > 1 && t.err == nil && w.isTotal(r)
	t.rows++
	var space [48]byte
	for i, s := range r.fields[:len(t.sums)] {
		for d, decimal := range []byte(".,") {
			plain, ok := w.respellNumber(space[:0], w.bytes(s), decimal)
			if !ok || len(plain) == 0 || !isDigit(plain[len(plain)-1]) || !isDigit(plain[0]) && plain[0] != '-' || bytes.ContainsAny(plain[1:], "-/:") {
				continue
			}
			value, _ := lexical.ParseFloat(plain, 64)
			if labelled && t.err == nil && value != 0 && math.Abs(value-t.sums[i][d]) <= 0.001*math.Abs(value) {
				t.err = w.errorAt(r.at, fmt.Errorf("this row is the total of those above it; set '%s' to 'true' to leave it out, or to 'false' to read it as data",
					optionSkipTotals))
			}
			t.sums[i][d] += value
		}
	}
}
