// Package datagen makes up the rows of a table. A value depends only on its column's name and its row's number,
// so every scan of a table sees the same rows, however it is split.
package datagen

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Table generates rows.
type Table struct {
	// Rows is their number.
	Rows    int64
	columns []*column
}

// New returns the table that Flink's options for this connector describe.
func New(columns []types.Field, options map[string]string) (*Table, error) {
	if len(columns) == 0 {
		return nil, errors.New("a datagen table needs its columns declared")
	}
	t, s := &Table{}, &settings{options: options, known: []string{"rows-per-second"}}
	t.Rows = s.integer("number-of-rows", -1, 0, math.MaxInt64)
	for _, field := range columns {
		c := s.column("fields."+field.Name, field.Type)
		if t.columns = append(t.columns, c); c.sequence && (t.Rows < 0 || c.span < uint64(t.Rows)) {
			t.Rows = int64(min(c.span, math.MaxInt64-1)) + 1
		}
	}
	if s.err == nil {
		s.err = format.CheckOptions("fields", options, s.known)
	}
	if s.err == nil && t.Rows < 0 {
		s.err = errors.New("a datagen table needs an end: set 'number-of-rows', or make a column a sequence")
	}
	return t, s.err
}

// settings reads options, and keeps the first fault and the names asked for.
type settings struct {
	options map[string]string
	known   []string
	err     error
}

func (s *settings) get(name string) (string, bool) {
	s.known = append(s.known, name)
	text, ok := s.options[name]
	return text, ok
}

func (s *settings) fail(name, message string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("option '%s': %s", name, fmt.Sprintf(message, args...))
	}
}

func (s *settings) integer(name string, fallback, least, greatest int64) int64 {
	return number(s, name, fallback, least, greatest, func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
}

func (s *settings) float(name string, fallback, least, greatest float64) float64 {
	return number(s, name, fallback, least, greatest, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
}

func number[T int64 | float64](s *settings, name string, fallback, least, greatest T, parse func(string) (T, error)) T {
	text, ok := s.get(name)
	if !ok {
		return fallback
	}
	if n, err := parse(text); err == nil && n >= least && n <= greatest {
		return n
	}
	s.fail(name, "%.50q is not a number from %v to %v", text, least, greatest)
	return fallback
}

// choice reports whether an option has the second of two values. The first is its default.
func (s *settings) choice(name, first, second string) bool {
	text, ok := s.get(name)
	if ok && text != first && text != second {
		s.fail(name, "%.50q is neither '%s' nor '%s'", text, first, second)
	}
	return text == second
}

// Statistics describes the table for the planner.
func (t *Table) Statistics() *format.Stats {
	stats := &format.Stats{Rows: t.Rows, Columns: make([]format.ColumnStats, len(t.columns))}
	for i, c := range t.columns {
		if c.kind.IsInteger() {
			stats.Columns[i] = format.ColumnStats{
				Min: types.Value{Int: c.least}, Max: types.Value{Int: c.least + int64(c.span)}, HasRange: true,
				Distinct: int64(min(c.span, uint64(max(t.Rows, 1)-1))) + 1,
			}
		}
		stats.Columns[i].Nulls = int64(c.nullRate * float64(t.Rows))
	}
	return stats
}

// Open returns a reader of the rows from one up to another.
func (t *Table) Open(from, to int64, request *format.Request) format.Reader {
	var widest int64 = 1
	for _, wanted := range request.Wanted {
		widest += t.columns[wanted].bytes()
	}
	return &reader{table: t, wanted: request.Wanted, next: from, end: to, size: max(1, min(int64(request.BatchSize), batchBytes/widest))}
}

// batchBytes makes batches of long rows shorter.
const batchBytes = 4 << 20

type reader struct {
	table                  *Table
	wanted                 []int
	first, next, end, size int64
}

func (r *reader) Next() (int, error) {
	r.first = r.next
	r.next += min(r.size, r.end-r.next)
	return int(r.next - r.first), nil
}

func (r *reader) Load(wanted int, v *vector.Vector, _ []int32) error {
	r.table.columns[r.wanted[wanted]].fill(v, uint64(r.first), int(r.next-r.first))
	return nil
}

func (*reader) Close() {}
