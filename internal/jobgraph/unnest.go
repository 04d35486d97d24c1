package jobgraph

// The built-in table functions of a Generate. Each takes arrays and maps, and yields a column for the elements of each
// array and two for the keys and values of each map. The second adds their position from 1, as an INT.
const (
	Unnest               = "UNNEST"
	UnnestWithOrdinality = "UNNEST WITH ORDINALITY"
)
