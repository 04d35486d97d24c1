package operator

import "github.com/flottdb/flott/internal/base/xslices"

// Pick returns the elements of a list at the given positions.
func Pick[T any](list []T, positions []uint32) []T {
	return xslices.Map(positions, func(p uint32) T { return list[p] })
}
