package parquet

import (
	"errors"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/data/vector"
)

// readLevels moves n rows on in the open page. It returns how many have a value and, unless all do, a 1 or 0 for each.
func (c *column) readLevels(n int) (levels []uint32, present int, err error) {
	c.row, c.left = c.row+int64(n), c.left-n
	if c.field.defined == 0 {
		return nil, n, nil
	}
	if all, err := c.levels.skipOnes(n); all || err != nil {
		return nil, n, err
	}
	if levels, err = c.scratch(&c.levelBuffer, n); err != nil {
		return nil, 0, err
	}
	if err := c.levels.read(levels); err != nil {
		return nil, 0, err
	}
	var seen uint32
	for _, level := range levels {
		present += int(level)
		seen |= level
	}
	if seen > 1 {
		return nil, 0, errors.New("a page is damaged: it has a definition level above 1")
	}
	if present == n {
		levels = nil
	}
	return levels, present, nil
}

// decode makes v the next n rows of the open page.
func (c *column) decode(v *vector.Vector, n int, sel []int32) error {
	levels, present, err := c.readLevels(n)
	if err != nil {
		return err
	}
	return c.place(v, n, levels, present, sel)
}

// place makes v n rows: the open page's next values where levels is nil or 1, and NULL elsewhere.
func (c *column) place(v *vector.Vector, n int, levels []uint32, present int, sel []int32) (err error) {
	switch {
	case present == 0:
		v.ResetNull(n)
		return nil
	case c.encoding == spec.RLEDictionary:
		err = c.decodeCodes(v, n, levels, present, sel)
	default:
		if err = c.decodeValues(v, present); err == nil && levels != nil {
			spreadValues(v, levels)
		}
	}
	if err == nil && levels != nil {
		markNulls(v.WritableNulls(), levels)
	}
	return err
}

func (c *column) decodeValues(v *vector.Vector, n int) error {
	if c.encoding == spec.Plain {
		return c.values.read(v, n)
	}
	booleans, err := c.scratch(&c.bitBuffer, n)
	if err != nil {
		return err
	}
	if err := c.codes.read(booleans); err != nil {
		return err
	}
	v.Reset(n)
	for i, b := range booleans {
		v.Ints[i] = int64(b & 1)
	}
	return nil
}

func (c *column) decodeCodes(v *vector.Vector, n int, levels []uint32, present int, sel []int32) error {
	entries := c.dictionary.Values
	if entries.Wide {
		v.ResetWide(n)
	} else {
		v.Reset(n)
	}
	codes := v.SetDict(c.dictionary)
	if err := c.codes.read(codes[:present]); err != nil {
		return err
	}
	if levels != nil {
		spread(codes, levels, present)
	}
	var ok bool
	switch entries.Layout() {
	case vector.LayoutInts:
		ok = lookUp(v.Ints, entries.Ints, codes, sel)
	case vector.LayoutFloats:
		ok = lookUp(v.Floats, entries.Floats, codes, sel)
	case vector.LayoutWides:
		ok = lookUp(v.Wides, entries.Wides, codes, sel)
	default:
		ok, v.Data = lookUp(v.Spans, entries.Spans, codes, sel), entries.Data
	}
	if !ok {
		return errors.New("a page is damaged: it has a code that is not in the dictionary")
	}
	return nil
}

// lookUp sets the selected rows of dst to their entries, and reports whether every code had one.
func lookUp[T any](dst, entries []T, codes []uint32, sel []int32) bool {
	dst = dst[:len(codes)]
	if sel != nil && 2*len(sel) < len(codes) {
		for _, row := range sel {
			code := uint(codes[row])
			if code >= uint(len(entries)) {
				return false
			}
			dst[row] = entries[code]
		}
		return true
	}
	size := uint(len(entries))
	for ; len(codes) >= 4 && len(dst) >= 4; codes, dst = codes[4:], dst[4:] {
		a, b, c, d := uint(codes[0]), uint(codes[1]), uint(codes[2]), uint(codes[3])
		if a >= size || b >= size || c >= size || d >= size {
			return false
		}
		dst[0], dst[1], dst[2], dst[3] = entries[a], entries[b], entries[c], entries[d]
	}
	for i, code := range codes {
		if uint(code) >= size {
			return false
		}
		dst[i] = entries[code]
	}
	return true
}

// spreadValues lengthens v, which holds the values that are present, to a row for each level.
func spreadValues(v *vector.Vector, levels []uint32) {
	present := v.Len()
	v.Resize(len(levels))
	switch v.Layout() {
	case vector.LayoutInts:
		spread(v.Ints, levels, present)
	case vector.LayoutFloats:
		spread(v.Floats, levels, present)
	case vector.LayoutWides:
		spread(v.Wides, levels, present)
	default:
		spread(v.Spans, levels, present)
	}
}

// spread moves the first values, of which at least one is present, to the rows whose level is 1.
// So that it need not branch, a NULL row gets a copy of a neighbour.
func spread[T any](values []T, levels []uint32, present int) {
	values = values[:len(levels)]
	for row, from := len(levels)-1, present-1; row >= 0; row-- {
		values[row] = values[max(from, 0)]
		from -= int(levels[row])
	}
}

func markNulls(nulls vector.Bitmap, levels []uint32) {
	for w := range nulls {
		var word uint64
		for i, level := range levels[64*w : min(64*w+64, len(levels))] {
			word |= uint64(level^1) << (i & 63)
		}
		nulls[w] = word
	}
}
