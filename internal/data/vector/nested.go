package vector

import "slices"

// GatherOrNull is Gather for rows among which a negative one stands for NULL. It may change rows.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) {
	present := slices.IndexFunc(rows, func(row int32) bool { return row >= 0 })
	if present < 0 {
		v.ResetNull(len(rows))
		return
	}
	var absent Bitmap
	for i, row := range rows {
		if row < 0 {
			if absent == nil {
				absent = make(Bitmap, BitmapWords(len(rows)))
			}
			absent.Set(i)
			rows[i] = rows[present]
		}
	}
	v.Gather(src, rows)
	if absent != nil {
		v.AddNulls(&Vector{Nulls: absent})
		v.Const = false
	}
}

// Elements returns the range of the children's rows that row i of an ARRAY or MAP holds. It is empty for a NULL.
func (v *Vector) Elements(i int) (from, to int) {
	if v.IsNull(i) {
		return 0, 0
	}
	s := v.Spans[i]
	return int(s.Off), int(s.Off) + int(s.Len)
}

// RowSize estimates the bytes of a copy of row i.
func (v *Vector) RowSize(i int) int { return v.rangeSize(i, i+1) }

// rangeSize bounds the encoding of some rows from above, but for headerSize. It counts elements once
// for each list that holds them, as a copy does, and not at all if none does.
func (v *Vector) rangeSize(from, to int) int {
	const valueAndNullBit = 9
	size := valueAndNullBit * (to - from)
	switch v.Layout() {
	case LayoutWides:
		size += 8 * (to - from)
	case LayoutSpans:
		for _, s := range v.Spans[from:to] {
			size += int(s.Len)
		}
	case LayoutLists:
		for i := from; i < to; i++ {
			first, end := v.Elements(i)
			size += v.childrenSize(first, end)
		}
	case LayoutFields:
		size += v.childrenSize(from, to)
	default:
	}
	return size
}

func (v *Vector) childrenSize(from, to int) (size int) {
	if from == to {
		return 0
	}
	for _, child := range v.Children {
		size += child.rangeSize(from, to)
	}
	return size
}

// headerSize bounds the part of the encoding that does not grow with the rows.
func (v *Vector) headerSize() int {
	size := 2 + 8
	for _, child := range v.Children {
		size += child.headerSize()
	}
	return size
}

func (v *Vector) nestedSize(sel []int32) int {
	size := v.headerSize()
	if sel == nil {
		return size + v.rangeSize(0, v.rows)
	}
	for _, row := range sel {
		size += v.RowSize(int(row))
	}
	return size
}
