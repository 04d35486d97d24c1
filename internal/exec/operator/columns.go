package operator

// Pick returns the elements of a list at the given positions.
func Pick[T any](list []T, positions []uint32) []T {
	picked := make([]T, len(positions))
	for i, p := range positions {
		picked[i] = list[p]
	}
	return picked
}
