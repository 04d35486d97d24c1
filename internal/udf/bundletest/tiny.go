package bundletest

import (
	"slices"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Tiny returns an archive of a few hundred bytes, which compiles at once. Its plus(INT) adds addend, from 0 to 8191,
// to a column without NULLs, and its spin(INT) never returns.
func Tiny(t testing.TB, addend int) []byte {
	t.Helper()
	integer := bundle.Type{Type: types.Of(types.Int)}
	manifest := &bundle.Manifest{Version: bundle.Version}
	for _, name := range []string{"plus", "spin"} {
		manifest.Functions = append(manifest.Functions, bundle.Function{
			Name: name, Kind: bundle.Scalar, Parameters: []bundle.Parameter{{Type: integer}}, Result: integer,
		})
	}
	return must(t, func() ([]byte, error) { return bundle.Pack(manifest, tinyModule(addend)) })
}

// tinyModule takes its request at address 8 and changes it in place, so the zeros before it are the reply's header.
func tinyModule(addend int) []byte {
	const i32, i64 = 0x7f, 0x7e
	sized := func(content ...byte) []byte { return append([]byte{byte(len(content))}, content...) }
	section := func(id byte, items ...[]byte) []byte {
		return append([]byte{id}, sized(append([]byte{byte(len(items))}, slices.Concat(items...)...)...)...)
	}
	export := func(name string, kind, index byte) []byte { return append(sized([]byte(name)...), kind, index) }
	buffer := sized(0, 0x41, 8, 0x0b) // return 8
	call := sized(
		1, 1, i32, // call(op, function, limit, size), with the local p
		0x03, 0x40, 0x20, 1, 0x0d, 0, 0x0b, // while function != 0 {}
		0x41, 2*abi.HeaderSize, 0x21, 4, // p = the offset of the first slot
		0x02, 0x40, 0x03, 0x40, 0x20, 4, 0x20, 3, 0x4f, 0x0d, 1, // while p < size {
		0x20, 4, 0x20, 4, 0x29, 3, 8, 0x42, byte(addend)|0x80, byte(addend>>7), 0x7c, 0x37, 3, 8, // memory[8+p] += addend
		0x20, 4, 0x41, 8, 0x6a, 0x21, 4, 0x0c, 0, 0x0b, 0x0b, // p += 8 }
		0x20, 3, 0x41, 8, 0x6a, 0xad, 0x0b, // return the 8+size bytes at address 0
	)
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{0x60, 1, i32, 1, i32}, []byte{0x60, 4, i32, i32, i32, i32, 1, i64}),
		section(3, []byte{0}, []byte{1}),
		section(5, []byte{0, 16}),
		section(7, export("memory", 2, 0), export(abi.BufferExport, 0, 0), export(abi.CallExport, 0, 1)),
		section(10, buffer, call),
	)
}
