package join

import (
	"context"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

func (j *tableJoin) emitPairs(ctx context.Context, b *vector.Batch, found pairs) error {
	everyRowOnce := j.table.unique && len(found.probe) == b.Len
	for c, column := range j.spec.GetOutput() {
		if everyRowOnce && int(column) < len(b.Cols) {
			j.out.Cols[c] = b.Cols[column]
			continue
		}
		j.out.Cols[c] = j.scratch.Cols[c]
		j.matcher.gather(j.out.Cols[c], int(column), found)
	}
	return j.push(ctx, len(found.probe), nil)
}

// emitProbeRows yields probe rows where they lie, under a selection.
func (j *tableJoin) emitProbeRows(ctx context.Context, b *vector.Batch, marks []bool) error {
	if j.probe == none || j.satisfied {
		return nil
	}
	sel := b.Sel
	if j.probe != marked {
		if sel = keepMarked(j.rows.Take(b.Rows()), b.Selected(), marks, j.probe == matched); len(sel) == 0 {
			return nil
		}
	}
	for c, column := range j.spec.GetOutput() {
		j.out.Cols[c] = j.scratch.Cols[c]
		switch {
		case int(column) < len(b.Cols):
			j.out.Cols[c] = b.Cols[column]
		case int(column) < len(b.Cols)+len(j.buildColumns):
			j.out.Cols[c].ResetNull(b.Len)
		default:
			writeMarks(j.out.Cols[c], marks)
		}
	}
	if len(sel) == b.Len {
		sel = nil
	}
	return j.push(ctx, b.Len, sel)
}

func keepMarked(kept, rows []int32, marks []bool, want bool) []int32 {
	n := 0
	for _, row := range rows {
		kept[n] = row
		if marks[row] == want {
			n++
		}
	}
	return kept[:n]
}

func writeMarks(v *vector.Vector, marks []bool) {
	v.Reset(len(marks))
	for i, mark := range memory.Cast[uint8](marks) {
		v.Ints[i] = int64(mark)
	}
}

func (j *tableJoin) push(ctx context.Context, length int, sel []int32) error {
	j.out.Len, j.out.Sel = length, sel
	more, err := j.step.Next.Push(ctx, &j.out)
	j.satisfied = !more
	return err
}

// emitBuildRows yields the rows of the table that the join's kind asks for.
func (j *tableJoin) emitBuildRows(ctx context.Context) error {
	width := len(j.step.In)
	for from := 0; from < len(j.buildMatched) && !j.satisfied; from += j.step.BatchSize {
		rows := vector.Count(j.rows.Take(min(j.step.BatchSize, len(j.buildMatched)-from)), from)
		rows = keepMarked(rows, rows, j.buildMatched, j.build == matched)
		if len(rows) == 0 {
			continue
		}
		for c, column := range j.spec.GetOutput() {
			if j.out.Cols[c] = j.scratch.Cols[c]; int(column) < width {
				j.out.Cols[c].ResetNull(len(rows))
			} else {
				j.out.Cols[c].Gather(j.table.rows.Cols[int(column)-width], rows)
			}
		}
		if err := j.push(ctx, len(rows), nil); err != nil {
			return err
		}
	}
	return nil
}
