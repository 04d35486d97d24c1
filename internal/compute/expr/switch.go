package expr

import (
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// switchNode is a CASE whose conditions compare with an operand, which it computes once.
type switchNode struct {
	cases   caseNode
	operand *Evaluator
	// values is the operand's value for each of rows.
	values *vector.Vector
	rows   []int32

	open, equal *vector.Vector
	places      vector.Scratch[int32]
}

func (c *compiler) switchNode(t *term) node {
	operand, last := t.args[0], len(t.args)-1
	n := &switchNode{cases: caseNode{merger: c.merger(t.typ)}}
	for i := 1; i < last; i += 2 {
		var condition predicate
		if operand.bare().isColumn() {
			condition = c.predicate(t.derive("=", operand, t.args[i]), true)
		} else {
			condition = &matchPredicate{owner: n, match: c.evaluator(t.args[i]), equals: c.equalsKernel(operand.typ, t.args[i].typ)}
		}
		n.cases.conditions = append(n.cases.conditions, condition)
		n.cases.results = append(n.cases.results, c.evaluator(t.args[i+1]))
	}
	n.cases.results = append(n.cases.results, c.evaluator(t.args[last]))
	if operand.bare().isColumn() {
		return &n.cases
	}
	n.operand, n.open, n.equal, n.places = c.evaluator(operand), c.arena.New(operand.typ), c.arena.New(types.Of(types.Boolean)), c.rowBuffer()
	return n
}

func (n *switchNode) eval(s *scope) (_ *vector.Vector, err error) {
	n.rows = s.rows
	if n.values, err = n.operand.evalRows(s.batch, s.rows); err != nil {
		return nil, err
	}
	return n.cases.eval(s)
}

// matchPredicate finds the rows where a switchNode's operand equals a match.
// Its result is valid only until the owner's next match runs.
type matchPredicate struct {
	owner  *switchNode
	match  *Evaluator
	equals function.Kernel
}

func (p *matchPredicate) narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	match, err := p.match.evalRows(b, rows)
	if err != nil {
		return nil, err
	}
	n := p.owner
	places, count := n.places.Take(len(rows)), 0
	for place := 0; count < len(rows); place++ {
		places[count] = int32(place)
		count += bit(n.rows[place] == rows[count])
	}
	n.open.Gather(n.values, places)
	n.equal.Reset(len(rows))
	err = p.equals(n.equal, []*vector.Vector{n.open, match})
	passed := places[:0]
	for i, row := range rows {
		if n.equal.Ints[i] != 0 && !n.equal.IsNull(i) {
			passed = append(passed, row)
		}
	}
	return passed, err
}
