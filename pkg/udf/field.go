package udf

import (
	"bytes"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/flottdb/flott/internal/udf/abi"
)

// field is where one column lies in a Go value. Reflection finds that once, and rows are then moved by offset.
type field struct {
	name, sqlType string
	// kind is Slice for []byte and Struct for time.Time.
	kind          reflect.Kind
	nullable      bool
	offset, valid uintptr
}

// fieldsOf flattens a value, or a struct of values.
func (f *function) fieldsOf(t reflect.Type, name string, offset uintptr) []field {
	c := field{name: name, offset: offset}
	// A struct that embeds a Null has its method too, but is not one.
	if t.Kind() == reflect.Struct {
		if null, ok := reflect.Zero(t).Interface().(interface{ nullType() reflect.Type }); ok && null.nullType() == t {
			c.nullable, c.valid, t = true, offset+t.Field(1).Offset, t.Field(0).Type
		}
	}
	c.kind, c.sqlType = t.Kind(), f.sqlType(t)
	if c.sqlType != "" {
		return []field{c}
	}
	if c.kind != reflect.Struct || c.nullable || t != timeType && t.ConvertibleTo(timeType) {
		f.refuse("the Go type " + t.String() + " has no SQL type")
	}
	var fields []field
	for i := range t.NumField() {
		member := t.Field(i)
		name := member.Tag.Get("udf")
		if name == "" {
			name = strings.ToLower(member.Name)
		}
		fields = append(fields, f.fieldsOf(member.Type, name, offset+member.Offset)...)
	}
	return fields
}

var timeType = reflect.TypeFor[time.Time]()

var sqlTypes = [reflect.UnsafePointer + 1]string{
	reflect.Bool: "BOOLEAN", reflect.Int8: "TINYINT", reflect.Int16: "SMALLINT", reflect.Int32: "INT", reflect.Int64: "BIGINT",
	reflect.Int: "BIGINT", reflect.Float32: "FLOAT", reflect.Float64: "DOUBLE", reflect.String: "STRING",
}

func (f *function) sqlType(t reflect.Type) string {
	switch {
	case t == timeType:
		return "TIMESTAMP"
	case t == reflect.TypeFor[Date]():
		return "DATE"
	case t == reflect.TypeFor[Decimal]():
		if f.precision == 0 {
			f.refuse("udf.Decimal needs the option udf.Decimals")
		}
		return "DECIMAL(" + strconv.Itoa(f.precision) + "," + strconv.Itoa(f.scale) + ")"
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "BYTES"
	default:
		return sqlTypes[t.Kind()]
	}
}

// array is the memory of a slice of rows.
type array struct {
	base   unsafe.Pointer
	stride uintptr
}

func at[T any](a array, row int, offset uintptr) *T {
	return (*T)(unsafe.Add(a.base, uintptr(row)*a.stride+offset))
}

type integer interface {
	int8 | int16 | int32 | int64 | int
}

// In WebAssembly every turn of a Go loop goes through a jump table, which costs more than moving a value.
// So these two move eight values a turn.

func readIntegers[T integer](a array, offset uintptr, slots []uint64) {
	i, step := 0, a.stride
	for ; i+8 <= len(slots); i += 8 {
		p, s := unsafe.Add(a.base, uintptr(i)*step+offset), (*[8]uint64)(slots[i:])
		*(*T)(p), *(*T)(unsafe.Add(p, step)) = T(s[0]), T(s[1])
		*(*T)(unsafe.Add(p, 2*step)), *(*T)(unsafe.Add(p, 3*step)) = T(s[2]), T(s[3])
		*(*T)(unsafe.Add(p, 4*step)), *(*T)(unsafe.Add(p, 5*step)) = T(s[4]), T(s[5])
		*(*T)(unsafe.Add(p, 6*step)), *(*T)(unsafe.Add(p, 7*step)) = T(s[6]), T(s[7])
	}
	for ; i < len(slots); i++ {
		*at[T](a, i, offset) = T(slots[i])
	}
}

