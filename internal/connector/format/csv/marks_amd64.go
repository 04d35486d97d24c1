package csv

// mark is markPortably in SSE2, which every amd64 processor has.
//
//go:noescape
func mark(marks []uint64, text []byte, set *markedBytes)
