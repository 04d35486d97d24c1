package join

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/order"
)

// nullCode stands for NULL where it equals NULL. It is below every rank.
const nullCode = -1

// axis gives the values of a build column codes, which are integers in the same order, so that an index has one type of key.
// A number is its own code if it can be. Otherwise the distinct values get 1, 3, 5 and so on, which leaves the even codes for
// the probe values between them. No build value has the least or the greatest int64, so those can stand for what lies beyond.
type axis struct {
	// distinct is nil if numbers are their own codes.
	distinct *vector.Vector
	// prefixes, for text, has the prefix of each distinct value after so many bytes that they all share.
	prefixes []int64
	shared   int
}

// newAxis writes the code of each value. With ranked set, a NULL gets nullCode; without, any code.
func newAxis(ctx context.Context, step *operator.Step, values *vector.Vector, codes []int64, ranked bool) (*axis, error) {
	switch layout := values.Layout(); {
	case !ranked && layout == vector.LayoutFloats:
		for i, x := range values.Floats {
			codes[i] = sorter.OrderedFloat(x)
		}
		return &axis{}, nil
	case !ranked && layout == vector.LayoutInts && !slices.Contains(values.Ints, math.MinInt64) && !slices.Contains(values.Ints, math.MaxInt64):
		copy(codes, values.Ints)
		return &axis{}, nil
	}
	a := &axis{distinct: vector.New(values.Type)}
	defer a.index()
	var fresh []int32
	return a, sortRows(ctx, step, []*vector.Vector{values}, values.Len(), func(sorted []*vector.Vector, rows []int64) {
		v, count := sorted[0], a.distinct.Len()
		last, at := a.distinct, count-1
		fresh = fresh[:0]
		for i, row := range rows {
			if v.IsNull(i) {
				codes[row] = nullCode
				continue
			}
			if at < 0 || vector.Compare(last, at, v, i) != 0 {
				fresh, last, at = append(fresh, int32(i)), v, i
			}
			codes[row] = int64(2*(count+len(fresh)) - 1)
		}
		if len(fresh) > 0 {
			a.distinct.Append(v, fresh)
		}
	})
}

// index notes the prefixes of text, once all distinct values are there.
func (a *axis) index() {
	n := a.distinct.Len()
	if n == 0 || !a.distinct.Type.Kind.IsText() {
		return
	}
	first, last := a.distinct.Bytes(0), a.distinct.Bytes(n-1)
	for a.shared < min(len(first), len(last)) && first[a.shared] == last[a.shared] {
		a.shared++
	}
	a.prefixes = memory.Alloc[int64](n)
	for i := range a.prefixes {
		a.prefixes[i] = prefix(a.distinct.Bytes(i)[a.shared:])
	}
}

// prefix returns the first eight bytes of a text as a number that never descends where texts ascend.
func prefix(text []byte) int64 {
	var padded [8]byte
	copy(padded[:], text)
	return int64(binary.BigEndian.Uint64(padded[:]) ^ 1<<63)
}

// place returns the codes of some probe values among those of the build values. A NULL gets any code.
// They are valid until the workspace's next use.
func (a *axis) place(w *workspace, v *vector.Vector, rows []int32) []int64 {
	codes := w.codes.Take(len(rows))
	if a.distinct == nil {
		for i, row := range rows {
			codes[i] = ownCode(v, row)
		}
		return codes
	}
	ties := w.ties.Take(len(rows))
	for i := range ties {
		ties[i] = span{to: int32(a.distinct.Len())}
	}
	if a.prefixes != nil && v.Type.Kind.IsText() {
		shared, within := a.distinct.Bytes(0)[:a.shared], w.prefixes.Take(len(rows))
		for i, row := range rows {
			// A text that starts otherwise lies before or after them all, which the comparisons below find out.
			within[i] = allCodes
			if rest, ok := bytes.CutPrefix(v.Bytes(int(row)), shared); ok {
				within[i] = interval{prefix(rest), prefix(rest)}
			}
		}
		w.narrow(ties, a.prefixes, within)
	}
	for i, row := range rows {
		if v.IsNull(int(row)) {
			continue
		}
		from := int(ties[i].from)
		rank, found := sort.Find(int(ties[i].to)-from, func(at int) int { return compare(v, int(row), a.distinct, from+at) })
		if codes[i] = int64(2 * (from + rank)); found {
			codes[i]++
		}
	}
	return codes
}