func writeIntegers[T integer](a array, offset uintptr, slots []uint64) {
	i, step := 0, a.stride
	for ; i+8 <= len(slots); i += 8 {
		p, s := unsafe.Add(a.base, uintptr(i)*step+offset), (*[8]uint64)(slots[i:])
		s[0], s[1] = uint64(*(*T)(p)), uint64(*(*T)(unsafe.Add(p, step)))
		s[2], s[3] = uint64(*(*T)(unsafe.Add(p, 2*step))), uint64(*(*T)(unsafe.Add(p, 3*step)))
		s[4], s[5] = uint64(*(*T)(unsafe.Add(p, 4*step))), uint64(*(*T)(unsafe.Add(p, 5*step)))
		s[6], s[7] = uint64(*(*T)(unsafe.Add(p, 6*step))), uint64(*(*T)(unsafe.Add(p, 7*step)))
	}
	for ; i < len(slots); i++ {
		slots[i] = uint64(*at[T](a, i, offset))
	}
}

// read fills the field of each row. Text is copied, so a function may keep it.
func (f *field) read(a array, c *abi.Column) {
	switch f.kind {
	case reflect.Bool, reflect.Int8:
		readIntegers[int8](a, f.offset, c.Slots)
	case reflect.Int16:
		readIntegers[int16](a, f.offset, c.Slots)
	case reflect.Int32:
		readIntegers[int32](a, f.offset, c.Slots)
	case reflect.Int:
		readIntegers[int](a, f.offset, c.Slots)
	case reflect.Int64, reflect.Float64:
		readIntegers[int64](a, f.offset, c.Slots)
	case reflect.Float32:
		for i, slot := range c.Slots {
			*at[float32](a, i, f.offset) = float32(math.Float64frombits(slot))
		}
	case reflect.String:
		text := string(c.Text)
		for i := range c.Slots {
			start, end := c.Bounds(i)
			*at[string](a, i, f.offset) = text[start:end]
		}
	case reflect.Slice:
		text := bytes.Clone(c.Text)
		for i := range c.Slots {
			start, end := c.Bounds(i)
			*at[[]byte](a, i, f.offset) = text[start:end:end]
		}
	default:
		for i, slot := range c.Slots {
			var t time.Time
			if !c.IsNull(i) {
				t = time.UnixMicro(int64(slot)).UTC()
			}
			*at[time.Time](a, i, f.offset) = t
		}
	}
	if f.nullable {
		for i := range c.Slots {
			*at[bool](a, i, f.valid) = !c.IsNull(i)
		}
	}
}

// write fills a column from the field of each row.
func (f *field) write(a array, c *abi.Column) {
	switch f.kind {
	case reflect.Bool, reflect.Int8:
		writeIntegers[int8](a, f.offset, c.Slots)
	case reflect.Int16:
		writeIntegers[int16](a, f.offset, c.Slots)
	case reflect.Int32:
		writeIntegers[int32](a, f.offset, c.Slots)
	case reflect.Int:
		writeIntegers[int](a, f.offset, c.Slots)
	case reflect.Int64, reflect.Float64:
		writeIntegers[int64](a, f.offset, c.Slots)
	case reflect.Float32:
		for i := range c.Slots {
			c.Slots[i] = math.Float64bits(float64(*at[float32](a, i, f.offset)))
		}
	case reflect.String:
		for i := range c.Slots {
			c.Text = append(c.Text, *at[string](a, i, f.offset)...)
			c.Slots[i] = uint64(len(c.Text))
		}
	case reflect.Slice:
		for i := range c.Slots {
			c.Text = append(c.Text, *at[[]byte](a, i, f.offset)...)
			c.Slots[i] = uint64(len(c.Text))
		}
	default:
		for i := range c.Slots {
			c.Slots[i] = uint64(micros(*at[time.Time](a, i, f.offset)))
		}
	}
	if f.nullable {
		for i := range c.Slots {
			if !*at[bool](a, i, f.valid) {
				c.SetNull(i)
			}
		}
	}
}

// micros saturates, so that a far time is refused by the host and does not wrap into range.
func micros(t time.Time) int64 {
	if seconds := t.Unix(); seconds > 1<<40 || seconds < -1<<40 {
		return math.MaxInt64
	}
	return t.UnixMicro()
}

// detach gives the field of one row its own copy of any bytes, since a function may reuse its buffer for the next row.
func (f *field) detach(a array, row int) (size int) {
	switch f.kind {
	case reflect.String:
		return len(*at[string](a, row, f.offset))
	case reflect.Slice:
		b := at[[]byte](a, row, f.offset)
		*b = bytes.Clone(*b)
		return len(*b)
	default:
		return 0
	}
}
