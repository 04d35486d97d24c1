package plan

// ExprMap is a map whose keys are expressions, compared with Equal. The zero value is empty.
type ExprMap[V any] struct {
	buckets map[uint64][]exprEntry[V]
}

type exprEntry[V any] struct {
	key   *Expr
	value V
}

// Get returns the value that was first put under an expression equal to e.
func (m *ExprMap[V]) Get(e *Expr) (value V, ok bool) {
	for _, entry := range m.buckets[e.hash] {
		if entry.key.equalParts(e) {
			return entry.value, true
		}
	}
	return value, false
}

// Put adds an entry, unless there is one for e.
func (m *ExprMap[V]) Put(e *Expr, value V) {
	if _, ok := m.Get(e); ok {
		return
	}
	if m.buckets == nil {
		m.buckets = map[uint64][]exprEntry[V]{}
	}
	m.buckets[e.hash] = append(m.buckets[e.hash], exprEntry[V]{e, value})
}
