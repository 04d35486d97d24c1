//go:build !amd64

package csv

func mark(marks []uint64, text []byte, set *markedBytes) { markPortably(marks, text, set) }
