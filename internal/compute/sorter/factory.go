package sorter

import (
	"sync"

	"github.com/flottdb/flott/internal/compute/sorter/kernel"
	"github.com/flottdb/flott/internal/compute/sorter/model"
)

// InMemorySorter orders the rows of one run by their normalized keys. It has no state, so all sorts share it.
type InMemorySorter interface {
	// Name is what a job's profile shows.
	Name() string
	// sort reorders refs, which ascend, by the worker's keys. The layout covers these rows.
	sort(w *worker, l *keyLayout, refs []uint32)
}

// SorterFactory hands out the sorter for a layout. The zero value is ready, and it is safe for concurrent use.
type SorterFactory struct {
	byName sync.Map
}

// factory serves every sort in the process.
var factory SorterFactory

// CreateSorter returns the generated kernel for a layout or, without code generation, the NormalizedKeySorter.
func (f *SorterFactory) CreateSorter(m model.SorterTemplateModel, codeGeneration bool) InMemorySorter {
	if !codeGeneration {
		return NormalizedKeySorter{}
	}
	return f.generated(m)
}

func (f *SorterFactory) generated(m model.SorterTemplateModel) *radixSorter {
	name := m.Name()
	cached, ok := f.byName.Load(name)
	if !ok {
		k := kernel.ByName(name)
		if k == nil {
			panic("sorter: no kernel is named " + name)
		}
		cached, _ = f.byName.LoadOrStore(name, &radixSorter{kernel: k, name: name, size: m.EntryBytes()})
	}
	return cached.(*radixSorter)
}
