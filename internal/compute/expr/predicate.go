package expr

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/vector"
)

// predicate finds the rows for which a term is TRUE, or those for which it is FALSE.
type predicate interface {
	// narrow returns some of the rows, of which there is at least one, in their order and never as nil.
	// The result may be rows itself, and is valid until the next call.
	narrow(b *vector.Batch, rows []int32) ([]int32, error)
}

// predicate compiles a search for the rows where t has the wanted value. So NOT costs nothing, and NULL is never wanted.
func (c *compiler) predicate(t *term, want bool) predicate {
	if t.name == "BETWEEN" {
		t = splitBetween(t, want)
	}
	if !c.memoized && t.column >= 0 && !t.volatile && !isCheap(t) {
		c.memoized = true
		defer func() { c.memoized = false }()
		return c.dictionaryMemo(t.column, c.predicate(t, want))
	}
	switch t.name {
	case "NOT":
		return c.predicate(t.args[0], !want)
	case "AND", "OR":
		if want == (t.name == "AND") {
			return c.allOf(t.args, want)
		}
		return c.anyOf(t.args, want)
	case "IS NULL", "IS NOT NULL":
		return c.test(selectNulls(want == (t.name == "IS NULL")), false, t.args[0])
	case "IN":
		if set, others := newValueSet(t.args[0].typ, t.args[1:]); len(others) == 0 {
			return c.test(set.selector(want), true, t.args[0])
		}
	}
	if a, b, comparison := comparisonOf(t, want); comparison != 0 {
		if b.literal != nil && !b.literal.Null {
			if selector := selectByLiteral(comparison, b.typ, *b.literal); selector != nil {
				return c.test(selector, true, a)
			}
		}
		return c.test(selectByPair(comparison), true, a, b)
	}
	value := int64(bit(want))
	return c.test(interval{value, value}.selector, true, t)
}

// splitBetween returns a BETWEEN as two comparisons, unless its operand would then be computed twice.
func splitBetween(t *term, want bool) *term {
	low, high := t.derive(">=", t.args[0], t.args[1]), t.derive("<=", t.args[0], t.args[2])
	_, _, lowJoins := intervalOf(low, want)
	_, _, highJoins := intervalOf(high, want)
	if t.args[0].bare().isColumn() || want && lowJoins && highJoins {
		return t.derive("AND", low, high)
	}
	return t
}

// comparisonOf returns the operands of a comparison between values that are held alike, with any literal second,
// and the orders for which it has the wanted value. For any other term the comparison is 0.
func comparisonOf(t *term, want bool) (a, b *term, comparison function.Comparison) {
	if comparison = function.ComparisonOf(t.name); comparison == 0 || t.args[0].typ.Scale != t.args[1].typ.Scale {
		return nil, nil, 0
	}
	if !want {
		comparison = comparison.Negated()
	}
	if t.args[0].literal != nil {
		return t.args[1], t.args[0], comparison.Swapped()
	}
	return t.args[0], t.args[1], comparison
}

// isCheap reports whether testing a row takes no longer than looking up the answer for its dictionary code.
func isCheap(t *term) bool {
	simple := func(t *term) bool {
		a, _, comparison := comparisonOf(t, true)
		return comparison != 0 && a.bare().isColumn() && !a.typ.Kind.IsText()
	}
	switch t.name {
	case "IS NULL", "IS NOT NULL":
		return t.args[0].isColumn()
	case "AND":
		return len(t.args) == 2 && simple(t.args[0]) && simple(t.args[1])
	}
	return t.isColumn() || simple(t)
}

// allOf keeps the rows that pass every predicate. Each sees only the rows that passed those before.
type allOf []predicate

