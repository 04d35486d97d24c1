package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// row holds a nil, a string or a json.Number for each column.
type row []any

// answer is the body of a response from /v1/query.
type answer struct {
	Rows   []row
	Errors []any // of a query that failed after its first rows
	Stats  struct{ TaskManagers int }
}

func parseAnswer(body []byte) (a answer, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err = decoder.Decode(&a); err == nil && len(a.Errors) > 0 {
		err = fmt.Errorf("%v", a.Errors)
	}
	return a, err
}

// reference is DuckDB's answer to a query, against which Flott's are judged.
type reference struct {
	query   string
	slack   float64
	ask     func(statement string) (result, error)
	columns []column
	rows    []row
	ties    [][]row // found when first needed
}

func newReference(query string, slack float64, r result, ask func(string) (result, error)) *reference {
	return &reference{query: query, slack: slack, ask: ask, columns: r.Columns, rows: rowsOf(r)}
}

func rowsOf(r result) []row {
	rows := make([]row, len(r.Rows))
	for i, cells := range r.Rows {
		rows[i] = make(row, len(cells))
		for j, cell := range cells {
			if cell != nil {
				rows[i][j] = *cell
			}
		}
	}
	return rows
}

// difference says how got is wrong, and is empty if it is right. Rows that ORDER BY does not tell apart may come in
// any order, and a LIMIT that falls among them may keep any.
func (r *reference) difference(got []row) (string, error) {
	if len(got) != len(r.rows) {
		return fmt.Sprintf("%d rows, where DuckDB has %d", len(got), len(r.rows)), nil
	}
	if slices.EqualFunc(got, r.rows, r.sameRow) {
		return "", nil
	}
	if r.ties == nil {
		if err := r.findTies(); err != nil {
			return "", err
		}
	}
	var candidates []row
	next := 0
	for i, g := range got {
		if len(candidates) == 0 && next < len(r.ties) {
			candidates, next = slices.Clone(r.ties[next]), next+1
		}
		match := slices.IndexFunc(candidates, func(want row) bool { return r.sameRow(g, want) })
		if match < 0 {
			return fmt.Sprintf("row %d is %v, where DuckDB has %v", i+1, g, r.rows[i]), nil
		}
		candidates = slices.Delete(candidates, match, match+1)
	}
	return "", nil
}

const orderBy = "ORDER BY"

var (
	identifier  = regexp.MustCompile(`\w+`)
	sortKey     = regexp.MustCompile(`(?is)^\s*(.+?)((?:\s+(?:ASC|DESC|NULLS|FIRST|LAST))*)\s*$`)
	finalLimit  = regexp.MustCompile(`(?i)\s+LIMIT\s+\d+$`)
	finalOffset = regexp.MustCompile(`(?i)\sOFFSET\s+\d+$`)
)

// findTies splits the result, without its LIMIT, into runs of rows that tie. It has DuckDB break the ties by every
// column, once upwards and once downwards: a run is then a stretch that one result holds in the reverse order of the other.
// The rows that an OFFSET skips are unknown, so there none count as tied.
func (r *reference) findTies() error {
	if finalOffset.MatchString(r.query) {
		r.ties = slices.Collect(slices.Chunk(r.rows, 1))
		return nil
	}
	ascending, err := r.ask(breakTies(r.query, r.columns, "ASC"))
	if err != nil {
		return err
	}
	descending, err := r.ask(breakTies(r.query, r.columns, "DESC"))
	if err != nil {
		return err
	}
	up, down := rowsOf(ascending), rowsOf(descending)
	for start, end := 0, 1; start < len(r.rows) && end <= min(len(up), len(down)); end++ {
		if r.mirrored(up[start:end], down[start:end]) {
			r.ties, start = append(r.ties, up[start:end]), end
		}
	}
	return nil
}

func (r *reference) mirrored(a, b []row) bool {
	for i := range a {
		if !r.sameRow(a[i], b[len(b)-1-i]) {
			return false
		}
	}
	return true
}

// breakTies returns the query without its LIMIT, and with every column as a further sort key.
func breakTies(query string, columns []column, direction string) string {
	query = finalLimit.ReplaceAllString(query, "")
	var keys []string
	// An ORDER BY of a window or a subquery is followed by a parenthesis that it did not open.
	if at := strings.LastIndex(strings.ToUpper(query), orderBy); at >= 0 && balanced(query[at:]) {
		for key := range strings.SplitSeq(query[at+len(orderBy):], ",") {
			keys = append(keys, roundFloats(key, columns))
		}
		query = query[:at]
	}
	for i := range columns {
		keys = append(keys, fmt.Sprint(" ", i+1, " ", direction))
	}
	return query + "\n" + orderBy + strings.Join(keys, ",")
}

// roundFloats rounds a sort key that names a floating-point column. Values that tie as Flott's decimals may differ
// in their last bits as DuckDB's doubles.
func roundFloats(key string, columns []column) string {
	for _, name := range identifier.FindAllString(key, -1) {
		if balanced(key) && slices.Contains(columns, column{name, true}) {
			return sortKey.ReplaceAllString(key, " round($1, 6)$2")
		}
	}
	return key
}

func balanced(text string) bool { return strings.Count(text, "(") == strings.Count(text, ")") }

func (r *reference) sameRow(got, want row) bool {
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if !r.sameValue(got[i], want[i], r.columns[i].Float) {
			return false
		}
	}
	return true
}

// sameValue is exact unless DuckDB's value is a floating-point one.
func (r *reference) sameValue(got, want any, float bool) bool {
	if got == nil || want == nil {
		return got == want
	}
	g, w := fmt.Sprint(got), fmt.Sprint(want)
	if g == w {
		return true
	}
	if float {
		x, errX := strconv.ParseFloat(g, 64)
		y, errY := strconv.ParseFloat(w, 64)
		return errX == nil && errY == nil && (x == y || !math.IsInf(y, 0) && math.Abs(x-y) <= max(r.slack, 1e-9*math.Abs(y)))
	}
	if _, number := got.(json.Number); !number {
		return false
	}
	x, okX := new(big.Rat).SetString(g)
	y, okY := new(big.Rat).SetString(w)
	return okX && okY && x.Cmp(y) == 0
}
