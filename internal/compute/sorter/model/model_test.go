package model

import "testing"

func TestNameFollowsTheChunks(t *testing.T) {
	for want, m := range map[string]SorterTemplateModel{
		"LongFullyDeterminedKeySorter":                ForKey(0, true),
		"LongIntFullyDeterminedKeySorter":             ForKey(33, true),
		"LongLongNonFullyDeterminedKeySorter":         ForKey(96, false),
		"LongLongLongLongIntFullyDeterminedKeySorter": ForKey(256, true),
	} {
		size := 0
		for _, c := range m.Chunks() {
			size += int(c)
		}
		if m.Name() != want || size != m.EntryBytes() {
			t.Errorf("%+v is %s with %d bytes of chunks, want %s", m, m.Name(), size, want)
		}
	}
}
