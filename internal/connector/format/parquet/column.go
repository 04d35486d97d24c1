package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// plainDictionary is what older writers call the encoding of a dictionary, and that of its codes.
const plainDictionary spec.Encoding = 2

// column reads one leaf of a file, a row group at a time and only forwards. Within a nested column it serves a shred,
// and what it calls a row is an entry of that.
//
// It does nothing until rows are asked for. It then passes over whole pages by their headers or by the offset index, and opens
// the page that holds the first of those rows. Text is borrowed from the page or the dictionary, unless the rows span pages.
type column struct {
	field *field
	// valueType is that of the vectors to fill, in which the field's values have the same bits. It is NULL if none are wanted.
	valueType types.Type
	pages     pages

	// row is the next row of the group, and left the number of rows from it to the open page's end.
	row  int64
	left int

	// index is nil unless pages are being pruned.
	index *pageMap
	// ordinary tells that statistics spare the chunk's dates or timestamps a check.
	ordinary bool

	// levels are the open page's definition levels.
	levels, repetitions hybrid
	// The open page's values are in codes, as indices into dictionary or as booleans, or else in values.
	encoding spec.Encoding
	codes    hybrid
	values   plain

	dictionary      *vector.Dictionary
	dictionaryBytes int64

	transcoder                         transcoder
	pageBuffer, dictionaryBuffer       format.Buffer
	levelBuffer, batchCodes, bitBuffer format.Buffer
	oldLevels, oldRepetitions          format.Buffer
	// piece holds one page's share of rows that span pages.
	piece *vector.Vector
	// copiedBytes is the charge for the text that the latest batch copied out of pages.
	copiedBytes int64
}

