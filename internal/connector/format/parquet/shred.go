package parquet

import (
	"errors"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/vector"
)

var (
	errLevels  = errors.New("a page is damaged: its repetition and definition levels do not fit the schema")
	errRecords = errors.New("the column is damaged: it does not have as many rows as its row group")
)

// stepEntries bounds the entries that are decoded before they are charged.
const stepEntries = 4096

// entry is a leaf's note of one value, or of a NULL or an empty list above the leaf.
type entry struct{ repetition, definition uint8 }

// shred reads one leaf of a nested column in whole records, which may span pages. Its column counts entries as rows.
type shred struct {
	column
	// floors gives, for each repetition level, the least definition level at which the list that repeats has an element.
	floors []uint8
	// entryBytes is about what an entry can add to the vectors at and above the leaf.
	entryBytes int64

	// record is the next of the group's records, and total the number of the chunk's entries.
	record, records, total int64
	// page is the open page's place in the offset index, if there is one.
	page int
	// ahead holds the repetition levels of the open page's next entries, since only the entry after a record shows its end.
	ahead       []uint32
	aheadBuffer format.Buffer
	// last is the definition level of the latest entry.
	last uint8

	// entries are those of the records last read.
	entries []entry
}

func (s *shred) start(chunk *chunkMetadata, index *pageMap, records int64) {
	s.column.start(chunk, index)
	s.record, s.records, s.total, s.page, s.ahead, s.last = 0, records, chunk.Values, -1, nil, 0
}

func (s *shred) free() {
	s.column.free()
	s.pages.buffers.Free(&s.aheadBuffer)
}

// read takes the entries of n records from first. Unless v is nil, it makes v the leaf's values in them.
func (s *shred) read(v *vector.Vector, first int64, n int) error {
	s.refund()
	if s.entries = s.entries[:0]; v != nil {
		v.Reset(0)
	}
	if err := s.seekRecord(first); err != nil {
		return err
	}
	return s.walk(int64(n), true, v)
}

func (s *shred) seekRecord(record int64) (err error) {
	if s.index != nil {
		if page := s.index.pageOf(record); page != s.page {
			if s.record, err = s.open(page); err != nil {
				return err
			}
		}
	}
	// Without repetition, a page's header tells how many records it has.
	for s.index == nil && s.field.repetition == 0 && s.record+int64(s.left) <= record {
		s.record, s.row, s.ahead = s.record+int64(s.left), s.row+int64(s.left), nil
		if err = s.nextDataPage(); err == nil && s.record+int64(s.left) > record {
			err = s.openPage()
		}
		if err != nil {
			return err
		}
	}
	return s.walk(record-s.record, false, nil)
}

// open opens a page of the offset index, which starts with a record, and returns that record's number.
func (s *shred) open(page int) (int64, error) {
	first, err := s.jump(page)
	if err != nil {
		return 0, err
	}
	s.page, s.ahead, s.last = page, nil, 0
	return first, s.openPage()
}

// walk moves over n records, keeping their entries if told to.
func (s *shred) walk(n int64, keep bool, v *vector.Vector) error {
	if n == 0 {
		return nil
	}
	for end := s.record + n; ; {
		if more, err := s.lookAhead(s.record == end); !more || err != nil {
			return err
		}
		count, record := 0, s.record
		for _, repetition := range s.ahead {
			if repetition == 0 {
				if record == end {
					break
				}
				record++
			}
			count++
		}
		switch {
		case count == 0 && end == s.records:
			return errRecords
		case count == 0 && s.index != nil && end >= s.index.end(s.page):
			return errOffsetIndex
		case count == 0:
			return nil
		}
		s.record = record
		if err := s.step(count, keep, v); err != nil {
			return err
		}
	}
}

// lookAhead makes ahead non-empty. If the last record wanted has begun, it reports false where that cannot go on.
func (s *shred) lookAhead(begun bool) (more bool, err error) {
	if len(s.ahead) > 0 {
		return true, nil
	}
	for s.left == 0 {
		switch {
		case s.index != nil && s.record != s.index.end(s.page):
			err = errOffsetIndex
		case begun && (s.index != nil || s.field.repetition == 0 || s.row >= s.total):
			return false, nil
		case s.index != nil:
			_, err = s.open(s.page + 1)
		default:
			if err = s.nextDataPage(); err == nil && s.left > 0 {
				err = s.openPage()
			}
		}
		if err != nil {
			return false, err
		}
	}
	if s.index == nil && int64(s.left) > s.total-s.row {
		return false, errRecords
	}
	if s.ahead, err = s.scratch(&s.aheadBuffer, min(s.left, stepEntries)); err != nil {
		return false, err
	}
	return true, readOrClear(&s.repetitions, s.ahead)
}

// readOrClear fills dst with the next levels. Those that can only be 0 are not stored.
func readOrClear(levels *hybrid, dst []uint32) error {
	if levels.width == 0 {
		clear(dst)
		return nil
	}
	return levels.read(dst)
}

// step moves over the next n entries, which are within ahead.
func (s *shred) step(n int, keep bool, v *vector.Vector) error {
	levels, err := s.scratch(&s.levelBuffer, n)
	if err != nil {
		return err
	}
	if err := readOrClear(&s.levels, levels); err != nil {
		return err
	}
	at := len(s.entries)
	if keep {
		if err := s.charge(int64(n) * s.entryBytes); err != nil {
			return err
		}
	}
	s.entries = append(s.entries, make([]entry, n)...)
	entries := s.entries[at:]
	if !keep {
		s.entries = s.entries[:at]
	}
	// The levels are overwritten with a 1 or 0 for each of the leaf's own rows, as a flat column has them.
	exists, defined, last := uint32(s.field.exists), uint32(s.field.defined), uint32(s.last)
	rows, present := 0, 0
	for i, repetition := range s.ahead[:n] {
		definition := levels[i]
		if int(repetition) >= len(s.floors) || definition > defined || min(definition, last) < uint32(s.floors[repetition]) {
			return errLevels
		}
		entries[i], last = entry{uint8(repetition), uint8(definition)}, definition
		if levels[rows] = 0; definition == defined {
			levels[rows] = 1
			present++
		}
		if definition >= exists {
			rows++
		}
	}
	s.ahead, s.left, s.row, s.last = s.ahead[n:], s.left-n, s.row+int64(n), uint8(last)
	if v == nil {
		return s.skipValues(present)
	}
	if levels = levels[:rows]; present == rows {
		levels = nil
	}
	if s.piece == nil {
		s.piece = vector.New(s.valueType)
	}
	if err := s.place(s.piece, rows, levels, present, nil); err != nil {
		return err
	}
	if levels != nil && len(s.piece.Spans) > 0 {
		// A NULL has its neighbour's span, whose text need not be copied again.
		for i, level := range levels {
			s.piece.Spans[i].Len *= level
		}
	}
	return s.appendPiece(v)
}
