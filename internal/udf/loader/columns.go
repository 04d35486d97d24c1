package loader

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/host"
)

// badReply is a reply that breaks the calling convention or holds a value outside its type.
type badReply struct{ error }

func badReplyf(format string, args ...any) error {
	return badReply{fmt.Errorf("it returned "+format, args...)}
}

func passes(params []bundle.Parameter, args *vector.Batch, row int32) bool {
	for i, v := range args.Cols {
		if !params[i].Nullable && v.IsNull(int(row)) {
			return false
		}
	}
	return true
}

func anyPasses(params []bundle.Parameter, args *vector.Batch) bool {
	return slices.ContainsFunc(args.Selected(), func(row int32) bool { return passes(params, args, row) })
}

// passing returns the rows that the function is called for.
func (ch *child) passing(params []bundle.Parameter, args *vector.Batch) []int32 {
	if !slices.ContainsFunc(args.Cols, func(v *vector.Vector) bool { return v.Nulls.Any() }) {
		return args.Selected()
	}
	ch.rows = ch.rows[:0]
	for _, row := range args.Selected() {
		if passes(params, args, row) {
			ch.rows = append(ch.rows, row)
		}
	}
	return ch.rows
}

func (ch *child) startRequest() {
	ch.request = append(ch.request[:0], make([]byte, host.RequestHeaderSize)...)
}

func (ch *child) appendBatch(columns []*vector.Vector, rows []int32) {
	ch.request = abi.AppendHeader(ch.request, uint32(len(rows)), uint32(len(columns)))
	for _, v := range columns {
		encode(v, rows, &ch.column)
		ch.request = abi.AppendColumn(ch.request, &ch.column)
	}
}

// encode passes a NULL as zero or empty, so that no stale value reaches a function.
func encode(v *vector.Vector, rows []int32, c *abi.Column) {
	c.Reset(len(rows))
	slots := c.Slots[:len(rows)]
	switch v.Layout() {
	case vector.LayoutSpans:
		// A request past the limit is refused whole, so there is no point in making it any larger.
		for i, row := range rows {
			if !v.IsNull(int(row)) && len(c.Text) <= abi.MaxMessage {
				c.Text = append(c.Text, v.Bytes(int(row))...)
			}
			slots[i] = uint64(len(c.Text))
		}
	case vector.LayoutFloats:
		for i, row := range rows {
			slots[i] = math.Float64bits(v.Floats[row])
		}
	case vector.LayoutWides:
		for i, row := range rows {
			slots[i] = v.Wides[row].Lo
		}
	default:
		for i, row := range rows {
			slots[i] = uint64(v.Ints[row])
		}
	}
	if !v.Nulls.Any() {
		return
	}
	for i, row := range rows {
		if v.IsNull(int(row)) {
			c.SetNull(i)
			if !v.Type.Kind.IsText() {
				slots[i] = 0
			}
		}
	}
}

// readBatch points ch.views into a reply.
func (ch *child) readBatch(src []byte, columns int) (rows int, rest []byte, err error) {
	ch.views = slices.Grow(ch.views[:0], columns)[:columns]
	if rows, rest, err = abi.ReadBatch(src, ch.views); err != nil {
		return 0, nil, badReplyf("a malformed reply: %w", err)
	}
	return rows, rest, nil
}

// decode checks a column that a function returned, and writes its values to the given rows of out, one for each.
func decode(c *abi.Column, out *vector.Vector, rows []int32) error {
	slots := c.Slots[:len(rows)]
	switch kind := out.Type.Kind; {
	case kind.IsText():
		if err := decodeText(c, out, rows); err != nil {
			return err
		}
	case kind == types.Float:
		for i, row := range rows {
			out.Floats[row] = float64(float32(math.Float64frombits(slots[i])))
		}
	case kind == types.Double:
		for i, row := range rows {
			out.Floats[row] = math.Float64frombits(slots[i])
		}
	default:
		least, greatest := rangeOf(out.Type)
		for i, row := range rows {
			x := int64(slots[i])
			if x < least || x > greatest {
				if !c.IsNull(i) {
					return badReplyf("a value outside the range of %s", out.Type)
				}
				x = 0
			}
			out.Ints[row] = x
		}
	}
	for i := 0; len(c.Nulls) > 0 && i < len(rows); i++ {
		if c.IsNull(i) {
			out.SetNull(int(rows[i]))
		}
	}
	return nil
}

func decodeText(c *abi.Column, out *vector.Vector, rows []int32) error {
	if len(out.Data)+len(c.Text) > vector.MaxDataBytes {
		return badReply{vector.ErrTooMuchText}
	}
	base := out.GrowData(len(c.Text))
	copy(out.Data[base:], c.Text)
	for i, row := range rows {
		start, end := c.Bounds(i)
		if end < start || end > uint64(len(c.Text)) {
			return badReplyf("a text offset that is out of order or range")
		}
		if out.Type.Kind == types.String && !c.IsNull(i) && !utf8.Valid(c.Text[start:end]) {
			return badReplyf("a STRING that is not valid UTF-8")
		}
		out.Spans[row] = vector.Span{Off: uint32(base) + uint32(start), Len: uint32(end - start)}
	}
	return nil
}

func rangeOf(t types.Type) (least, greatest int64) {
	switch t.Kind {
	case types.Boolean:
		return 0, 1
	case types.Date:
		return lexical.MinDate, lexical.MaxDate
	case types.Timestamp:
		return lexical.MinTimestamp, lexical.MaxTimestamp
	case types.Decimal:
		for range t.Precision {
			greatest = greatest*10 + 9
		}
		return -greatest, greatest
	default:
		return t.Kind.IntegerRange()
	}
}
