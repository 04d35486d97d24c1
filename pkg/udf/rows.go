package udf

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/flottdb/flott/internal/udf/abi"
)

// rows converts between a batch and a slice of Go values, which it reuses.
type rows[T any] struct {
	fields []field
	values []T
	// views point into a request, and column is scratch space for a reply.
	views  []abi.Column
	column abi.Column
	// hasBytes says that some field is a []byte.
	hasBytes bool
}

func newRows[T any](f *function) *rows[T] {
	fields := f.fieldsOf(reflect.TypeFor[T](), f.name, 0)
	return &rows[T]{
		fields: fields, views: make([]abi.Column, len(fields)),
		hasBytes: slices.ContainsFunc(fields, func(c field) bool { return c.kind == reflect.Slice }),
	}
}

func parameters[T any](f *function) *rows[T] {
	r := newRows[T](f)
	f.params = r.fields
	return r
}

func result[T any](f *function) *rows[T] {
	r := newRows[T](f)
	if len(r.fields) == 0 || len(r.fields) > 1 && f.kind != "table" {
		f.refuse("it cannot return " + reflect.TypeFor[T]().String())
	}
	f.results = r.fields
	return r
}

func (r *rows[T]) resize(n int) []T {
	r.values = slices.Grow(r.values[:0], n)[:n]
	return r.values
}

func (r *rows[T]) array() array {
	return array{unsafe.Pointer(unsafe.SliceData(r.values)), unsafe.Sizeof(r.values[0])}
}

// detach makes a row independent of the function's buffers, and returns the size of its text.
func (r *rows[T]) detach(row int) (size int) {
	for i := range r.fields {
		size += r.fields[i].detach(r.array(), row)
	}
	return size
}

func readBatch(src []byte, columns []abi.Column) (n int, rest []byte) {
	n, rest, err := abi.ReadBatch(src, columns)
	if err != nil {
		panic("the manifest does not match the module: " + err.Error())
	}
	return n, rest
}

func (r *rows[T]) read(batch []byte) []T {
	n, _ := readBatch(batch, r.views)
	r.resize(n)
	for i := range r.fields {
		r.fields[i].read(r.array(), &r.views[i])
	}
	return r.values
}

func (r *rows[T]) appendBatch(dst []byte) []byte {
	dst = abi.AppendHeader(dst, uint32(len(r.values)), uint32(len(r.fields)))
	for i := range r.fields {
		r.column.Reset(len(r.values))
		r.fields[i].write(r.array(), &r.column)
		dst = abi.AppendColumn(dst, &r.column)
	}
	return dst
}

func (r *rows[T]) reply() []byte { return r.appendBatch(startReply(abi.StatusDone)) }

// appendSingle appends a batch of one column.
func appendSingle(dst []byte, c *abi.Column) []byte {
	return abi.AppendColumn(abi.AppendHeader(dst, uint32(len(c.Slots)), 1), c)
}

// readSingle reads a batch of one column.
func readSingle(src []byte) (c abi.Column, rest []byte) {
	var columns [1]abi.Column
	_, rest = readBatch(src, columns[:])
	return columns[0], rest
}
