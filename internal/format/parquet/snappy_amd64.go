package parquet

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/flottdb/flott/internal/format"
)

// decodeSnappy fills dst from a block that states that length. Both must have format.Padding spare capacity.
//
// A page of text is a random mix of literals and copies of a few bytes each, so a decoder that branches on their kind,
// as the library's does, spends its time on mispredictions. This one chooses with conditional moves.
func decodeSnappy(dst, src []byte) error {
	_, _ = dst[:len(dst)+format.Padding], src[:len(src)+format.Padding]
	if _, n := binary.Uvarint(src); n <= 0 || !decodeSnappyElements(dst, src[n:]) {
		return s2.ErrCorrupt
	}
	return nil
}

// decodeSnappyElements may read 20 bytes past src, and write 16 past dst.
//
//go:noescape
func decodeSnappyElements(dst, src []byte) bool
