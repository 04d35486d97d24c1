package plan

import (
	"slices"
	"testing"
)

func TestColumnSetAcrossWords(t *testing.T) {
	ids := []ColumnID{1, 63, 64, 127, 128, 1000}
	all, low := SetOf(ids...), SetOf(1, 64)
	if got := slices.Collect(all.All()); !slices.Equal(got, ids) {
		t.Errorf("got %v, want %v", got, ids)
	}
	if !low.SubsetOf(all) || all.SubsetOf(low) || low.Intersects(SetOf(1000)) || !all.Intersects(SetOf(1000)) || low.Has(1000) {
		t.Error("sets of different lengths compare wrongly")
	}
	grown := low.Clone()
	grown.Add(65, 500)
	if low.Has(65) || !SetOf(1, 64, 65, 500).SubsetOf(grown) || grown.Empty() || !SetOf().Empty() {
		t.Errorf("adding to a clone left %v and %v", low, grown)
	}
}
