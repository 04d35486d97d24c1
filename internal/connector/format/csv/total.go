package csv

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/fs"
)

var errTotal = errors.New("this row is the total of the others; set '" + optionSkipTotals + "' to 'true' to leave it out, or to 'false' to read it as data")

const (
	// A scan looks for the label of a total in so many of a file's last lines, within so many bytes.
	tailLines, tailBytes = 8, 16 << 10
	// totalWords mark a total as the first or last word of a label, and wholeWords only by themselves.
	totalWords = " total totals subtotal sum summe gesamt gesamtsumme gesamtergebnis insgesamt zwischensumme totale totales totaux totaal totalt" +
		" somme somma suma summa soma razem ogółem celkem spolu összesen toplam yhteensä ukupno jumlah tổng итого итог всего разом усього σύνολο" +
		" 合計 合计 总计 總計 総計 小計 小计 합계 총계 المجموع कुल รวม "
	wholeWords = " all alle overall world ensemble alt "
)

// isTotalLabel reports whether a field calls its row a total.
func isTotalLabel(field []byte) bool {
	const longestLabel = 64
	if len(field) > longestLabel {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(string(field)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	in := func(list string, i int) bool { return strings.Contains(list, " "+words[i]+" ") }
	return len(words) > 0 && (in(totalWords, 0) || in(totalWords, len(words)-1) || len(words) <= 2 && (in(wholeWords, 0) || in(wholeWords, len(words)-1)))
}

// hasPlainLabel reports whether a record's first value says "total" and nothing else.
func (w *window) hasPlainLabel(r *record) bool {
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

// isTotal reports whether a record is one of those that the user has asked to skip.
func (w *window) isTotal(r *record, l *layout) bool {
	_, found := slices.BinarySearch(l.totalRows, w.start+int64(r.at))
	return found || w.hasPlainLabel(r)
}

// amounts holds the numbers of a row, or the sums of some rows, with each field under each decimal separator.
type amounts struct {
	values [][2]float64
	rows   int
}

func (a *amounts) add(row [][2]float64) {
	for i, v := range row {
		a.values[i][0] += v[0]
		a.values[i][1] += v[1]
	}
	a.rows++
}

// match counts a row's numbers that equal these sums, but for a share of them, and those that do not. last is the last field that does.
func (a *amounts) match(row [][2]float64, share float64) (equal, unequal, last int) {
	near := func(value, sum float64) bool { return value != 0 && math.Abs(value-sum) <= share*math.Abs(value) }
	for i, v := range row {
		if near(v[0], a.values[i][0]) || near(v[1], a.values[i][1]) {
			equal, last = equal+1, i
		} else if v != [2]float64{} {
			unequal++
		}
	}
	return equal, unequal, last
}

// totalFinder looks for the rows that are sums of others, since a SUM over them would count everything twice.
type totalFinder struct {
	// all sums up the rows that are no totals, and section those since the last total.
	all, section amounts
	row          [][2]float64
	found        []int64
	// top has the numbers of the first row, which is at topAt, if it is labelled as a total.
	top   [][2]float64
	topAt int64
	// unlabelled is the position of the latest row if it is a total by its numbers alone, which counts only in a file's last row.
	unlabelled int64
}

func newTotalFinder(width int) *totalFinder {
	fields := func() [][2]float64 { return make([][2]float64, width) }
	return &totalFinder{all: amounts{values: fields()}, section: amounts{values: fields()}, row: fields()}
}

// rounding is the share by which the total of rounded values may differ from their sum.
const rounding = 0.001

func (t *totalFinder) see(w *window, r *record) error {
	for i := range t.row {
		t.row[i] = w.amount(w.bytes(r.fields[i]))
	}
	position := w.start + int64(r.at)
	labelledBefore := func(field int) bool {
		return slices.ContainsFunc(w.cells(r)[:field], func(cell string) bool { return isTotalLabel([]byte(cell)) })
	}
	t.unlabelled = 0
	if t.all.rows == 0 && t.top == nil && labelledBefore(1) {
		t.top, t.topAt = slices.Clone(t.row), position
	}
	for _, sums := range [...]*amounts{&t.all, &t.section} {
		equal, unequal, last := sums.match(t.row, rounding)
		if equal == 0 || sums.rows == 1 && (unequal > 0 || !w.hasPlainLabel(r)) {
			continue
		}
		if w.hasPlainLabel(r) || equal >= unequal && labelledBefore(last) {
			t.found, t.section.rows = append(t.found, position), 0
			clear(t.section.values)
			return nil
		}
	}
	// Small tables add up by chance.
	const leastAddends = 8
	if equal, unequal, _ := t.all.match(t.row, 1e-9); equal > 0 && unequal == 0 && t.row[0] == [2]float64{} &&
		(t.all.rows > 2 && t.all.rows*equal >= leastAddends || t.all.rows > 1 && w.areBlank(r.fields[:1])) {
		t.unlabelled = position
	}
	t.all.add(t.row)
	t.section.add(t.row)
	return nil
}

// finish adds the totals that only the end of the file can prove.
func (t *totalFinder) finish() {
	if t.unlabelled > 0 {
		t.found = append(t.found, t.unlabelled)
	}
	if t.top == nil || t.all.rows < 3 {
		return
	}
	for i := range t.top {
		t.top[i] = [2]float64{2 * t.top[i][0], 2 * t.top[i][1]} // all has it too
	}
	if equal, unequal, _ := t.all.match(t.top, rounding/2); equal > 0 && equal >= unequal {
		t.found = slices.Insert(t.found, 0, t.topAt)
	}
}

// amount returns a field's value under each decimal separator, or 0 where it is no number.
func (f *Format) amount(b []byte) (values [2]float64) {
	if b = bytes.TrimSpace(b); len(b) == 0 || !isDigit(b[len(b)-1]) || len(b) > 4 && b[4] == '-' {
		return values
	}
	if value, ok := lexical.ParseFloat(b, 64); ok && !mayBeGrouped(b) {
		return [2]float64{value, value}
	}
	var space [48]byte
	for d, decimal := range []byte(".,") {
		if plain, ok := f.respellNumber(space[:0], b, decimal); ok && len(plain) > 0 && isDigit(cutSign(plain)[0]) && !bytes.ContainsAny(plain[1:], "-/:") {
			values[d], _ = lexical.ParseFloat(plain, 64)
		}
	}
	return values
}

// findTotals reads the whole file for the positions of its totals.
func (l *layout) findTotals(file fs.Reader, buffers *format.Buffers) ([]int64, error) {
	var w window
	defer w.free()
	if err := w.open(file, l, format.Part{End: file.File().Size}, buffers, windowBytes); err != nil {
		return nil, err
	}
	withTotals, finder := *l, newTotalFinder(l.width)
	withTotals.totals = no
	err := w.eachRow(&withTotals, true, finder.see)
	finder.finish()
	return finder.found, err
}

// checkEnd refuses a total at the end of the file. Only a label among the last lines makes it read the file again.
func (r *reader) checkEnd() error {
	if !r.endsFile || r.layout.width == 0 {
		return nil
	}
	r.endsFile = false
	totals, err := fs.Cached(r.file.File(), r.table.factName("csv totals ", r.request.Columns), func() ([]int64, int, error) {
		tail, size := lastBytes(r.tail, r.text), r.end-r.layout.start
		if n := min(size, tailBytes); r.plain && int64(len(tail)) < n {
			tail = make([]byte, n)
			if err := r.file.ReadRange(tail, r.end-n); err != nil {
				return nil, 0, err
			}
		}
		// A label that is all over a long file is one of its values, such as the "All" of a survey's groups.
		if r.countLabels(tail, tailLines) == 0 || size > sampleBytes && r.countLabels(tail, tailBytes) > tailLines/2 {
			return nil, 0, nil
		}
		totals, err := r.layout.findTotals(r.file, r.buffers)
		return slices.Clone(totals[:min(len(totals), 1)]), 8, err
	})
	if err != nil || len(totals) == 0 {
		return err
	}
	return r.errorAt(int(totals[0]-r.start), errTotal)
}

// countLabels returns how many of a text's last so many lines have the label of a total.
func (f *Format) countLabels(text []byte, lines int) (count int) {
	for ; lines > 0 && len(text) > 0; lines-- {
		text = bytes.TrimRight(text, "\r\n")
		start := bytes.LastIndexAny(text, "\r\n") + 1
		if slices.ContainsFunc(bytes.Split(text[start:], []byte{f.delimiter}), isTotalLabel) {
			count++
		}
		text = text[:start]
	}
	return count
}

// lastBytes appends text to tail, and keeps the last tailBytes.
func lastBytes(tail, text []byte) []byte {
	text = text[max(len(text)-tailBytes, 0):]
	return append(slices.Delete(tail, 0, max(len(tail)+len(text)-tailBytes, 0)), text...)
}
