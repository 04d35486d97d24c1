package parquet

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/flottdb/flott/internal/connector/format"
)

func TestSnappyAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for run := range 3000 {
		var data []byte
		for range 1 + random.IntN(40) {
			for range 1 + random.IntN(1<<random.IntN(10)) {
				data = append(data, byte(random.Uint32()))
			}
			if run%500 == 0 {
				data = append(data, make([]byte, 70_000)...) // needs offsets of four bytes
			}
			offset := 1 + random.IntN(min(len(data), 1<<random.IntN(20)))
			for range random.IntN(1 << random.IntN(8)) {
				data = append(data, data[len(data)-offset])
			}
		}
		block := slices.Grow(s2.EncodeSnappyBetter(nil, data), format.Padding)
		space := bytes.Repeat([]byte{0xaa}, len(data)+format.Padding)
		got := space[:len(data)]
		if err := decodeSnappy(got, block); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("run %d: wrong result, %v", run, err)
		}
		for range 10 {
			block[len(block)-1-random.IntN(max(len(block)-4, 1))] = byte(random.Uint32())
			if decodeSnappy(got, block) == nil {
				if want, err := s2.Decode(nil, block); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("run %d: a damaged block reads differently, %v", run, err)
				}
			}
		}
		if bytes.Count(space[len(data)+16:], []byte{0xaa}) != format.Padding-16 {
			t.Fatalf("run %d: wrote past the padding", run)
		}
	}
}
