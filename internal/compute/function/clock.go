package function

import (
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func clockFunctions() []definition {
	return []definition{
		clock("CURRENT_TIMESTAMP", types.Type{Kind: types.TimestampLTZ, Precision: 3}, "Gives the instant at which the job began.", "NOW"),
		clock("LOCALTIMESTAMP", types.Type{Kind: types.Timestamp, Precision: 3}, "Gives the date and time, in the job's zone, at which the job began."),
		clock("CURRENT_DATE", types.Of(types.Date), "Gives the date, in the job's zone, on which the job began."),
		clock("CURRENT_TIME", types.Type{Kind: types.Time}, "Gives the time of day, in the job's zone, at which the job began.", "LOCALTIME"),
	}
}

// clock defines a function that gives the job's start as a type. It is the same in every row and every task.
func clock(name string, t types.Type, summary string, aliases ...string) definition {
	return definition{
		name: name, aliases: aliases,
		resolve: exactly(0, func([]Arg) ([]types.Type, types.Type, error) { return nil, t, nil }),
		kernel: func(c *Call) Kernel {
			now := lexical.Truncate(c.Start.UnixMicro(), int(t.Precision))
			if t.Kind != types.TimestampLTZ {
				now = localAs(t.Kind, lexical.ToLocal(now, c.Zone))
			}
			return fillKernel(types.Value{Int: now})
		},
		manual: Manual{name, summary, name + " = " + name, "TRUE"},
	}
}

// localAs returns the part of a timestamp that a DATE, TIME or TIMESTAMP keeps.
func localAs(kind types.Kind, micros int64) int64 {
	switch kind {
	case types.Date:
		return lexical.FloorDiv(micros, lexical.MicrosPerDay)
	case types.Time:
		return lexical.FloorMod(micros, lexical.MicrosPerDay)
	default:
		return micros
	}
}

// storeLocal writes the part of a timestamp that a DATE, TIME or TIMESTAMP keeps.
func storeLocal(out *vector.Vector, i int, m lexical.Moment) {
	m.Micros = localAs(out.Type.Kind, m.Micros)
	m.Store(out, i)
}
