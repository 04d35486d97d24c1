package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"
)

// These mirror the parts of parquet.thrift that are read. Unlike the library's, they tell an absent
// count or checksum from one that is zero.
type (
	fileMetadata struct {
		Schema       thrift.Slice[spec.SchemaElement] `thrift:"2,required"`
		RowGroups    thrift.Slice[rowGroup]           `thrift:"4,required"`
		Notes        thrift.Slice[keyValue]           `thrift:"5,optional"`
		Writer       string                           `thrift:"6,optional"`
		ColumnOrders thrift.Slice[columnOrder]        `thrift:"7,optional"`
		Encryption   thrift.Null[struct{}]            `thrift:"8,optional"`
	}
	keyValue struct {
		Key   string `thrift:"1,optional"`
		Value string `thrift:"2,optional"`
	}
	columnOrder struct {
		ByType thrift.Null[struct{}] `thrift:"1,optional"`
	}
	rowGroup struct {
		Chunks thrift.Slice[columnChunk] `thrift:"1,required"`
		Rows   int64                     `thrift:"3,required"`
	}
	columnChunk struct {
		OtherFile        string        `thrift:"1,optional"`
		Meta             chunkMetadata `thrift:"3,optional"`
		OffsetIndexAt    int64         `thrift:"4,optional"`
		OffsetIndexBytes int32         `thrift:"5,optional"`
		ColumnIndexAt    int64         `thrift:"6,optional"`
		ColumnIndexBytes int32         `thrift:"7,optional"`
	}
	offsetIndex struct {
		Pages thrift.Slice[spec.PageLocation] `thrift:"1,required"`
	}
	columnIndex struct {
		NullPages thrift.Slice[bool]   `thrift:"1,required"`
		Min       thrift.Slice[[]byte] `thrift:"2,required"`
		Max       thrift.Slice[[]byte] `thrift:"3,required"`
		Nulls     thrift.Slice[int64]  `thrift:"5,optional"`
	}
	chunkMetadata struct {
		Type             spec.Type             `thrift:"1,required"`
		Codec            spec.CompressionCodec `thrift:"4,required"`
		Values           int64                 `thrift:"5,required"`
		Bytes            int64                 `thrift:"7,required"`
		DataOffset       int64                 `thrift:"9,required"`
		DictionaryOffset int64                 `thrift:"11,optional"`
		Statistics       chunkStatistics       `thrift:"12,optional"`
	}
	chunkStatistics struct {
		SignedMax []byte             `thrift:"1,optional"`
		SignedMin []byte             `thrift:"2,optional"`
		Nulls     thrift.Null[int64] `thrift:"3,optional"`
		Distinct  int64              `thrift:"4,optional"`
		Max       []byte             `thrift:"5,optional"`
		Min       []byte             `thrift:"6,optional"`
	}
	pageHeader struct {
		Type        spec.PageType      `thrift:"1,required"`
		Bytes       int32              `thrift:"2,required"`
		StoredBytes int32              `thrift:"3,required"`
		Checksum    thrift.Null[int32] `thrift:"4,optional"`
		V1          dataHeaderV1       `thrift:"5,optional"`
		Dictionary  dictionaryHeader   `thrift:"7,optional"`
		V2          dataHeaderV2       `thrift:"8,optional"`
	}
	dataHeaderV1 struct {
		Values             int32         `thrift:"1,required"`
		Encoding           spec.Encoding `thrift:"2,required"`
		DefinitionEncoding spec.Encoding `thrift:"3,required"`
		RepetitionEncoding spec.Encoding `thrift:"4,optional"`
	}
	dictionaryHeader struct {
		Values   int32         `thrift:"1,required"`
		Encoding spec.Encoding `thrift:"2,required"`
	}
	dataHeaderV2 struct {
		Values          int32             `thrift:"1,required"`
		Encoding        spec.Encoding     `thrift:"4,required"`
		DefinitionBytes int32             `thrift:"5,required"`
		RepetitionBytes int32             `thrift:"6,required"`
		Compressed      thrift.Null[bool] `thrift:"7,optional"`
	}
)

const maxThriftDepth = 32

// decodeThrift decodes the structure at the start of data and returns its length. The result borrows from data.
func decodeThrift(data []byte, into any) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	// The decoder believes any list length and recurses to any depth, so first see that all of it is really there.
	if err := skipThrift(r, thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	r.ResetBytes(data)
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

func skipThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return errors.New("it is nested too deeply")
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST, thrift.SET:
		return skipThriftList(r, depth)
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = r.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			// A boolean field's value is its type.
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE {
				err = skipThrift(r, field.Type, depth+1)
			}
		}
	default:
		err = fmt.Errorf("it has a field of type %d", t)
	}
	return err
}

func skipThriftList(r thrift.Reader, depth int) error {
	list, err := r.ReadList()
	start := r.BytesRead()
	for i := int32(0); err == nil && i < list.Size; i++ {
		err = skipThrift(r, list.Type, depth+1)
	}
	// Each listed structure has a field, so a run of zeros is not a million of them.
	if err == nil && list.Type == thrift.STRUCT && list.Size > 1<<10 && r.BytesRead()-start < 3*int(list.Size) {
		return errors.New("it lists empty structures")
	}
	return err
}