func (c *column) start(chunk *chunkMetadata, index *pageMap) {
	c.dropDictionary()
	c.pages.start(chunk)
	c.row, c.left, c.index, c.ordinary = 0, 0, index, c.field.provesOrdinary(&chunk.Statistics)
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
	c.refund()
	c.pages.free()
	c.transcoder.free()
	for _, buf := range [...]*format.Buffer{
		&c.pageBuffer, &c.dictionaryBuffer, &c.levelBuffer, &c.batchCodes, &c.bitBuffer, &c.oldLevels, &c.oldRepetitions,
	} {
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
	c.refund()
	codes, err := c.scratch(&c.batchCodes, n)
	if err != nil {
		return err
	}
	coded := true
	for v.Reset(0); v.Len() < n; {
		if err := c.seek(c.row); err != nil {
			return err
		}
		if err := c.decode(c.piece, min(c.left, n-v.Len()), nil); err != nil {
			return err
		}
		coded = coded && c.piece.Dict != nil
		copy(codes[v.Len():], c.piece.Codes)
		if err := c.appendPiece(v); err != nil {
			return err
		}
	}
	if coded {
		copy(v.SetDict(c.dictionary), codes)
	}
	return nil
}

// appendPiece copies the piece to the end of v. A few codes can stand for any amount of text, so that is charged first.
func (c *column) appendPiece(v *vector.Vector) error {
	var text int64
	for _, span := range c.piece.Spans {
		text += int64(span.Len)
	}
	if int64(len(v.Data))+text > vector.MaxDataBytes {
		return vector.ErrTooMuchText
	}
	if err := c.charge(text); err != nil {
		return err
	}
	v.Append(c.piece, nil)
	return nil
}

func (c *column) charge(bytes int64) error {
	err := c.pages.buffers.Charge(bytes)
	if err == nil {
		c.copiedBytes += bytes
	}
	return err
}

func (c *column) refund() {
	_ = c.pages.buffers.Charge(-c.copiedBytes) // shrinking cannot fail
	c.copiedBytes = 0
}

func (c *column) scratch(buf *format.Buffer, n int) ([]uint32, error) {
	space, err := c.pages.buffers.Take(buf, 4*n)
	return memory.Cast[uint32](space), err
}

// seek moves to a row of the group, with its page open.
func (c *column) seek(row int64) error {
	for c.row+int64(c.left) <= row {
		var err error
		if c.index != nil {
			c.row, err = c.jump(c.index.pageOf(row))
		} else {
			c.row += int64(c.left)
			err = c.nextDataPage()
		}
		if err == nil && c.row+int64(c.left) > row {
			err = c.openPage()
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

// nextDataPage moves to the next data page without opening it, and loads a dictionary that it passes.
func (c *column) nextDataPage() error {
	for c.left = 0; ; {
		if err := c.pages.advance(); err != nil {
			return err
		}
		switch h := &c.pages.header; h.Type {
		case spec.DictionaryPage:
			if err := c.loadDictionary(); err != nil {
				return err
			}
		case spec.DataPage, spec.DataPageV2:
			count := h.V1.Values
			if h.Type == spec.DataPageV2 {
				count = h.V2.Values
			}
			if count < 0 {
				return fmt.Errorf("a page is damaged: it claims %d values", count)
			}
			c.left = int(count)
			return nil
		}
	}
}

var errOffsetIndex = errors.New("the offset index is damaged: it disagrees with the pages; set execution.scan.pruning.enabled to false")

// jump moves to a page of the offset index without opening it, and returns its first row.
func (c *column) jump(page int) (int64, error) {
	if first := c.index.pages[0].Offset; c.pages.next < first {
		c.pages.end = first
		if err := c.pages.advance(); err != nil {
			return 0, err
		}
		if c.pages.header.Type != spec.DictionaryPage {
			return 0, errOffsetIndex
		}
		if err := c.loadDictionary(); err != nil {
			return 0, err
		}
	}
	at := c.index.pages[page]
	c.pages.next, c.pages.end = at.Offset, at.Offset+int64(at.CompressedPageSize)
	if err := c.nextDataPage(); err != nil {
		return 0, err
	}
	if rows := c.index.end(page) - at.FirstRowIndex; int64(c.left) < rows || int64(c.left) > rows && c.field.repetition == 0 {
		return 0, errOffsetIndex
	}
	return at.FirstRowIndex, nil
}

// skipRows bounds the levels that are decoded at once to pass over rows.
const skipRows = 4096

func (c *column) skip(n int) error {
	_, present, err := c.readLevels(n)
	if err != nil {
		return err
	}
	return c.skipValues(present)
}

func (c *column) skipValues(n int) error {
	if c.encoding == spec.Plain {
		return c.values.skip(n)
	}
	return c.codes.skip(n)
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
	if c.valueType.Kind == types.Null {
		return nil
	}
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
		if c.repetitions, data, err = c.openLevels(&c.oldRepetitions, c.field.repetition, h.V1.RepetitionEncoding, data); err != nil {
			return err
		}
		if c.levels, data, err = c.openLevels(&c.oldLevels, c.field.defined, h.V1.DefinitionEncoding, data); err != nil {
			return err
		}
		return c.openValues(h.V1.Encoding, data)
	}
	start := int(h.V2.RepetitionBytes)
	end := start + int(h.V2.DefinitionBytes)
	if start < 0 || end < start || end > len(data) {
		return errShortPage
	}
	c.repetitions = hybrid{data: data[:start], width: bits.Len8(c.field.repetition)}
	c.levels, data = hybrid{data: data[start:end], width: bits.Len8(c.field.defined)}, data[end:]
	if compressed, stated := h.V2.Compressed.Get(); compressed || !stated {
		if data, err = c.pages.expand(&c.pageBuffer, data, int(h.Bytes)-end); err != nil {
			return err
		}
	}
	return c.openValues(h.V2.Encoding, data)
}

// openLevels splits levels up to a greatest one off the start of a version 1 page.
func (c *column) openLevels(buf *format.Buffer, greatest uint8, encoding spec.Encoding, data []byte) (levels hybrid, rest []byte, err error) {
	width := bits.Len8(greatest)
	if width == 0 {
		return hybrid{}, data, nil
	}
	if encoding != spec.BitPacked {
		return sizedRuns(data, width)
	}
	size := (c.left*width + 7) / 8
	if size > len(data) {
		return hybrid{}, nil, errShortPage
	}
	packed, err := c.pages.buffers.Take(buf, size)
	if err != nil {
		return hybrid{}, nil, err
	}
	// This old encoding is one packed run, in which bytes and levels both start at their highest bit.
	clear(packed)
	for from := range c.left * width {
		to := from - from%width + width - 1 - from%width
		packed[to>>3] |= data[from>>3] >> (7 - from&7) & 1 << (to & 7)
	}
	return hybrid{width: width, packed: packed, left: c.left}, data[size:], nil
}

// sizedRuns splits off runs that follow their size.
func sizedRuns(data []byte, width int) (runs hybrid, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return hybrid{}, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return hybrid{data: data[4:end], width: width}, data[end:], nil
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
		c.codes, _, err = sizedRuns(data, 1)
	default:
		data, err = c.transcoder.toPlain(c.field, encoding, data, c.left)
		c.encoding, c.values = spec.Plain, plain{field: c.field, data: data, sound: c.ordinary}
	}
	return err
}
