package system

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// A split's End is its number of rows. Its Rows is an S2 block of the scan's columns, row by row. A value is its length
// plus one as a varint, or 0 for NULL, and then its bytes, which for an INT are a signed varint. Stored plans hold this form.
const (
	splitRows, splitBytes = 1 << 16, 256 << 10
	// MaxBytes bounds the rows in the splits of one job.
	MaxBytes = 64 << 20
)

var (
	// ErrTooLarge reports rows beyond MaxBytes.
	ErrTooLarge = fmt.Errorf("the rows of information_schema that the query reads take over %d MiB even when compressed; "+
		"select fewer columns, or filter by table_schema or table_name", MaxBytes>>20)
	errDamaged = errors.New("the rows of a system table arrived damaged")
)

// Bytes returns the size of the rows that a job's splits carry.
func Bytes(scans []*pb.ScanSplits) (total int64) {
	for _, scan := range scans {
		for _, split := range scan.GetSplits() {
			total += int64(len(split.GetRows()))
		}
	}
	return total
}

// packer makes splits of rows.
type packer struct {
	scan   *pb.Scan
	fields []types.Field
	splits []*pb.Split
	// room is the bytes that further splits may take.
	room            int
	rows            int64
	pending, packed []byte
}

func (p *packer) add(row []types.Value) error {
	for _, column := range p.scan.GetColumns() {
		switch value := row[column]; {
		case value.Null:
			p.pending = append(p.pending, 0)
		case p.fields[column].Type.Kind == types.String:
			p.pending = append(binary.AppendUvarint(p.pending, uint64(len(value.Text))+1), value.Text...)
		default:
			at := len(p.pending)
			p.pending = binary.AppendVarint(append(p.pending, 0), value.Int)
			p.pending[at] = byte(len(p.pending) - at)
		}
	}
	if p.rows++; p.rows < splitRows && len(p.pending) < splitBytes {
		return nil
	}
	return p.flush()
}

func (p *packer) flush() error {
	if p.rows == 0 {
		return nil
	}
	p.packed = s2.Encode(p.packed[:cap(p.packed)], p.pending)
	if p.room -= len(p.packed); p.room < 0 {
		return ErrTooLarge
	}
	p.splits = append(p.splits, &pb.Split{End: p.rows, Rows: slices.Clone(p.packed)})
	p.rows, p.pending = 0, p.pending[:0]
	return nil
}

type scanner struct {
	columns []uint32
	request *format.Request
}

func (s scanner) Scan(_ context.Context, split *pb.Split, _ connector.Wait, read connector.ReadFunc) (bool, error) {
	rows, err := s2.Decode(nil, split.GetRows())
	if err != nil {
		return false, errDamaged
	}
	return read(&reader{scanner: s, rest: rows, left: split.GetEnd()})
}

type reader struct {
	scanner
	rest []byte
	left int64
	// values has those of the batch, row by row. NULL is nil.
	values [][]byte
}

func (r *reader) Next() (int, error) {
	rows := int(max(min(r.left, int64(r.request.BatchSize)), 0))
	r.left, r.values = r.left-int64(rows), r.values[:0]
	for range rows * len(r.columns) {
		length, n := binary.Uvarint(r.rest)
		if n <= 0 || length > uint64(len(r.rest)-n)+1 {
			return 0, errDamaged
		}
		var value []byte
		if r.rest = r.rest[n:]; length > 0 {
			value, r.rest = r.rest[:length-1], r.rest[length-1:]
		}
		r.values = append(r.values, value)
	}
	return rows, nil
}

func (r *reader) Load(wanted int, v *vector.Vector, _ []int32) error {
	at := slices.Index(r.columns, uint32(r.request.Wanted[wanted]))
	v.Reset(len(r.values) / len(r.columns))
	for row := range v.Len() {
		switch value := r.values[row*len(r.columns)+at]; {
		case value == nil:
			v.SetNull(row)
		case v.Type.Kind == types.String:
			v.SetBytes(row, value)
		default:
			v.Ints[row], _ = binary.Varint(value)
		}
	}
	return nil
}

func (*reader) Close() {}