func (c *compiler) allOf(terms []*term, want bool) predicate {
	var all allOf
	for i := 0; i < len(terms); i++ {
		operand, bounds, ok := intervalOf(terms[i], want)
		if !ok {
			all = append(all, c.predicate(terms[i], want))
			continue
		}
		// Neighbouring bounds on one operand, as BETWEEN gives them, take one pass.
		for ; i+1 < len(terms); i++ {
			next, more, ok := intervalOf(terms[i+1], want)
			if !ok || !same(operand, next) {
				break
			}
			bounds = interval{max(bounds.least, more.least), min(bounds.greatest, more.greatest)}
		}
		all = append(all, c.test(bounds.selector, true, operand))
	}
	return all
}

func (p allOf) narrow(b *vector.Batch, rows []int32) (_ []int32, err error) {
	for i := 0; i < len(p) && len(rows) > 0; i++ {
		if rows, err = p[i].narrow(b, rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// anyOf keeps the rows that pass some predicate. Each sees only the rows that failed those before.
type anyOf struct {
	terms        []predicate
	open, passed vector.Scratch[int32]
}

func (c *compiler) anyOf(terms []*term, want bool) predicate {
	p := &anyOf{open: c.rowBuffer(), passed: c.rowBuffer()}
	// A term's result is used up before the next term runs, so thousands of terms need not hold a buffer each.
	memoOut, testOut := c.rowBuffer(), c.rowBuffer()
	for _, t := range terms {
		term := c.predicate(t, want)
		p.terms = append(p.terms, term)
		if memo, ok := term.(*dictionaryMemo); ok {
			memo.out, term = memoOut, memo.inner
		}
		if test, ok := term.(*testPredicate); ok {
			test.out = testOut
		}
	}
	return p
}

func (p *anyOf) narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	open, spare := rows, p.open.Take(len(rows))
	for i := 0; i < len(p.terms) && len(open) > 0; i++ {
		passed, err := p.terms[i].narrow(b, open)
		if err != nil {
			return nil, err
		}
		if len(passed) > 0 {
			open = subtract(spare, open, passed)
		}
	}
	return subtract(p.passed.Take(len(rows)), rows, open), nil
}

// subtract writes to out, which may be rows, the rows that are not in their subset.
func subtract(out, rows, subset []int32) []int32 {
	if len(subset) == len(rows) {
		return out[:0]
	}
	i, j := 0, 0
	for ; j < len(subset); i++ {
		row := rows[i]
		out[i-j] = row
		j += bit(row == subset[j])
	}
	return out[:i-j+copy(out[i-j:], rows[i:])]
}

// testPredicate runs a selector on its operands: straight on the batch's vectors if all are columns.
type testPredicate struct {
	selector   selector
	dropsNulls bool
	columns    []int
	scope      scope
	nodes      []node
	values     []*vector.Vector
	out        vector.Scratch[int32]
}

func (c *compiler) test(selector selector, dropsNulls bool, operands ...*term) predicate {
	p := &testPredicate{selector: selector, dropsNulls: dropsNulls, values: make([]*vector.Vector, len(operands)), out: c.rowBuffer()}
	p.scope.arena = c.arena
	if slices.ContainsFunc(operands, func(t *term) bool { return !t.bare().isColumn() }) {
		p.nodes = c.nodes(operands, &p.scope)
		return p
	}
	for _, t := range operands {
		p.columns = append(p.columns, t.column)
	}
	return p
}

func (p *testPredicate) narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	if p.nodes == nil {
		for i, column := range p.columns {
			p.values[i] = b.Cols[column]
		}
		return p.selectFrom(rows), p.scope.arena.Err()
	}
	p.scope.begin(b, rows)
	if err := evalAll(p.nodes, &p.scope, p.values); err != nil {
		return nil, err
	}
	passed := p.selectFrom(vector.Sequence(len(rows)))
	for i, place := range passed {
		passed[i] = rows[place]
	}
	return passed, nil
}

func (p *testPredicate) selectFrom(rows []int32) []int32 {
	out := p.out.Take(len(rows))
	passed := out[:p.selector(out, rows, p.values)]
	for _, v := range p.values {
		if p.dropsNulls && len(v.Nulls) > 0 {
			passed = passed[:keepNulls(passed, passed, v.Nulls, false)]
		}
	}
	return passed
}
