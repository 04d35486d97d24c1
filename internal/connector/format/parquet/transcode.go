package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
)

var errDelta = errors.New("a delta-encoded page is damaged")

// transcoder converts whole pages in the delta and byte-stream-split encodings to PLAIN.
type transcoder struct {
	buffers                *format.Buffers
	out, lengths, prefixes format.Buffer
}

func (t *transcoder) free() {
	t.buffers.Free(&t.out)
	t.buffers.Free(&t.lengths)
	t.buffers.Free(&t.prefixes)
}

func (t *transcoder) take(buf *format.Buffer, size int) ([]byte, error) {
	if size > MaxPageBytes {
		return nil, fmt.Errorf("a page decodes to more than the limit of %d MiB", MaxPageBytes>>20)
	}
	return t.buffers.Take(buf, size)
}

// toPlain converts a page that has at most so many values.
func (t *transcoder) toPlain(f *field, encoding spec.Encoding, data []byte, values int) ([]byte, error) {
	switch {
	case encoding == spec.Plain || len(data) == 0:
		return data, nil
	case encoding == spec.ByteStreamSplit && f.width > 0 && len(data)%f.width == 0:
		return t.joinStreams(data, f.width)
	case encoding == spec.DeltaBinaryPacked && (f.physical == spec.Int32 || f.physical == spec.Int64):
		numbers, _, err := t.deltas(&t.out, data, values)
		if f.physical == spec.Int64 {
			return memory.Cast[byte](numbers), err
		}
		narrow := memory.Cast[int32](numbers)[:len(numbers)]
		for i, x := range numbers {
			narrow[i] = int32(x)
		}
		return memory.Cast[byte](narrow), err
	case encoding == spec.DeltaLengthByteArray && f.physical == spec.ByteArray:
		return t.byteArrays(f, nil, data, values)
	case encoding == spec.DeltaByteArray && (f.physical == spec.ByteArray || f.physical == spec.FixedLenByteArray):
		prefixes, rest, err := t.deltas(&t.prefixes, data, values)
		if err != nil {
			return nil, err
		}
		return t.byteArrays(f, prefixes, rest, values)
	default:
		return nil, fmt.Errorf("a page of %s cannot have encoding %d (%s)", f.physical, encoding, encoding)
	}
}

func (t *transcoder) joinStreams(data []byte, width int) ([]byte, error) {
	out, err := t.take(&t.out, len(data))
	if err != nil {
		return nil, err
	}
	count := len(data) / width
	for stream := range width {
		for i, b := range data[stream*count : (stream+1)*count] {
			out[i*width+stream] = b
		}
	}
	return out, nil
}

// byteArrays decodes lengths followed by text. With prefixes, each value also starts with that much of the one before.
func (t *transcoder) byteArrays(f *field, prefixes []int64, data []byte, values int) ([]byte, error) {
	lengths, text, err := t.deltas(&t.lengths, data, values)
	if err != nil {
		return nil, err
	}
	if prefixes != nil && len(prefixes) != len(lengths) {
		return nil, errDelta
	}
	// Lengths are 32-bit numbers, whose deltas wrap around at that width.
	sizes := func(i int) (shared, own int) {
		if prefixes != nil {
			shared = int(uint32(prefixes[i]))
		}
		return shared, int(uint32(lengths[i]))
	}
	total, previous, textLeft := 0, 0, len(text)
	for i := range lengths {
		shared, own := sizes(i)
		if textLeft -= own; textLeft < 0 || shared > previous || f.width > 0 && shared+own != f.width {
			return nil, errDelta
		}
		previous = shared + own
		total += 4 + previous
	}
	out, err := t.take(&t.out, total)
	if err != nil {
		return nil, err
	}
	out, last := out[:0], 0
	for i := range lengths {
		shared, own := sizes(i)
		if f.width == 0 {
			out = binary.LittleEndian.AppendUint32(out, uint32(shared+own))
		}
		start := len(out)
		out = append(append(out, out[last:last+shared]...), text[:own]...)
		last, text = start, text[own:]
	}
	return out, nil
}

// varints reads numbers from data, and remembers whether any was missing.
type varints struct {
	data   []byte
	failed bool
}

func (r *varints) unsigned() uint64 {
	x, n := binary.Uvarint(r.data)
	r.failed = r.failed || n <= 0
	r.data = r.data[max(n, 0):]
	return x
}

func (r *varints) signed() int64 {
	x := r.unsigned()
	return int64(x>>1) ^ -int64(x&1)
}

// deltas decodes up to so many DELTA_BINARY_PACKED numbers into buf, and returns the data that follows them.
func (t *transcoder) deltas(buf *format.Buffer, data []byte, limit int) (numbers []int64, rest []byte, err error) {
	r := varints{data: data}
	blockSize, parts, count, last := r.unsigned(), r.unsigned(), r.unsigned(), r.signed()
	if r.failed || parts == 0 || blockSize > 1<<30 || parts > blockSize || blockSize%(8*parts) != 0 || count > uint64(limit) {
		return nil, nil, errDelta
	}
	space, err := t.take(buf, 8*int(count))
	if err != nil || count == 0 {
		return nil, r.data, err
	}
	numbers = memory.Cast[int64](space)
	numbers[0] = last
	partSize := int(blockSize / parts)
	for todo := numbers[1:]; len(todo) > 0; {
		least := r.signed()
		if r.failed || int(parts) > len(r.data) {
			return nil, nil, errDelta
		}
		widths := r.data[:parts]
		r.data = r.data[parts:]
		for ; len(widths) > 0 && len(todo) > 0; widths = widths[1:] {
			width, part := int(widths[0]), todo[:min(partSize, len(todo))]
			if width > 64 || len(part)*width > 8*len(r.data) {
				return nil, nil, errDelta
			}
			if clear(part); width > 0 {
				bitpack.Unpack(part, r.data, uint(width))
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			todo, r.data = todo[len(part):], r.data[min(partSize/8*width, len(r.data)):]
		}
	}
	return numbers, r.data, nil
}
