package expr

import (
	"cmp"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// merger assembles one vector from branches that each computed some of the rows.
type merger struct {
	pieces, out *vector.Vector
	// places holds, for each row of the batch, the row of pieces with its value.
	places             []int32
	placeBuffer, spare vector.Scratch[int32]
}

func (c *compiler) merger(t types.Type) merger {
	return merger{pieces: c.arena.New(t), out: c.arena.New(t), placeBuffer: c.rowBuffer(), spare: c.rowBuffer()}
}

// begin starts a vector, and returns room for as many rows as the scope has.
func (m *merger) begin(s *scope) []int32 {
	m.pieces.Reset(0)
	m.places = m.placeBuffer.Take(s.batch.Len)
	return m.spare.Take(len(s.rows))
}

// add gives some rows of the batch their values, in place of any that they had.
func (m *merger) add(values *vector.Vector, rows []int32) {
	at := int32(m.pieces.Len())
	for i, row := range rows {
		m.places[row] = at + int32(i)
	}
	m.pieces.Append(values, nil)
}

func (m *merger) finish(s *scope) (*vector.Vector, error) {
	order := m.places[:len(s.rows)]
	for i, row := range s.rows {
		order[i] = m.places[row] // rows ascend, so row is at least i and nothing is overwritten too early
	}
	m.out.Gather(m.pieces, order)
	return m.out, cmp.Or(s.arena.Charge(m.pieces), s.arena.Charge(m.out))
}

type caseNode struct {
	conditions []predicate
	// results has one more element than conditions, for ELSE.
	results []*Evaluator
	merger  merger
}

func (c *compiler) caseNode(t *term) node {
	n := &caseNode{merger: c.merger(t.typ)}
	for i, arg := range t.args {
		if i%2 == 0 && i < len(t.args)-1 {
			n.conditions = append(n.conditions, c.predicate(arg, true))
		} else {
			n.results = append(n.results, c.evaluator(arg))
		}
	}
	return n
}

func (n *caseNode) eval(s *scope) (_ *vector.Vector, err error) {
	open, spare := s.rows, n.merger.begin(s)
	for i := 0; len(open) > 0; i++ {
		taken := open
		if i < len(n.conditions) {
			if taken, err = n.conditions[i].narrow(s.batch, open); err != nil {
				return nil, err
			}
		}
		if len(taken) == 0 {
			continue
		}
		values, err := n.results[i].evalRows(s.batch, taken)
		if err != nil || len(taken) == len(s.rows) {
			return values, err
		}
		n.merger.add(values, taken)
		open = subtract(spare, open, taken)
	}
	return n.merger.finish(s)
}

type coalesceNode struct {
	args   []*Evaluator
	merger merger
}

func (n *coalesceNode) eval(s *scope) (*vector.Vector, error) {
	open, spare := s.rows, n.merger.begin(s)
	for i := 0; i < len(n.args) && len(open) > 0; i++ {
		values, err := n.args[i].evalRows(s.batch, open)
		if err != nil || len(open) == len(s.rows) && !values.Nulls.Any() {
			return values, err
		}
		n.merger.add(values, open)
		count := 0
		for j, row := range open {
			spare[count] = row
			count += bit(values.IsNull(j))
		}
		open = spare[:count]
	}
	return n.merger.finish(s)
}

// connectiveNode is AND or OR. A row leaves once a term gives it the decisive value: FALSE for AND, TRUE for OR.
type connectiveNode struct {
	decisive     int64
	terms        []*Evaluator
	out          *vector.Vector
	rows, places vector.Scratch[int32]
}

func (c *compiler) connective(t *term) node {
	return &connectiveNode{
		decisive: int64(bit(t.name == "OR")), terms: xslices.Map(t.args, c.evaluator),
		out: c.arena.New(t.typ), rows: c.rowBuffer(), places: c.rowBuffer(),
	}
}

func (n *connectiveNode) eval(s *scope) (*vector.Vector, error) {
	count := len(s.rows)
	n.out.Reset(count)
	rows, places := n.rows.Take(count), n.places.Take(count)
	copy(rows, s.rows)
	copy(places, vector.Sequence(count))
	for i := 0; i < len(n.terms) && count > 0; i++ {
		values, err := n.terms[i].evalRows(s.batch, rows[:count])
		if err != nil {
			return nil, err
		}
		count = 0
		for j, x := range values.Ints {
			place := places[j]
			if values.IsNull(j) {
				n.out.SetNull(int(place))
				x = n.decisive ^ 1
			} else if n.out.IsNull(int(place)) && x == n.decisive {
				n.out.Nulls.Clear(int(place))
			}
			n.out.Ints[place], rows[count], places[count] = x, rows[j], place
			count += bit(x != n.decisive)
		}
	}
	return n.out, s.arena.Charge(n.out)
}
