package expr

import "github.com/flottdb/flott/internal/data/vector"

// The answers of a dictionaryMemo. The low bit is what a row adds to the count of those that pass.
const (
	fails   = 0
	passes  = 1
	unknown = 2
)

// dictionaryMemo runs a predicate of one column once for each entry of the column's dictionary.
// It asks about an entry when a row first has it, so entries that no row selects cost nothing and raise no error.
type dictionaryMemo struct {
	column int
	inner  predicate
	dict   *vector.Dictionary
	// answers has an element for each entry of dict, and a last one for NULL.
	answers      []byte
	answerBuffer vector.Scratch[byte]
	codes        vector.Scratch[uint32]
	out          vector.Scratch[int32]
}

func (c *compiler) dictionaryMemo(column int, inner predicate) predicate {
	return &dictionaryMemo{
		column: column, inner: inner,
		answerBuffer: vector.NewScratch[byte](c.arena), codes: vector.NewScratch[uint32](c.arena), out: c.rowBuffer(),
	}
}

func (p *dictionaryMemo) narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	v := b.Cols[p.column]
	if v.Dict == nil {
		return p.inner.narrow(b, rows)
	}
	if v.Dict != p.dict {
		p.dict, p.answers = v.Dict, p.answerBuffer.Take(v.Dict.Values.Len()+1)
		for i := range p.answers {
			p.answers[i] = unknown
		}
	}
	codes, out := p.codesOf(v, rows), p.out.Take(len(rows))
	n, complete := lookUp(out, rows, codes, p.answers)
	if !complete {
		if err := p.learn(b, out, rows, codes); err != nil {
			return nil, err
		}
		n, _ = lookUp(out, rows, codes, p.answers)
	}
	return out[:n], nil
}

// codesOf returns v's codes, with a code of its own for NULL.
func (p *dictionaryMemo) codesOf(v *vector.Vector, rows []int32) []uint32 {
	if len(v.Nulls) == 0 {
		return v.Codes
	}
	codes, null := p.codes.Take(v.Len()), uint32(len(p.answers)-1)
	for _, row := range rows {
		code := v.Codes[row]
		if v.IsNull(int(row)) {
			code = null
		}
		codes[row] = code
	}
	return codes
}

func lookUp(out, rows []int32, codes []uint32, answers []byte) (n int, complete bool) {
	var seen byte
	for _, row := range rows {
		answer := answers[codes[row]]
		out[n] = row
		n += int(answer & passes)
		seen |= answer
	}
	return n, seen&unknown == 0
}

// learn runs the predicate on the first row of each entry whose answer is unknown.
func (p *dictionaryMemo) learn(b *vector.Batch, spare, rows []int32, codes []uint32) error {
	firsts := spare[:0]
	for _, row := range rows {
		if code := codes[row]; p.answers[code] == unknown {
			p.answers[code], firsts = fails, append(firsts, row)
		}
	}
	passed, err := p.inner.narrow(b, firsts)
	if err != nil {
		p.dict = nil // forgets the answers that were assumed above
		return err
	}
	for _, row := range passed {
		p.answers[codes[row]] = passes
	}
	return nil
}
