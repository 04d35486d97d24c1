package format

import "github.com/flottdb/flott/internal/data/memory"

// Padding is the spare capacity of every buffer, which lets decoders load whole words at its end.
const Padding = 64

// Buffers hands out pooled buffers, charging each to a job before it is allocated.
type Buffers struct {
	// Reservation is nil where no job is to be charged.
	Reservation *memory.Reservation
	held        int64
}

// Charge adds to the bytes held, or gives some back if negative.
func (b *Buffers) Charge(bytes int64) error {
	if b.Reservation != nil {
		if err := b.Reservation.Pin(b.held + bytes); err != nil {
			return err
		}
	}
	b.held += bytes
	return nil
}

// Buffer is a reusable run of bytes from Buffers. The zero value is empty.
type Buffer struct {
	bytes   []byte
	charged int64
}

// Take returns n arbitrary bytes of buf, and ends the life of those that it returned before.
func (b *Buffers) Take(buf *Buffer, n int) ([]byte, error) {
	if n+Padding > cap(buf.bytes) {
		b.Free(buf)
		if err := b.Charge(int64(n + Padding)); err != nil {
			return nil, err
		}
		buf.bytes = memory.Alloc[byte](n + Padding)
		buf.charged = int64(n + Padding)
		// The pool rounds sizes up, which the job pays for too.
		if err := b.Charge(memory.SizeOf(buf.bytes) - buf.charged); err != nil {
			b.Free(buf)
			return nil, err
		}
		buf.charged = memory.SizeOf(buf.bytes)
	}
	return buf.bytes[:n], nil
}

// Free returns buf to the pool, leaving it empty.
func (b *Buffers) Free(buf *Buffer) {
	memory.Free(buf.bytes)
	_ = b.Charge(-buf.charged) // shrinking cannot fail
	*buf = Buffer{}
}
