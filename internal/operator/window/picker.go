package window

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/vector"
)

// picker computes the functions that give the value of another row: LAG, LEAD, FIRST_VALUE, LAST_VALUE and NTH_VALUE.
// Each counts so many rows into a span, from its start or from its end.
type picker struct {
	call   *pb.WindowCall
	frames *framer
	// present lists the stretch's rows whose value is not NULL, if NULLs are ignored.
	present []int32

	rows, missing, missingRows []int32
	fallbacks                  *vector.Vector
}

func newPicker(step *operator.Step, call *pb.WindowCall, frames *framer) *picker {
	return &picker{call: call, frames: frames, fallbacks: step.Arena.New(step.In[call.GetColumns()[0]])}
}

func (p *picker) compute(_ context.Context, s *stretch, at *places, out *vector.Vector) error {
	args := operator.Pick(s.columns, p.call.GetColumns())
	if p.call.GetIgnoreNulls() && p.present == nil {
		p.present = []int32{}
		for row := range s.len() {
			if !args[0].IsNull(row) {
				p.present = append(p.present, int32(row))
			}
		}
	}
	p.rows, p.missing, p.missingRows = p.rows[:0], p.missing[:0], p.missingRows[:0]
	var unknown []int
	for i, frame := range p.frames.find(s, at) {
		own, count := at.of[i].row, int64(1)
		row, found := own, true
		if len(args) > 1 {
			count = args[1].Ints[own]
		}
		if len(args) > 1 && args[1].IsNull(int(own)) {
			unknown = append(unknown, i)
		} else if within, n, err := p.target(&at.of[i], frame, count); err != nil {
			return err
		} else if n != 0 {
			row, found = p.nth(within, n)
		}
		if !found {
			row, p.missing, p.missingRows = own, append(p.missing, int32(i)), append(p.missingRows, own)
		}
		p.rows = append(p.rows, row)
	}

	out.Reset(0)
	out.Append(args[0], p.rows)
	for _, i := range p.missing {
		if len(args) < 3 {
			out.SetNull(int(i))
		} else if out.IsNull(int(i)) {
			out.Nulls.Clear(int(i))
		}
	}
	if len(args) == 3 {
		p.fallbacks.Gather(args[2], p.missingRows)
		out.Scatter(p.fallbacks, p.missing)
	}
	for _, i := range unknown {
		out.SetNull(i)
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
		from, _ := slices.BinarySearch(p.present, within.from)
		to, _ := slices.BinarySearch(p.present, within.to)
		within = span{int32(from), int32(to)}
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
		row = p.present[row]
	}
	return row, true
}

func (p *picker) forget() { p.present = nil }
