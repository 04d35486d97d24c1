package parquet

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/flottdb/flott/internal/connector/format"
)

// decodeSnappy fills dst from a block that states that length. Both must have format.Padding spare capacity.
//
// A page of text is a random mix of literals and copies of a few bytes each, so a decoder that branches on their kind,
// as the library's does, spends its time on mispredictions. This one chooses with conditional moves.
func decodeSnappy(dst, src []byte) error {
	_, _ = dst[:len(dst)+format.Padding], src[:len(src)+format.Padding]
	if _, n := binary.Uvarint(src); n <= 0 || !decodeSnappyElements(dst, src[n:], snappyTags()) {
		return s2.ErrCorrupt
	}
	return nil
}

// decodeSnappyElements may read 20 bytes past src, and write 16 past dst.
//
//go:noescape
func decodeSnappyElements(dst, src []byte, tags *[256]snappyTag) bool

// snappyTag is what the first byte of an element tells.
type snappyTag struct {
	// shortLength is the length, or more than any offset if the element is not one move of 16 bytes.
	shortLength uint32
	// The offset is the next bytes under the mask, and these bits. A literal has its length, to pass the checks of a copy.
	offsetMask, offsetBits uint32
	length                 uint32
}

var snappyTags = sync.OnceValue(func() *[256]snappyTag {
	var tags [256]snappyTag
	for tag := range uint32(len(tags)) {
		t := snappyTag{length: tag>>2 + 1}
		switch tag & 3 {
		case 0:
			t.offsetBits = t.length
		case 1:
			t.offsetMask, t.offsetBits, t.length = 0xff, tag>>5<<8, tag>>2&7+4
		case 2:
			t.offsetMask = 0xffff
		}
		if t.shortLength = t.length; t.length > 16 || tag&3 == 3 {
			t.shortLength = math.MaxUint32
		}
		tags[tag] = t
	}
	return &tags
})
