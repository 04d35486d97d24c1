package parquet

import (
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/vector"
)

// checkUTF8 checks the text of a vector, which lies within stretch. Most stretches are ASCII, lengths included.
func checkUTF8(v *vector.Vector, stretch []byte) error {
	if isASCII(stretch) {
		return nil
	}
	for i := range v.Spans {
		if text := v.Bytes(i); !isASCII(text) && !utf8.Valid(text) {
			return fmt.Errorf("%.60q is not UTF-8; declare the column as BYTES", text)
		}
	}
	return nil
}

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func isASCII(b []byte) bool {
	const highBits = 0x8080808080808080

	for ; len(b) >= 64; b = b[64:] {
		if (word(b)|word(b[8:])|word(b[16:])|word(b[24:])|word(b[32:])|word(b[40:])|word(b[48:])|word(b[56:]))&highBits != 0 {
			return false
		}
	}
	var seen uint64
	for ; len(b) >= 8; b = b[8:] {
		seen |= word(b)
	}
	for _, c := range b {
		seen |= uint64(c)
	}
	return seen&highBits == 0
}
