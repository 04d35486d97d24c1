package generate

import (
	"context"
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// resolveUnnest gives a column for each array's elements, two for each map's keys and values, and perhaps one for the position.
func resolveUnnest(args []types.Type, numbered bool) (g generator, _ error) {
	if len(args) == 0 {
		return g, errors.New("UNNEST needs an argument")
	}
	for _, t := range args {
		if t.Kind != types.Array && t.Kind != types.Map {
			return g, fmt.Errorf("UNNEST needs an ARRAY or a MAP, not %s", t)
		}
		g.columns = append(g.columns, types.OfFields(t.Fields())...)
	}
	if numbered {
		g.columns = append(g.columns, types.Of(types.Int))
	}
	u := &unnester{numbered: numbered}
	g.start = func(args *vector.Batch, limit int) invoke.Cursor {
		u.lists, u.waiting, u.done, u.limit = args.Cols, args.Selected(), 0, limit
		return u
	}
	return g, nil
}

// unnester yields the elements of some lists side by side, with NULLs after the end of a shorter one.
type unnester struct {
	numbered bool
	lists    []*vector.Vector
	limit    int
	// waiting holds the rows that are not finished, and done how many elements of the first have been yielded.
	waiting []int32
	done    int32
	// sources and offsets give, for each row of the output, its row of the lists and its place in them.
	sources, offsets, elements []int32
}

func (u *unnester) Next(ctx context.Context, out *vector.Batch) ([]int32, error) {
	u.advance()
	out.Len, out.Sel = len(u.sources), nil
	columns := out.Cols
	for _, list := range u.lists {
		for _, child := range list.Children {
			columns[0].GatherOrNull(child, u.elementsOf(list))
			columns = columns[1:]
		}
	}
	if u.numbered {
		columns[0].Reset(out.Len)
		for i, offset := range u.offsets {
			columns[0].Ints[i] = int64(offset) + 1
		}
	}
	return u.sources, ctx.Err()
}

// advance fills sources and offsets for the next batch.
func (u *unnester) advance() {
	u.sources, u.offsets = u.sources[:0], u.offsets[:0]
	for ; len(u.waiting) > 0; u.waiting, u.done = u.waiting[1:], 0 {
		row, longest := u.waiting[0], 0
		for _, list := range u.lists {
			first, end := list.Elements(int(row))
			longest = max(longest, end-first)
		}
		for ; int(u.done) < longest; u.done++ {
			if len(u.sources) == u.limit {
				return
			}
			u.sources, u.offsets = append(u.sources, row), append(u.offsets, u.done)
		}
	}
}

func (u *unnester) elementsOf(list *vector.Vector) []int32 {
	u.elements = u.elements[:0]
	for i, row := range u.sources {
		first, end := list.Elements(int(row))
		at := first + int(u.offsets[i])
		if at >= end {
			at = -1
		}
		u.elements = append(u.elements, int32(at))
	}
	return u.elements
}

func (*unnester) Close() {}
