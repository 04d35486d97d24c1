// Package flottv1 is the protobuf of the job graph, and of the protocol between daemons.
package flottv1

import "slices"

// Add sums the steps of further tasks into s. It may keep and later change them.
func (s *VertexStats) Add(steps []*OperatorStats) {
	if len(s.Steps) == 0 {
		s.Steps = steps
		return
	}
	for i, step := range steps[:min(len(steps), len(s.Steps))] {
		sum := s.Steps[i]
		sum.Rows += step.Rows
		sum.Bytes += step.Bytes
		sum.BusyNanos += step.BusyNanos
		sum.SpilledBytes += step.SpilledBytes
		sum.FilteredRows += step.FilteredRows
		for _, sorter := range step.Sorters {
			if !slices.Contains(sum.Sorters, sorter) {
				sum.Sorters = append(sum.Sorters, sorter)
			}
		}
	}
}
