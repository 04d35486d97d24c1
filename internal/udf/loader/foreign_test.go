package loader

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// assemble makes a module from docs/udf.md alone. Its memory starts with data, its buffer is at address 8,
// and its call runs code.
func assemble(data []byte, code ...byte) []byte {
	sized := func(b ...byte) []byte { return append(binary.AppendUvarint(nil, uint64(len(b))), b...) }
	section := func(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(slices.Concat(parts...)...)...) }
	export := func(name string, kind, index byte) []byte { return append(sized([]byte(name)...), kind, index) }
	const i32, i64, end = 0x7f, 0x7e, 0x0b
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{2, 0x60, 1, i32, 1, i32, 0x60, 4, i32, i32, i32, i32, 1, i64}),
		section(3, []byte{2, 0, 1}),
		section(5, []byte{1, 0, 1}),
		section(7, []byte{3}, export("memory", 2, 0), export("flott_v1_buffer", 0, 0), export("flott_v1_call", 0, 1)),
		section(10, []byte{2}, sized(0, 0x41, 8, end), sized(slices.Concat([]byte{0}, code, []byte{end})...)),
		section(11, []byte{1, 0, 0x41, 0, end}, sized(data...)))
}

// identityModule replies with the 8 zero bytes before its buffer and then the request: size + 8 bytes at address 0.
func identityModule() []byte { return assemble(nil, 0x20, 3, 0xad, 0x42, 8, 0x7c) }

// cannedModule replies with the words, which lie at address 256, past any request that the tests make.
func cannedModule(words ...uint64) []byte {
	data, _ := binary.Append(make([]byte, 256), binary.LittleEndian, words)
	return assemble(data, 0x42, 0x80|byte(8*len(words)), 0x80, 0x80, 0x80, 0x80, 0x20)
}

func pack(t testing.TB, signature string, module []byte) []byte {
	t.Helper()
	manifest, err := bundle.ParseManifest([]byte(`{"version":1,"functions":[{` + signature + `}]}`))
	check(t, err)
	archive, err := bundle.Pack(manifest, module)
	check(t, err)
	return archive
}

func identity(t testing.TB, name string) []byte {
	return pack(t, `"name":"`+name+`","kind":"scalar","parameters":[{"type":"INT","nullable":true}],"result":"INT"`, identityModule())
}

func TestModuleWithoutGo(t *testing.T) {
	f := find(t, acquire(t, newCache(t), false, identity(t, "same")), "same")
	expect(t, scalar(t, f, batch(ints(7, nil, -1))), "7 NULL -1")
}

func TestRepliesAreChecked(t *testing.T) {
	const oneByOne, done = 1<<32 | 1, 0
	c := newCache(t)
	for _, test := range []struct {
		result string
		module []byte
		want   string
	}{
		{"INT", cannedModule(), "no status"},
		{"INT", cannedModule(9), "unexpected status 9"},
		{"INT", cannedModule(1, oneByOne, 0, 5), "unexpected status 1"},
		{"INT", cannedModule(done), "ends early"},
		{"INT", cannedModule(done, 1<<32|0xffffffff, 0, 5), "ends early"},
		{"INT", cannedModule(done, 2<<32|1, 0, 5, 0, 5), "wrong number of columns"},
		{"INT", cannedModule(done, 1<<32|2, 0, 5, 5), "2 rows"},
		{"INT", cannedModule(done, oneByOne, 0, 5, 5), "8 further bytes"},
		{"INT", cannedModule(done, oneByOne, 2, 5), "NULL flag"},
		{"INT", cannedModule(done, oneByOne, 0, 1<<31), "range of INT"},
		{"BOOLEAN", cannedModule(done, oneByOne, 0, 2), "range of BOOLEAN"},
		{"DATE", cannedModule(done, oneByOne, 0, 1<<22), "range of DATE"},
		{"DECIMAL(3,1)", cannedModule(done, oneByOne, 0, 1000), "range of DECIMAL(3,1)"},
		{"STRING", cannedModule(done, oneByOne, 0xffffffff<<32, 1), "ends early"},
		{"STRING", cannedModule(done, oneByOne, 1<<32, 2, 'a'), "text offset"},
		{"STRING", cannedModule(done, oneByOne, 1<<32, 1, 0xff), "UTF-8"},
		{"INT", assemble(nil, 0x42, 0x7f), "outside its memory"},
		{"INT", assemble(nil, 0x00), "unreachable"},
		{"INT", assemble(nil, 0xff), "not valid"},
		{"INT", []byte("\x00asm\x01\x00\x00\x00"), "does not export"},
	} {
		f := find(t, acquire(t, c, true, pack(t, `"name":"f","kind":"scalar","result":"`+test.result+`"`, test.module)), "f")
		expectError(t, f.Scalar(t.Context(), &vector.Batch{Len: 1}, vector.New(f.Signature().Result.Type)), test.want)
	}
	for want, module := range map[string][]byte{
		"source row 1":    cannedModule(done, oneByOne, 0, 1, oneByOne, 0, 5),
		"at most 1":       cannedModule(done, 1<<32|2, 0, 0, 0, 1<<32|2, 0, 5, 5),
		"1 rows were due": cannedModule(done, oneByOne, 0, 0, 1<<32, 0),
	} {
		f := find(t, acquire(t, c, true, pack(t, `"name":"f","kind":"table","columns":[{"name":"n","type":"INT"}]`, module)), "f")
		_, err := f.Table(&vector.Batch{Len: 1}, 1).Next(t.Context(), vector.NewBatch([]types.Type{types.Of(types.Int)}))
		expectError(t, err, want)
	}
	if n := c.Processes(); n != 0 {
		t.Errorf("%d children were kept after a bad reply", n)
	}
}

// BenchmarkIdentity measures the host and the pipes alone.
func BenchmarkIdentity(b *testing.B) {
	const rows = 4096
	f := find(b, acquire(b, common(), true, identity(b, "same")), "same")
	args := batch(ints(slices.Repeat([]any{1}, rows)...))
	out := scalar(b, f, args)
	for b.Loop() {
		if err := f.Scalar(b.Context(), args, out); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}
