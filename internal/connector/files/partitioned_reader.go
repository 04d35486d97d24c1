package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// errOtherValue ends the error for a file that contradicts its directory.
var errOtherValue = errors.New("to read the files' values, declare the table's columns without PARTITIONED BY")

// partitionedReader gives the partition columns the values of a file's directories, and fails if the file holds others.
type partitionedReader struct {
	format.Reader
	positions []int
	fields    []types.Field
	// checksOnly skips the rows whose bounds show that they agree with the directories.
	checksOnly bool

	stored *format.Request
	// levels gives each wanted column its level among the directories, or -1.
	levels []int

	path    string
	values  []types.Value
	rows    int
	unequal []bool
	first   []int32
}

// storedPart returns the request for the format, in which the partition columns come last and are optional.
func (p *partitionedReader) storedPart(whole *format.Request) *format.Request {
	if p.stored != nil {
		return p.stored
	}
	stored := *whole
	stored.Columns, stored.Optional, stored.Wanted = append(without(whole.Columns, p.positions), p.fields...), len(p.fields), nil
	for _, column := range whole.Wanted {
		level, position := slices.Index(p.positions, column), column
		for _, skipped := range p.positions {
			if skipped < column {
				position--
			}
		}
		if level >= 0 {
			position = len(stored.Columns) - len(p.fields) + level
		}
		p.levels, stored.Wanted = append(p.levels, level), append(stored.Wanted, position)
	}
	if p.checksOnly {
		stored.MayMatch = p.mayDisagree
	} else if whole.MayMatch != nil {
		stored.MayMatch = func(bounds func(int) format.Bounds) bool {
			return whole.MayMatch(func(wanted int) format.Bounds {
				if p.levels[wanted] < 0 {
					return bounds(wanted)
				}
				return format.Bounds{}
			})
		}
	}
	p.stored = &stored
	return p.stored
}

func (p *partitionedReader) mayDisagree(bounds func(int) format.Bounds) bool {
	for wanted, level := range p.levels {
		if b := bounds(wanted); !b.AllNulls && (!b.HasRange || b.Min.Compare(p.values[level]) != 0 || b.Max.Compare(p.values[level]) != 0) {
			return true
		}
	}
	return false
}

// enter takes the values from a file's directories. The listing has checked that the last of them are the table's.
func (p *partitionedReader) enter(path string) (err error) {
	if p.values == nil || fs.ParentOf(path) != fs.ParentOf(p.path) || fs.IsWritten(path) != fs.IsWritten(p.path) {
		p.values, err = valuesAt(path, p.fields, cmp.Or(p.stored.Zone, time.UTC))
	}
	p.path = path
	return err
}

func (p *partitionedReader) Next() (_ int, err error) {
	p.rows, err = p.Reader.Next()
	return p.rows, err
}

func (p *partitionedReader) Load(wanted int, v *vector.Vector, sel []int32) error {
	level, err := p.levels[wanted], p.Reader.Load(wanted, v, sel)
	if level < 0 || err != nil {
		return err
	}
	if !v.Const || !v.IsNull(0) {
		if err := p.compare(level, v, sel); err != nil {
			return err
		}
	}
	v.Fill(p.values[level], p.rows)
	return nil
}

// compare takes the values that a file has for a partition column. A NULL there is a value left out.
func (p *partitionedReader) compare(level int, held *vector.Vector, rows []int32) error {
	if rows == nil {
		rows = vector.Sequence(p.rows)
	}
	if len(p.first) < len(rows) {
		p.first, p.unequal = make([]int32, len(rows)), make([]bool, len(rows))
	}
	field := p.fields[level]
	named := vector.FromValues(field.Type, p.values[level])
	defer named.Release()
	clear(p.unequal)
	if !vector.MarkUnequal(held, rows, named, p.first[:len(rows)], p.unequal[:len(rows)]) {
		return nil
	}
	for i, row := range rows {
		if p.unequal[i] && !held.IsNull(int(row)) {
			return fmt.Errorf("%s holds %.100s for column %q, but its partition directory says %.100s; %w",
				p.path, lexical.Format(held.Value(int(row)), field.Type), field.Name, lexical.Format(p.values[level], field.Type), errOtherValue)
		}
	}
	return nil
}
