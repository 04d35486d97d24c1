package sorter

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

// cutoff is the last row that a Top-N keeps so far. Only rows that come before it can enter.
type cutoff struct {
	row      *vector.Batch
	selected []int32
}

func (c *cutoff) release() {
	if c.row != nil {
		c.row.Release()
	}
	memory.Free(c.selected)
	*c = cutoff{}
}

// filter returns the rows of b that come before the cut-off. They are valid until the next call.
func (c *cutoff) filter(keys []Key, b *vector.Batch) []int32 {
	if len(keys) == 0 {
		return nil
	}
	rows := b.Selected()
	kept, n := take(&c.selected, len(rows)), 0
	for _, row := range candidates(kept, keys[0], b.Cols[keys[0].Column], rows, c.row.Cols[keys[0].Column]) {
		if Compare(keys, b, int(row), c.row, 0) < 0 {
			kept[n] = row
			n++
		}
	}
	return kept[:n]
}

// candidates drops the rows that one word of the first key puts after the bound's row 0, which is nearly all of them.
func candidates(kept []int32, key Key, v *vector.Vector, rows []int32, bound *vector.Vector) []int32 {
	if bound.IsNull(0) || bound.Wide || v.Wide {
		return rows
	}
	// A NULL's value is arbitrary, so the NULLs that can enter are kept whatever it is.
	var nulls vector.Bitmap
	if !key.NullsLast {
		nulls = v.Nulls
	}
	flip, n := onesIf(key.Descending), 0
	switch v.Layout() {
	case vector.LayoutInts:
		values, limit := v.Ints, bound.Ints[0]^int64(flip)
		for _, row := range rows {
			if values[row]^int64(flip) <= limit || nulls.Has(int(row)) {
				kept[n] = row
				n++
			}
		}
	case vector.LayoutFloats:
		values, limit := v.Floats, OrderedFloat(bound.Floats[0])^int64(flip)
		for _, row := range rows {
			if OrderedFloat(values[row])^int64(flip) <= limit || nulls.Has(int(row)) {
				kept[n] = row
				n++
			}
		}
	default:
		limit := textWord(bound.Data, bound.Spans[0], 0) ^ flip
		for _, row := range rows {
			if textWord(v.Data, v.Spans[row], 0)^flip <= limit || nulls.Has(int(row)) {
				kept[n] = row
				n++
			}
		}
	}
	return kept[:n]
}
