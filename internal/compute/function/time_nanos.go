package function

import (
	"errors"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func (r row) moment(arg int) lexical.Moment { return lexical.MomentAt(r.args[arg], r.i) }

func isNanosecond(unit Arg) bool {
	return unit.Type.Kind == types.String && unit.known() && unitName(unit.Const.Text) == "NANOSECOND"
}

// keepingNanos lets a kernel that moves times by whole microseconds take an argument with nanoseconds.
// It sees only the microseconds, and the rest is put back into its result.
func keepingNanos(c *Call, arg int, inMicros Kernel) Kernel {
	if !c.Args[arg].Type.HasNanos() {
		return inMicros
	}
	coarse := &vector.Vector{Type: types.Of(c.Args[arg].Type.Kind)}
	var moved []int64
	return func(out *vector.Vector, args []*vector.Vector) error {
		fine := args[arg]
		coarse.Ints = coarse.Ints[:0]
		for i := range out.Len() {
			coarse.Ints = append(coarse.Ints, lexical.MomentAt(fine, i).Micros)
		}
		args[arg] = coarse
		err := inMicros(out, args)
		args[arg] = fine
		if err != nil {
			return err
		}
		moved = append(moved[:0], out.Ints...)
		for i, micros := range moved {
			if !out.IsNull(i) {
				lexical.Moment{Micros: micros, Nanos: lexical.MomentAt(fine, i).Nanos}.Store(out, i)
			}
		}
		return nil
	}
}

// wholeMicros returns the time from start to end, cut towards zero.
func wholeMicros(start, end lexical.Moment) int64 {
	micros := end.Micros - start.Micros
	return micros - bit(micros > 0 && end.Nanos < start.Nanos) + bit(micros < 0 && end.Nanos > start.Nanos)
}

var errTooManyNanos = errors.New("the result is out of range for BIGINT, which holds the nanoseconds of 292 years")

// nanosBetweenKernel counts the nanoseconds from the second argument to the third.
func nanosBetweenKernel(c *Call) Kernel {
	kind := c.Args[1].Type.Kind
	return intKernel(c, func(r row) (int64, error) {
		start, end := r.moment(1), r.moment(2)
		start.Micros, end.Micros = wallClock(start.Micros, kind, nil), wallClock(end.Micros, kind, nil)
		nanos := end.TotalNanos().Sub(start.TotalNanos())
		if !nanos.Fits64() {
			return 0, errTooManyNanos
		}
		return nanos.Int64(), nil
	})
}

func nanosOfSecond(r row) (int64, error) {
	m := r.moment(1)
	return lexical.FloorMod(m.Micros, lexical.MicrosPerSecond)*lexical.NanosPerMicro + m.Nanos, nil
}
