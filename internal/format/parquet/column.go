package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// plainDictionary is what older writers call the encoding of a dictionary, and that of its codes.
const plainDictionary spec.Encoding = 2

// column reads one flat field of a file, a row group at a time and only forwards.
//
// It does nothing until rows are asked for. It then passes over whole pages by their headers, and opens the page
// that holds the first of those rows. Text is borrowed from the page or the dictionary, unless the rows span pages.
type column struct {
	field *field
	// valueType is that of the vectors to fill, in which the field's values have the same bits.
	valueType types.Type
	pages     pages

	// row is the next row of the group, and left the number of rows from it to the open page's end.
	row  int64
	left int

	levels hybrid
	// The open page's values are in codes, as indices into dictionary or as booleans, or else in values.
	encoding spec.Encoding
	codes    hybrid
	values   plain

	dictionary      *vector.Dictionary
	dictionaryBytes int64

	transcoder                                    transcoder
	pageBuffer, dictionaryBuffer                  format.Buffer
	levelBuffer, oldLevels, batchCodes, bitBuffer format.Buffer
	// piece holds one page's share of rows that span pages.
	piece *vector.Vector
}

func (c *column) start(chunk *chunkMetadata) {
	c.dropDictionary()
	c.pages.start(chunk)
	c.row, c.left = 0, 0
}

func (c *column) dropDictionary() {
	if c.dictionary != nil {
		c.dictionary.Values.Release()
		c.dictionary = nil
	}
	_ = c.pages.buffers.Charge(-c.dictionaryBytes) // shrinking cannot fail
	c.dictionaryBytes = 0
}

func (c *column) free() {
	c.dropDictionary()
	c.pages.free()
	c.transcoder.free()
	for _, buf := range [...]*format.Buffer{&c.pageBuffer, &c.dictionaryBuffer, &c.levelBuffer, &c.batchCodes, &c.bitBuffer, &c.oldLevels} {
		c.pages.buffers.Free(buf)
	}
	if c.piece != nil {
		c.piece.Release()
	}
}

// read makes v the n rows from first. If sel is not nil, only those rows need be right.
func (c *column) read(v *vector.Vector, first int64, n int, sel []int32) error {
	if err := c.seek(first); err != nil {
		return err
	}
	if n <= c.left {
		return c.decode(v, n, sel)
	}
	if c.piece == nil {
		c.piece = vector.New(c.valueType)
	}
	codes, err := c.scratch(&c.batchCodes, n)
	if err != nil {
		return err
	}
	coded := true
	for v.Reset(0); v.Len() < n; v.Append(c.piece, nil) {
		if err := c.seek(c.row); err != nil {
			return err
		}
		if err := c.decode(c.piece, min(c.left, n-v.Len()), nil); err != nil {
			return err
		}
		coded = coded && c.piece.Dict != nil
		copy(codes[v.Len():], c.piece.Codes)
	}
	if coded {
		copy(v.SetDict(c.dictionary), codes)
	}
	return nil
}

func (c *column) scratch(buf *format.Buffer, n int) ([]uint32, error) {
	space, err := c.pages.buffers.Take(buf, 4*n)
	return memory.Cast[uint32](space), err
}

// seek moves to a row of the group, with its page open.
func (c *column) seek(row int64) error {
	for c.row+int64(c.left) <= row {
		c.row, c.left = c.row+int64(c.left), 0
		if err := c.pages.advance(); err != nil {
			return err
		}
		var err error
		switch h := &c.pages.header; h.Type {
		case spec.DictionaryPage:
			err = c.loadDictionary()
		case spec.DataPage, spec.DataPageV2:
			if c.left = int(h.V1.Values); h.Type == spec.DataPageV2 {
				c.left = int(h.V2.Values)
			}
			if c.left < 0 {
				err = fmt.Errorf("a page is damaged: it claims %d rows", c.left)
			} else if c.row+int64(c.left) > row {
				err = c.openPage()
			}
		}
		if err != nil {
			return err
		}
	}
	for c.row < row {
		if err := c.skip(int(min(row-c.row, skipRows))); err != nil {
			return err
		}
	}
	return nil
}

// skipRows bounds the levels that are decoded at once to pass over rows.
const skipRows = 4096