func ownCode(v *vector.Vector, row int32) int64 {
	switch {
	case v.IsNull(int(row)):
		return 0
	case v.Type.Kind.IsFloat():
		return sorter.OrderedFloat(v.Floats[row])
	case !v.Wide:
		return v.Ints[row]
	case v.Wides[row].Fits64():
		return v.Wides[row].Int64()
	case v.Wides[row].Hi < 0:
		return math.MinInt64
	default:
		return math.MaxInt64
	}
}

// compare orders two values as the comparison operators do, which take exact numbers of any two scales.
func compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	if a.Type.Scale != b.Type.Scale {
		return decimal.Compare(a.Decimal(i), int(a.Type.Scale), b.Decimal(j), int(b.Type.Scale))
	}
	return vector.Compare(a, i, b, j)
}

// admitted returns, for some probe rows, the codes of the build values that all the bounds admit. Each bound has a column.
// They are valid until the next call.
func (a *axis) admitted(w *workspace, bounds []bound, columns []*vector.Vector, rows []int32) []interval {
	within := w.admitted.Take(len(rows))
	for i := range within {
		within[i] = allCodes
	}
	for c, b := range bounds {
		for i, code := range a.place(w, columns[c], rows) {
			next := b.admits(code, columns[c].IsNull(int(rows[i])))
			within[i] = interval{max(within[i].least, next.least), min(within[i].greatest, next.greatest)}
		}
	}
	return within
}

func (b bound) admits(code int64, null bool) interval {
	if null && b.nullsEqual {
		return interval{nullCode, nullCode}
	} else if null {
		return noCodes
	}
	switch b.orders {
	case function.Less:
		return interval{math.MinInt64, max(code, math.MinInt64+1) - 1}
	case function.Less | function.Equal:
		return interval{math.MinInt64, code}
	case function.Greater:
		return interval{min(code, math.MaxInt64-1) + 1, math.MaxInt64}
	case function.Greater | function.Equal:
		return interval{code, math.MaxInt64}
	default:
		return interval{code, code}
	}
}

func (a *axis) footprint() int64 {
	if a.distinct == nil {
		return 0
	}
	return a.distinct.Footprint() + memory.SizeOf(a.prefixes)
}

func (a *axis) release() {
	if a.distinct != nil {
		a.distinct.Release()
		memory.Free(a.prefixes)
	}
}

// sortRows sorts n rows by all their columns, and passes them to visit a batch at a time, with their former numbers.
func sortRows(ctx context.Context, step *operator.Step, columns []*vector.Vector, n int, visit func(sorted []*vector.Vector, rows []int64)) error {
	var columnTypes []types.Type
	for _, column := range columns {
		columnTypes = append(columnTypes, column.Type)
	}
	columnTypes = append(columnTypes, types.Of(types.Int))
	s, err := sorter.New(order.SorterOptions(step, columnTypes, keyOrder(len(columns))))
	if err != nil {
		return err
	}
	defer order.Close(s, step.Stats)
	part, rows := vector.NewBatch(columnTypes), memory.Alloc[int32](step.BatchSize)
	defer part.Release()
	defer memory.Free(rows)
	for from := 0; from < n; from += len(rows) {
		part.Len = min(len(rows), n-from)
		vector.Count(rows, from)
		for c, column := range columns {
			part.Cols[c].Gather(column, rows[:part.Len])
		}
		numbers := part.Cols[len(columns)]
		numbers.Reset(part.Len)
		for i := range numbers.Ints {
			numbers.Ints[i] = int64(from + i)
		}
		if err := s.Add(ctx, part); err != nil {
			return err
		}
		if err := step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
	for {
		b, err := s.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		visit(b.Cols[:len(columns)], b.Cols[len(columns)].Ints)
		if err := step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
}
