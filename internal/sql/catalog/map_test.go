package catalog

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMapAgreesWithAGoMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m Map[int]
	model := map[string]*int{}
	for range 300 {
		old, oldModel := m, maps.Clone(model)
		for range random.IntN(8) {
			name, value := fmt.Sprintf("%c%d", "aAb"[random.IntN(3)], random.IntN(30)), new(int)
			if model[name] = value; random.IntN(3) == 0 {
				value = nil
				delete(model, name)
			}
			m = m.With(name, value)
		}
		if m.Len() != len(model) || !maps.Equal(maps.Collect(m.All()), model) || !maps.Equal(maps.Collect(old.All()), oldModel) {
			t.Fatalf("got %v, want %v", Names(m), slices.Sorted(maps.Keys(model)))
		}
		diff(old.root, m.root, func(name string, was, is *int) {
			if was == is || was != oldModel[name] || is != m.Get(name) {
				t.Fatalf("a wrong difference at %s", name)
			}
			if oldModel[name] = is; is == nil {
				delete(oldModel, name)
			}
		})
		if !maps.Equal(oldModel, model) {
			t.Fatal("a difference is missing")
		}
	}
}

func TestExactNameComesFirst(t *testing.T) {
	one, other := MapOf(map[string]*Relation{"ab": someView(), "ſk": someView()}), MapOf(map[string]*Relation{"ab": someView(), "AB": someView()})
	for name, want := range map[string][]string{"ab": {"ab"}, "AB": {"AB"}, "Ab": {"AB", "ab"}, "a": nil, "SK": {"ſk"}} {
		if got := Match(name, one, other); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", name, got, want)
		}
	}
}

func TestNearIsBounded(t *testing.T) {
	var m Map[int]
	for i := range 1000 {
		m = m.With(fmt.Sprintf("t%03d", i), &i)
	}
	if got := Near("t500", m); !slices.Equal(got, Names(m)[500-nearNames:500+nearNames]) {
		t.Errorf("got %v", got)
	}
}
