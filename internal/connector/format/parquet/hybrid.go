package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack"

	"github.com/flottdb/flott/internal/data/memory"
)

var errShortPage = errors.New("a page is damaged: it ends before its last value")

// hybrid decodes the mix of repeated and bit-packed runs that holds levels and dictionary codes.
// Its data must have format.Padding spare capacity.
type hybrid struct {
	data  []byte
	width int
	// left counts the values that remain of the current run.
	left int
	// A repeated run has a value. Another has packed values, of which so many have been used.
	repeated bool
	value    uint32
	packed   []byte
	used     int
}

func (h *hybrid) nextRun() error {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header >= 1<<32 {
		return errShortPage
	}
	data, count := h.data[n:], int(header>>1)
	if h.repeated = header&1 == 0; h.repeated {
		size := (h.width + 7) / 8
		if size > len(data) {
			return errShortPage
		}
		var value [4]byte
		copy(value[:], data[:size])
		h.value, h.left, h.data = binary.LittleEndian.Uint32(value[:]), count, data[size:]
		return nil
	}
	if h.width == 0 {
		h.repeated, h.value, h.left, h.data = true, 0, 8*count, data
		return nil
	}
	// Some writers cut the last run off after its last value.
	size := min(count*h.width, len(data))
	h.packed, h.used, h.left, h.data = data[:size], 0, 8*size/h.width, data[size:]
	return nil
}

// read fills dst with the next values.
func (h *hybrid) read(dst []uint32) error {
	for len(dst) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
			continue
		}
		run := dst[:min(len(dst), h.left)]
		switch partial := h.used & 7; {
		case h.repeated:
			fill(run, h.value)
		case partial == 0:
			h.unpack(run)
		default:
			// Only a group of eight starts on a byte.
			var group [8]uint32
			h.unpack(group[:min(len(group), partial+h.left)])
			run = run[:copy(run, group[partial:])]
		}
		h.used += len(run)
		h.left -= len(run)
		dst = dst[len(run):]
	}
	return nil
}

func (h *hybrid) unpack(dst []uint32) {
	bitpack.Unpack(memory.Cast[int32](dst), h.packed[h.used/8*h.width:], uint(h.width))
}

func fill(dst []uint32, value uint32) {
	for i := range dst {
		dst[i] = value
	}
}

// skip passes over n values.
func (h *hybrid) skip(n int) error {
	for n > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		step := min(n, h.left)
		h.used += step
		h.left -= step
		n -= step
	}
	return nil
}

// skipOnes passes over the next n values if they are one repeated run of ones, as the levels of rows without NULLs are.
func (h *hybrid) skipOnes(n int) (bool, error) {
	if h.left == 0 {
		if err := h.nextRun(); err != nil {
			return false, err
		}
	}
	if !h.repeated || h.value != 1 || h.left < n {
		return false, nil
	}
	h.left -= n
	return true, nil
}
