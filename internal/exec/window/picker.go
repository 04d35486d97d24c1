package window

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// picker computes the functions that give the value of another row: LAG, LEAD, FIRST_VALUE, LAST_VALUE and NTH_VALUE.
// Each counts so many rows into a span, from its start or from its end.
type picker struct {
	call   *pb.WindowCall
	frames *framer
	// column is the position of the value among the stretch's values.
	column int
	// present marks the stretch's rows whose value is not NULL, if NULLs are ignored.
	present *marks

	rows, missing []int32
	fallbacks     *vector.Vector
}

func newPicker(step *operator.Step, call *pb.WindowCall, frames *framer, s *stretch) *picker {
	value := call.GetColumns()[0]
	p := &picker{call: call, frames: frames, column: s.need(value), fallbacks: step.Arena.New(step.In[value])}
	if call.GetIgnoreNulls() {
		if s.present[value] == nil {
			s.present[value] = &marks{}
		}
		p.present = s.present[value]
	}
	return p
}

func (p *picker) compute(_ context.Context, s *stretch, at *places, out *vector.Vector) error {
	args := operator.Pick(at.rows.Cols, p.call.GetColumns())
	frames, err := p.frames.find(s, at)
	if err != nil {
		return err
	}
	p.rows, p.missing = p.rows[:0], p.missing[:0]
	var unknown []int
	for i, frame := range frames {
		own, count := at.of[i].row, int64(1)
		row, found := own, true
		if len(args) > 1 {
			count = args[1].Ints[i]
		}
		if len(args) > 1 && args[1].IsNull(i) {
			unknown = append(unknown, i)
		} else if within, n, err := p.target(&at.of[i], frame, count); err != nil {
			return err
		} else if n != 0 {
			row, found = p.nth(within, n)
		}
		if !found {
			row, p.missing = own, append(p.missing, int32(i))
		}
		p.rows = append(p.rows, row)
	}

	if err := p.fetch(s, out); err != nil {
		return err
	}
	for _, i := range p.missing {
		if len(args) < 3 {
			out.SetNull(int(i))
		} else if out.IsNull(int(i)) {
			out.Nulls.Clear(int(i))
		}
	}
	if len(args) == 3 {
		p.fallbacks.Gather(args[2], p.missing)
		out.Scatter(p.fallbacks, p.missing)
	}
	for _, i := range unknown {
		out.SetNull(i)
	}
	return nil
}

// fetch copies the values of the picked rows, a page at a time.
func (p *picker) fetch(s *stretch, out *vector.Vector) error {
	out.Reset(0)
	for rows := p.rows; len(rows) > 0; {
		page, err := s.values.Page(rows[0])
		if err != nil {
			return err
		}
		n := 0
		for ; n < len(rows) && page.Has(rows[n]); n++ {
			rows[n] -= page.First
		}
		out.Append(page.Cols[p.column], rows[:n])
		rows = rows[n:]
	}
	return nil
}

// target returns the span to count into, and how far: from its start if positive, from its end if negative,
// and not at all, which picks the row itself, if 0.
func (p *picker) target(at *place, frame span, count int64) (within span, n int64, err error) {
	switch p.call.GetFunction() {
	case "FIRST_VALUE":
		return frame, 1, nil
	case "LAST_VALUE":
		return frame, -1, nil
	case "NTH_VALUE":
		n, err = positive(p.call, count)
		return frame, n, err
	case "LAG":
		count = -count
	}
	if count < 0 {
		return span{at.partition.from, at.row}, count, nil
	}
	return span{at.row + 1, at.partition.to}, count, nil
}

func (p *picker) nth(within span, n int64) (row int32, found bool) {
	if p.present != nil {
		within = span{p.present.before(within.from), p.present.before(within.to)}
	}
	switch length := int64(within.len()); {
	case n > length || n < -length:
		return 0, false
	case n > 0:
		row = within.from + int32(n) - 1
	default:
		row = within.to + int32(n)
	}
	if p.present != nil {
		row = p.present.nth(row)
	}
	return row, true
}

func (*picker) forget() {}
