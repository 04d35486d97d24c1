package parquet

import (
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
)

// TimeRange returns the least and greatest date, in days, or time or timestamp, in microseconds, that a file may hold.
func TimeRange(kind types.Kind) (least, greatest int64) {
	// An instant is in range if it is so in some zone.
	const farthestOffset = 18 * lexical.MicrosPerHour
	switch kind {
	case types.Date:
		return lexical.MinDate, lexical.MaxDate
	case types.Time:
		return 0, lexical.MicrosPerDay - 1
	case types.TimestampLTZ:
		return lexical.MinTimestamp - farthestOffset, lexical.MaxTimestamp + farthestOffset
	default:
		return lexical.MinTimestamp, lexical.MaxTimestamp
	}
}
