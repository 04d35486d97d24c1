package catalog

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Map is an immutable map from names. The zero value is empty, and its JSON form is an object.
//
// It is a treap: a search tree by name, and a heap by the name's hash. With copies one path and shares the rest.
// The shape depends on the names alone, so two versions are compared without visiting what they share.
// Names that differ only in letter case are neighbours.
type Map[T any] struct {
	root *node[T]
	size int
}

type node[T any] struct {
	position
	priority    uint64
	value       *T
	left, right *node[T]
}

// position is a name's place in the order of a Map.
type position struct{ folded, name string }

var prioritySeed = maphash.MakeSeed()

func positionOf(name string) position {
	return position{name: name, folded: strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, name)}
}

func (p position) compare(q position) int {
	return cmp.Or(strings.Compare(p.folded, q.folded), strings.Compare(p.name, q.name))
}

// MapOf returns a Map with the entries of m.
func MapOf[T any](m map[string]*T) (made Map[T]) {
	for name, value := range m {
		made.root = made.root.insert(name, value)
	}
	made.size = len(m)
	return made
}

// Len returns the number of names.
func (m Map[T]) Len() int { return m.size }

// Get returns nil if the map lacks the name.
func (m Map[T]) Get(name string) *T {
	at := positionOf(name)
	for n := m.root; n != nil; {
		switch order := at.compare(n.position); {
		case order < 0:
			n = n.left
		case order > 0:
			n = n.right
		default:
			return n.value
		}
	}
	return nil
}

// With returns a copy of m in which name stands for value or, if that is nil, for nothing.
func (m Map[T]) With(name string, value *T) Map[T] {
	if m.Get(name) != nil {
		m.size--
	}
	if value == nil {
		return Map[T]{join(m.root.split(positionOf(name))), m.size}
	}
	// The name may lie in the text of a long statement.
	return Map[T]{m.root.insert(strings.Clone(name), value), m.size + 1}
}

// All yields the entries in an order that ignores letter case.
func (m Map[T]) All() iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		m.root.ascend(position{}, func(n *node[T]) bool { return yield(n.name, n.value) })
	}
}

// MarshalJSON implements json.Marshaler.
func (m Map[T]) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(m.All())) }

// UnmarshalJSON implements json.Unmarshaler. It keeps a null, for Snapshot.Validate to refuse.
func (m *Map[T]) UnmarshalJSON(text []byte) error {
	var entries map[string]*T
	err := json.Unmarshal(text, &entries)
	*m = MapOf(entries)
	return err
}

func (n *node[T]) insert(name string, value *T) *node[T] {
	leaf := &node[T]{position: positionOf(name), priority: maphash.String(prioritySeed, name), value: value}
	before, after := n.split(leaf.position)
	return join(join(before, leaf), after)
}

func (n *node[T]) withChildren(left, right *node[T]) *node[T] {
	if left == n.left && right == n.right {
		return n
	}
	return &node[T]{n.position, n.priority, n.value, left, right}
}

func (n *node[T]) outranks(other *node[T]) bool {
	return n.priority > other.priority || n.priority == other.priority && n.name > other.name
}

// split returns the nodes on each side of a position, without the one at it.
func (n *node[T]) split(at position) (before, after *node[T]) {
	if n == nil {
		return nil, nil
	}
	switch order := at.compare(n.position); {
	case order < 0:
		before, after = n.left.split(at)
		return before, n.withChildren(after, n.right)
	case order > 0:
		before, after = n.right.split(at)
		return n.withChildren(n.left, before), after
	default:
		return n.left, n.right
	}
}

func join[T any](before, after *node[T]) *node[T] {
	switch {
	case before == nil || after == nil:
		return cmp.Or(before, after)
	case before.outranks(after):
		return before.withChildren(before.left, join(before.right, after))
	default:
		return after.withChildren(join(before, after.left), after.right)
	}
}

// ascend visits the nodes from a position on, until visit returns false.
func (n *node[T]) ascend(from position, visit func(*node[T]) bool) bool {
	if n == nil {
		return true
	}
	return (n.compare(from) < 0 || n.left.ascend(from, visit) && visit(n)) && n.right.ascend(from, visit)
}

// descend visits the nodes before a position, the nearest first.
func (n *node[T]) descend(from position, visit func(*node[T]) bool) bool {
	if n == nil {
		return true
	}
	return (n.compare(from) >= 0 || n.right.descend(from, visit) && visit(n)) && n.left.descend(from, visit)
}

// diff reports, in order, each name that has another value in next than in old. A missing one is nil.
func diff[T any](old, next *node[T], report func(name string, old, next *T)) {
	switch {
	case old == next:
	case old != nil && next != nil && old.name == next.name:
		diff(old.left, next.left, report)
		if old.value != next.value {
			report(old.name, old.value, next.value)
		}
		diff(old.right, next.right, report)
	// The higher root is not in the other tree, or it would be the root there too.
	case next == nil || old != nil && old.outranks(next):
		before, after := next.split(old.position)
		diff(old.left, before, report)
		report(old.name, old.value, nil)
		diff(old.right, after, report)
	default:
		before, after := old.split(next.position)
		diff(before, next.left, report)
		report(next.name, nil, next.value)
		diff(after, next.right, report)
	}
}

// Match returns name if one of the maps has it and otherwise, sorted, their names that differ from it in letter case alone.
func Match[T any](name string, among ...Map[T]) (names []string) {
	first := position{folded: positionOf(name).folded}
	for _, m := range among {
		m.root.ascend(first, func(n *node[T]) bool {
			if n.folded == first.folded {
				names = append(names, n.name)
			}
			return n.folded == first.folded
		})
	}
	if slices.Contains(names, name) {
		return []string{name}
	}
	return distinct(names)
}

// Names returns the distinct names of the maps, sorted.
func Names[T any](among ...Map[T]) (names []string) {
	for _, m := range among {
		for name := range m.All() {
			names = append(names, name)
		}
	}
	return distinct(names)
}

// nearNames is how many names Near takes from each side.
const nearNames = 200

// Near is Names, but leaves out those far from a name in the alphabet. It bounds the search for a spelling to suggest.
func Near[T any](name string, among ...Map[T]) (names []string) {
	at := positionOf(name)
	for _, m := range among {
		for _, walk := range []func(position, func(*node[T]) bool) bool{m.root.ascend, m.root.descend} {
			limit := len(names) + nearNames
			walk(at, func(n *node[T]) bool {
				names = append(names, n.name)
				return len(names) < limit
			})
		}
	}
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
