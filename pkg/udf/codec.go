package udf

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"reflect"
	"unsafe"
)

// codec serialises the state of an aggregate. Only the module that wrote a state reads it, and only within one job,
// so whatever has no pointers is copied as it lies in memory.
type codec struct {
	encode func(dst []byte, p unsafe.Pointer) ([]byte, error)
	// decode fills a zero value.
	decode func(src []byte, p unsafe.Pointer) (rest []byte, err error)
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func pointerTo[T any](p *T) unsafe.Pointer { return unsafe.Pointer(p) }

// codecOf records its results in known, which lets a type contain itself.
func (f *function) codecOf(t reflect.Type, known map[reflect.Type]*codec) *codec {
	if known[t] != nil {
		return known[t]
	}
	c := new(codec)
	known[t] = c
	_, marshals := reflect.New(t).Interface().(marshaler)
	switch {
	case isFlat(t):
		*c = flatCodec(t.Size())
	case marshals && !embedsMarshaler(t):
		*c = marshalerCodec(t)
	case t.Kind() == reflect.String:
		*c = stringCodec()
	case t.Kind() == reflect.Slice:
		*c = sliceCodec(t, f.codecOf(t.Elem(), known))
	case t.Kind() == reflect.Map:
		*c = mapCodec(t, f.codecOf(t.Key(), known), f.codecOf(t.Elem(), known))
	case t.Kind() == reflect.Array:
		*c = partsCodec(t.Len(), func(i int) (*codec, uintptr) { return f.codecOf(t.Elem(), known), uintptr(i) * t.Elem().Size() })
	case t.Kind() == reflect.Struct:
		*c = partsCodec(t.NumField(), func(i int) (*codec, uintptr) { return f.codecOf(t.Field(i).Type, known), t.Field(i).Offset })
	default:
		f.refuse("its state holds " + t.String() + ", which cannot be serialised; give the state MarshalBinary and UnmarshalBinary")
	}
	return c
}

// embedsMarshaler reports whether t's methods may be those of one field, which would lose the other fields.
func embedsMarshaler(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if _, marshals := reflect.New(t.Field(i).Type).Interface().(marshaler); marshals && t.Field(i).Anonymous {
			return true
		}
	}
	return false
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isFlat(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() <= reflect.Complex128
	}
}

func flatCodec(size uintptr) codec {
	return codec{
		func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			return append(dst, unsafe.Slice((*byte)(p), size)...), nil
		},
		func(src []byte, p unsafe.Pointer) ([]byte, error) {
			return src[copy(unsafe.Slice((*byte)(p), size), src):], nil
		},
	}
}

func appendCount(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func readCount(src []byte) (n int, rest []byte) { return int(binary.LittleEndian.Uint32(src)), src[4:] }

func stringCodec() codec {
	return codec{
		func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			return append(appendCount(dst, len(*(*string)(p))), *(*string)(p)...), nil
		},
		func(src []byte, p unsafe.Pointer) ([]byte, error) {
			n, src := readCount(src)
			*(*string)(p) = string(src[:n])
			return src[n:], nil
		},
	}
}

func marshalerCodec(t reflect.Type) codec {
	return codec{
		func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			data, err := reflect.NewAt(t, p).Interface().(marshaler).MarshalBinary()
			return append(appendCount(dst, len(data)), data...), err
		},
		func(src []byte, p unsafe.Pointer) ([]byte, error) {
			n, src := readCount(src)
			return src[n:], reflect.NewAt(t, p).Interface().(marshaler).UnmarshalBinary(bytes.Clone(src[:n]))
		},
	}
}

func partsCodec(n int, part func(i int) (*codec, uintptr)) codec {
	codecs, offsets := make([]*codec, n), make([]uintptr, n)
	for i := range n {
		codecs[i], offsets[i] = part(i)
	}
	return codec{
		func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			for i := 0; i < n && err == nil; i++ {
				dst, err = codecs[i].encode(dst, unsafe.Add(p, offsets[i]))
			}
			return dst, err
		},
		func(src []byte, p unsafe.Pointer) (_ []byte, err error) {
			for i := 0; i < n && err == nil; i++ {
				src, err = codecs[i].decode(src, unsafe.Add(p, offsets[i]))
			}
			return src, err
		},
	}
}

// Slices and maps are counted from 1, and 0 is nil.

func sliceCodec(t reflect.Type, element *codec) codec {
	size, flat := int(t.Elem().Size()), isFlat(t.Elem())
	return codec{
		func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			v := reflect.NewAt(t, p).Elem()
			if v.IsNil() {
				return appendCount(dst, 0), nil
			}
			n, base := v.Len(), v.UnsafePointer()
			dst = appendCount(dst, n+1)
			if flat {
				return append(dst, unsafe.Slice((*byte)(base), n*size)...), nil
			}
			for i := 0; i < n && err == nil; i++ {
				dst, err = element.encode(dst, unsafe.Add(base, i*size))
			}
			return dst, err
		},
		func(src []byte, p unsafe.Pointer) (_ []byte, err error) {
			n, src := readCount(src)
			if n--; n < 0 {
				return src, nil
			}
			v := reflect.MakeSlice(t, n, n)
			reflect.NewAt(t, p).Elem().Set(v)
			base := v.UnsafePointer()
			if flat {
				return src[copy(unsafe.Slice((*byte)(base), n*size), src):], nil
			}
			for i := 0; i < n && err == nil; i++ {
				src, err = element.decode(src, unsafe.Add(base, i*size))
			}
			return src, err
		},
	}
}

func mapCodec(t reflect.Type, keys, values *codec) codec {
	return codec{
		func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
			m := reflect.NewAt(t, p).Elem()
			if m.IsNil() {
				return appendCount(dst, 0), nil
			}
			dst = appendCount(dst, m.Len()+1)
			key, value := reflect.New(t.Key()), reflect.New(t.Elem())
			for entries := m.MapRange(); err == nil && entries.Next(); {
				key.Elem().SetIterKey(entries)
				value.Elem().SetIterValue(entries)
				if dst, err = keys.encode(dst, key.UnsafePointer()); err == nil {
					dst, err = values.encode(dst, value.UnsafePointer())
				}
			}
			return dst, err
		},
		func(src []byte, p unsafe.Pointer) (_ []byte, err error) {
			n, src := readCount(src)
			if n--; n < 0 {
				return src, nil
			}
			m := reflect.MakeMapWithSize(t, n)
			reflect.NewAt(t, p).Elem().Set(m)
			key, value := reflect.New(t.Key()), reflect.New(t.Elem())
			for i := 0; i < n && err == nil; i++ {
				key.Elem().SetZero()
				value.Elem().SetZero()
				if src, err = keys.decode(src, key.UnsafePointer()); err == nil {
					src, err = values.decode(src, value.UnsafePointer())
				}
				m.SetMapIndex(key.Elem(), value.Elem())
			}
			return src, err
		},
	}
}