func (c *column) skip(n int) error {
	_, present, err := c.readLevels(n)
	switch {
	case err != nil:
		return err
	case c.encoding == spec.Plain:
		return c.values.skip(present)
	default:
		return c.codes.skip(present)
	}
}

func (c *column) loadDictionary() error {
	h, buffers := &c.pages.header, c.pages.buffers
	if c.dictionary != nil || h.Dictionary.Encoding != spec.Plain && h.Dictionary.Encoding != plainDictionary {
		return errors.New("a dictionary page is damaged or repeated")
	}
	data, err := c.pages.stored()
	if err != nil {
		return err
	}
	if data, err = c.pages.expand(&c.dictionaryBuffer, data, int(h.Bytes)); err != nil {
		return err
	}
	if c.pages.codec == spec.Uncompressed {
		// The dictionary outlives the window that it was read into.
		kept, err := buffers.Take(&c.dictionaryBuffer, len(data))
		if err != nil {
			return err
		}
		data = kept[:copy(kept, data)]
	}
	count := int(h.Dictionary.Values)
	entries, probe := plain{field: c.field, data: data}, plain{field: c.field, data: data}
	if count < 0 || probe.skip(count) != nil {
		return fmt.Errorf("a dictionary page is damaged: %d bytes do not hold %d values", len(data), count)
	}
	if err := buffers.Charge(16 * int64(count)); err != nil {
		return err
	}
	c.dictionary, c.dictionaryBytes = &vector.Dictionary{Values: vector.New(c.valueType)}, 16*int64(count)
	return entries.read(c.dictionary.Values, count)
}

func (c *column) openPage() error {
	data, err := c.pages.stored()
	if err != nil {
		return err
	}
	h := &c.pages.header
	if h.Type == spec.DataPage {
		if data, err = c.pages.expand(&c.pageBuffer, data, int(h.Bytes)); err != nil {
			return err
		}
		if c.field.optional {
			if data, err = c.openLevels(h.V1.LevelEncoding, data); err != nil {
				return err
			}
		}
		return c.openValues(h.V1.Encoding, data)
	}
	start := int(h.V2.RepetitionBytes)
	end := start + int(h.V2.DefinitionBytes)
	if start < 0 || end < start || end > len(data) {
		return errShortPage
	}
	c.levels, data = hybrid{data: data[start:end], width: 1}, data[end:]
	if compressed, stated := h.V2.Compressed.Get(); compressed || !stated {
		if data, err = c.pages.expand(&c.pageBuffer, data, int(h.Bytes)-end); err != nil {
			return err
		}
	}
	return c.openValues(h.V2.Encoding, data)
}

// openLevels takes the definition levels from the start of a version 1 page, and returns the rest.
func (c *column) openLevels(encoding spec.Encoding, data []byte) (rest []byte, err error) {
	if encoding != spec.BitPacked {
		c.levels, rest, err = sizedBits(data)
		return rest, err
	}
	size := (c.left + 7) / 8
	if size > len(data) {
		return nil, errShortPage
	}
	// This old encoding is one packed run that starts at each byte's highest bit.
	packed, err := c.pages.buffers.Take(&c.oldLevels, size)
	for i := range packed {
		packed[i] = bits.Reverse8(data[i])
	}
	c.levels = hybrid{width: 1, packed: packed, left: c.left}
	return data[size:], err
}

// sizedBits splits off runs of single bits that follow their size.
func sizedBits(data []byte) (runs hybrid, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return hybrid{}, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return hybrid{data: data[4:end], width: 1}, data[end:], nil
}

func (c *column) openValues(encoding spec.Encoding, data []byte) (err error) {
	switch {
	case len(data) > 0 && (encoding == plainDictionary || encoding == spec.RLEDictionary):
		if c.dictionary == nil || data[0] > 32 {
			return errors.New("a page is damaged: its codes have no dictionary or are over 32 bits wide")
		}
		c.encoding, c.codes = spec.RLEDictionary, hybrid{data: data[1:], width: int(data[0])}
	case len(data) > 0 && encoding == spec.RLE && c.field.physical == spec.Boolean:
		c.encoding = spec.RLE
		c.codes, _, err = sizedBits(data)
	default:
		data, err = c.transcoder.toPlain(c.field, encoding, data, c.left)
		c.encoding, c.values = spec.Plain, plain{field: c.field, data: data}
	}
	return err
}
