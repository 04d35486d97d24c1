package main

import (
	"math"
	"slices"
	"testing"
)

func TestScalars(t *testing.T) {
	if got, err := addOne(41); got != 42 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := addOne(math.MaxInt32); err == nil {
		t.Error("the greatest INT wrapped around")
	}
	if got, _ := reverseText("größe"); got != "eßörg" {
		t.Errorf("got %q", got)
	}
}

func TestGeometricMean(t *testing.T) {
	var a, b logSum
	if mean, _ := a.mean(); mean.Valid {
		t.Errorf("the mean of nothing is %v", mean)
	}
	if a.add(2) != nil || b.add(8) != nil || a.merge(&b) != nil {
		t.Fatal("a positive value was refused")
	}
	if mean, _ := a.mean(); math.Abs(mean.Value-4) > 1e-9 {
		t.Errorf("got %v", mean)
	}
}

func TestSplitWords(t *testing.T) {
	var got []word
	err := splitWords(" to  be or", func(w word) bool {
		got = append(got, w)
		return len(got) < 2
	})
	if err != nil || !slices.Equal(got, []word{{"to", 1}, {"be", 2}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
