package window

import (
	"context"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
)

// rankFunc returns a row's value as a fraction, whose denominator is 1 for the functions that count.
// Only NTILE has an argument.
type rankFunc func(p *place, argument int64) (numerator, denominator int64)

var rankings = map[string]rankFunc{
	"ROW_NUMBER": func(p *place, _ int64) (int64, int64) { return int64(p.row-p.partition.from) + 1, 1 },
	"RANK":       func(p *place, _ int64) (int64, int64) { return int64(p.peers.from-p.partition.from) + 1, 1 },
	"DENSE_RANK": func(p *place, _ int64) (int64, int64) { return int64(p.peerGroup), 1 },
	"PERCENT_RANK": func(p *place, _ int64) (int64, int64) {
		return int64(p.peers.from - p.partition.from), int64(max(1, p.partition.len()-1))
	},
	"CUME_DIST": func(p *place, _ int64) (int64, int64) {
		return int64(p.peers.to - p.partition.from), int64(p.partition.len())
	},
	"NTILE": func(p *place, tiles int64) (int64, int64) {
		// The first few tiles have one row more than the rest.
		row, size, longer := int64(p.row-p.partition.from), int64(p.partition.len())/tiles, int64(p.partition.len())%tiles
		if row < longer*(size+1) {
			return row/(size+1) + 1, 1
		}
		return (row-longer)/size + 1, 1
	},
}

// ranking computes the functions that depend only on a row's place.
type ranking struct {
	call *pb.WindowCall
	rank rankFunc
}

func (r *ranking) compute(_ context.Context, _ *stretch, at *places, out *vector.Vector) (err error) {
	out.Reset(len(at.of))
	for i := range at.of {
		var argument int64
		if columns := r.call.GetColumns(); len(columns) > 0 {
			counts := at.rows.Cols[columns[0]]
			if counts.IsNull(i) {
				out.SetNull(i)
				continue
			}
			if argument, err = positive(r.call, counts.Ints[i]); err != nil {
				return err
			}
		}
		if numerator, denominator := r.rank(&at.of[i], argument); out.Type.Kind.IsFloat() {
			out.Floats[i] = float64(numerator) / float64(denominator)
		} else {
			out.Ints[i] = numerator
		}
	}
	return nil
}

func (*ranking) forget() {}

func positive(call *pb.WindowCall, n int64) (int64, error) {
	if n < 1 {
		return 0, fmt.Errorf("%s needs a number above 0, not %d", call.GetFunction(), n)
	}
	return n, nil
}
