package parquet

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

func (f fixture) file(t *testing.T) *memoryFile {
	return &memoryFile{path: "t.parquet", content: f.bytes(t)}
}

func TestListAndMapForms(t *testing.T) {
	// Each has the rows: two entries, none, NULL.
	bare, wrapped := []cell{{0, 2, 1}, {1, 2, 2}, {0, 1}, {0, 0}}, []cell{{0, 3, 1}, {1, 2}, {0, 1}, {0, 0}}
	double := []cell{{0, 3, 1}, {2, 3, 2}, {1, 2}, {0, 1}, {0, 0}}
	for _, c := range []struct {
		schema string
		leaves [][]cell
		want   string
	}{
		{"optional a LIST { repeated list { optional element } }", [][]cell{wrapped}, "ARRAY<INT> [[1 null] [] null]"},
		{"optional a LIST { repeated bag { required item } }", [][]cell{bare}, "ARRAY<INT> [[1 2] [] null]"},
		{"optional a LIST { repeated x }", [][]cell{bare}, "ARRAY<INT> [[1 2] [] null]"},
		{"optional a LIST { repeated array { required x } }", [][]cell{bare}, "ARRAY<ROW<`x` INT>> [[(1) (2)] [] null]"},
		{"optional a LIST { repeated a_tuple { optional x } }", [][]cell{wrapped}, "ARRAY<ROW<`x` INT>> [[(1) (null)] [] null]"},
		{"optional a LIST { repeated e { required x optional y } }", [][]cell{bare, wrapped}, "ARRAY<ROW<`x` INT, `y` INT>> [[(1 1) (2 null)] [] null]"},
		{"optional a LIST { repeated array LIST { repeated array } }", [][]cell{double}, "ARRAY<ARRAY<INT>> [[[1 2] []] [] null]"},
		{"optional a LIST { repeated e { repeated x } }", [][]cell{double}, "ARRAY<ROW<`x` ARRAY<INT>>> [[([1 2]) ([])] [] null]"},
		{"repeated a", [][]cell{{{0, 1, 1}, {1, 1, 2}, {0, 0}}}, "ARRAY<INT> [[1 2] []]"},
		{"optional a { repeated x }", [][]cell{bare}, "ROW<`x` ARRAY<INT>> [([1 2]) ([]) null]"},
		{"optional a MAP { repeated key_value { required key optional value } }", [][]cell{bare, wrapped}, "MAP<INT, INT> [[1=1 2=null] [] null]"},
		{"optional a PAIRS { repeated map { required k optional v } }", [][]cell{bare, wrapped}, "MAP<INT, INT> [[1=1 2=null] [] null]"},
		{"optional a MAP { repeated map PAIRS { required k optional v } }", [][]cell{bare, wrapped}, "MAP<INT, INT> [[1=1 2=null] [] null]"},
		{"optional a MAP { repeated key_value { required key } }", [][]cell{bare}, "ARRAY<INT> [[1 2] [] null]"},
		{"optional a", [][]cell{{{0, 1, 1}, {0, 0}, {0, 1, 3}}}, "INT [1 null 3]"},
	} {
		for variant := range 4 {
			file := fixture{schema: c.schema, leaves: c.leaves, bitPacked: variant&1 != 0, hadoop: variant&2 != 0}.file(t)
			footer, _, err := Format{}.decodeFooter(file)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := query{batchSize: 2}.rows(t, file)
			if got := fmt.Sprint(footer.columns.fields[0].Type, " ", rows); got != c.want || err != nil {
				t.Errorf("%s, variant %d: got %s, %v; want %s", c.schema, variant, got, err, c.want)
			}
		}
	}
}

// sample is a random type, which shreds random values of itself.
type sample struct {
	kind     types.Kind
	optional bool
	parts    []*sample
	cells    []cell
}

func newSample(random *rand.Rand, depth int) *sample {
	s := &sample{kind: types.Int, optional: random.IntN(3) > 0}
	if depth > 0 {
		shape := random.IntN(3)
		s.kind = types.Array + types.Kind(shape)
		for range min(shape+1, 2) {
			s.parts = append(s.parts, newSample(random, max(0, depth-1-random.IntN(2))))
		}
		s.parts[0].optional = s.parts[0].optional && s.kind != types.Map
	}
	return s
}

func (s *sample) schema(name string) string {
	text := map[bool]string{true: "optional ", false: "required "}[s.optional] + name
	var parts string
	for i, part := range s.parts {
		parts += part.schema(fmt.Sprint("p", i)) + " "
	}
	switch s.kind {
	case types.Int:
		return text
	case types.Row:
		return text + " { " + parts + "}"
	default:
		return text + map[types.Kind]string{types.Array: " LIST", types.Map: " MAP"}[s.kind] + " { repeated list { " + parts + "} }"
	}
}

func (s *sample) eachLeaf(visit func(*sample)) {
	if s.kind == types.Int {
		visit(s)
	}
	for _, part := range s.parts {
		part.eachLeaf(visit)
	}
}

// add shreds one value within so many lists, and spells it.
func (s *sample) add(random *rand.Rand, repetition, definition, lists int) string {
	note := func(value int) {
		s.eachLeaf(func(leaf *sample) { leaf.cells = append(leaf.cells, cell{repetition, definition, value}) })
	}
	if s.optional && random.IntN(5) == 0 {
		note(0)
		return "null"
	} else if s.optional {
		definition++
	}
	addParts := func(separator string) string {
		var values []string
		for _, part := range s.parts {
			values = append(values, part.add(random, repetition, definition, lists))
		}
		return strings.Join(values, separator)
	}
	switch s.kind {
	case types.Int:
		value := random.IntN(1000)
		note(value)
		return fmt.Sprint(value)
	case types.Row:
		return "(" + addParts(" ") + ")"
	default:
		elements := make([]string, random.IntN(4))
		if len(elements) == 0 {
			note(0)
		}
		definition, lists = definition+1, lists+1
		for i := range elements {
			elements[i], repetition = addParts("="), lists
		}
		return fmt.Sprint(elements)
	}
}

func randomFixture(random *rand.Rand) (f fixture, rows []string) {
	s := newSample(random, 1+random.IntN(5))
	for range 40 {
		rows = append(rows, s.add(random, 0, 0, 0))
	}
	f = fixture{schema: s.schema("a"), pageCells: random.IntN(30), bitPacked: random.IntN(3) == 0}
	s.eachLeaf(func(leaf *sample) { f.leaves = append(f.leaves, leaf.cells) })
	return f, rows
}

func TestRandomShapesAcrossPages(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for run := range 300 {
		f, want := randomFixture(random)
		q := query{batchSize: 1 + random.IntN(20), skipBatch: func(batch int) bool { return batch%5 < run%4 }}
		for i := range want {
			if q.skipBatch(i / q.batchSize) {
				want[i] = "skipped"
			}
		}
		if got, err := q.rows(t, f.file(t)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("run %d, %s: %v\ngot  %q\nwant %q", run, f.schema, err, got, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	deep := func(depth int) *memoryFile {
		schema := strings.Repeat("repeated a { ", depth-1) + "repeated a" + strings.Repeat(" }", depth-1)
		return fixture{schema: schema, leaves: [][]cell{{{0, depth, 7}, {depth, depth, 8}}}}.file(t)
	}
	if rows, err := (query{batchSize: 1}).rows(t, deep(MaxSchemaDepth)); len(rows) != 1 || !strings.Contains(rows[0], "([7 8])") {
		t.Errorf("at the limit: got %v, %v", rows, err)
	}
	if _, err := (query{batchSize: 1}).rows(t, deep(MaxSchemaDepth+1)); !strings.Contains(fmt.Sprint(err), "nested more than 100 deep") {
		t.Errorf("past the limit: got %v", err)
	}
}

func TestDeclaredNestedTypes(t *testing.T) {
	part := func(name string, kind types.Kind) types.Field { return types.Field{Name: name, Type: types.Of(kind)} }
	rows := func(fields ...types.Field) types.Type {
		return types.Nested(types.Array, types.Field{Type: types.Nested(types.Row, fields...)})
	}
	points := fixture{
		schema: "optional a LIST { repeated list { optional e { required x repeated y } } }",
		leaves: [][]cell{{{0, 3, 300}, {1, 2}, {0, 0}}, {{0, 4, 1}, {2, 4, 2}, {1, 2}, {0, 0}}},
	}
	keys := fixture{schema: "required a MAP { repeated key_value { required key } }", leaves: [][]cell{{{0, 1, 1}, {1, 1, 2}}}}
	doubles := types.Field{Name: "Y", Type: types.Nested(types.Array, part("", types.Double))}
	for _, c := range []struct {
		file     fixture
		declared types.Type
		want     string
	}{
		{points, rows(doubles, part("z", types.String), part("X", types.BigInt)), "[[([1.0 2.0] null 300) null] null]"},
		{points, rows(part("z", types.Int)), "[[(null) null] null]"},
		{points, rows(part("x", types.TinyInt)), "300 cannot be read as TINYINT"},
		{points, rows(part("y", types.Int)), `field "y": the file holds ARRAY<INT>, which cannot be read as INT`},
		{points, types.Nested(types.Row, part("x", types.Int)), "cannot be read as ROW"},
		{keys, types.Nested(types.Map, part("key", types.Int), part("value", types.String)), "[[1=null 2=null]]"},
	} {
		q := query{columns: []types.Field{{Name: "a", Type: c.declared}}, batchSize: 8}
		if got := fmt.Sprint(q.rows(t, c.file.file(t))); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.declared, got, c.want)
		}
	}
}

func TestFieldsMergeAcrossFiles(t *testing.T) {
	type older struct {
		ID   int32
		Name string
	}
	type newer struct {
		Tags []string `parquet:",list"`
		ID   int64    `parquet:"id"`
	}
	contents := [][]byte{
		encode(t, []struct{ A []older }{{[]older{{1, "x"}}}}),
		encode(t, []struct{ A []newer }{{[]newer{{[]string{"t"}, 1 << 40}}}}),
	}
	files := []fs.File{write(t, contents[0]), write(t, contents[1])}
	columns, _, err := Format{}.Infer(t.Context(), fs.Local(), files)
	if want := "ARRAY<ROW<`ID` BIGINT, `Name` STRING, `Tags` ARRAY<STRING>>>"; err != nil || columns[0].Type.String() != want {
		t.Fatalf("got %v, %v", columns, err)
	}
	for i, want := range []string{"[(1 x null)]", "[(1099511627776 null [t])]"} {
		if got, err := (query{columns: columns, batchSize: 8}).rows(t, &memoryFile{content: contents[i]}); !slices.Equal(got, []string{want}) {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func TestFalseLevels(t *testing.T) {
	pair := "repeated a { required x required y }"
	for want, f := range map[string]fixture{
		"levels do not fit":          {schema: "repeated a", leaves: [][]cell{{{1, 1, 1}, {0, 1, 2}}}},
		"do not fit the schema":      {schema: "repeated a", leaves: [][]cell{{{0, 0}, {1, 1, 2}}}},
		"repetition and definition":  {schema: "repeated a", leaves: [][]cell{{{0, 2}}}},
		"a NULL key":                 {schema: "required a MAP { repeated e { optional k required v } }", leaves: [][]cell{{{0, 1}}, {{0, 1}}}},
		"its fields disagree":        {schema: pair, leaves: [][]cell{{{0, 1}, {1, 1}, {0, 1}}, {{0, 1}, {0, 1}, {1, 1}}}},
		"does not have as many rows": {schema: pair, leaves: [][]cell{{{0, 1}}, {{0, 1}, {0, 1}}}},
		"ends before its last row":   {schema: pair, leaves: [][]cell{{{0, 1}, {0, 1}}, {{0, 1}, {1, 1}}}},
	} {
		if _, err := (query{batchSize: 8}).rows(t, f.file(t)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHugeRecordsMeetTheBudget(t *testing.T) {
	nulls := fixture{schema: "repeated a { optional x }", leaves: [][]cell{{{0, 1}, {1, 1}}}, claimed: 1<<31 - 1}.file(t)
	type words struct {
		W []string `parquet:",dict"`
	}
	text := &memoryFile{path: "t.parquet", content: encode(t, []words{{slices.Repeat([]string{strings.Repeat("x", 64<<10)}, 1000)}})}
	for _, file := range []*memoryFile{nulls, text} {
		if _, err := (query{batchSize: 8}).rows(t, file); !errors.As(err, new(*memory.ExhaustedError)) || !strings.Contains(err.Error(), file.path) {
			t.Errorf("got %v", err)
		}
	}
}

func TestLongListsShortenBatches(t *testing.T) {
	rows := slices.Repeat([]struct{ A []bool }{{make([]bool, 4000)}}, 200)
	if got, err := (query{batchSize: 2048}).rows(t, &memoryFile{content: encode(t, rows)}); len(got) != len(rows) {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestNestedDamageFailsByName(t *testing.T) {
	random, failures := rand.New(rand.NewPCG(9, 10)), 0
	events, _ := makeEvents(120)
	for source := range 20 {
		var whole []byte
		if source < 8 {
			whole = withoutChecksums(t, encode(t, events, library.DataPageVersion(1+source%2), library.PageBufferSize(200)))
		} else {
			f, _ := randomFixture(random)
			f.hadoop = source%4 == 0
			whole = f.bytes(t)
		}
		for run := range 100 {
			content := slices.Clone(whole)
			for range 1 + run%3 {
				content[random.IntN(len(content))] = []byte{0, 1, 0xff, 0x7f, byte(random.Uint32())}[random.IntN(5)]
			}
			if at := random.IntN(len(content)); run%25 == 0 {
				content = content[:at]
			} else if run%25 == 1 {
				content = slices.Delete(content, at/2, at)
			}
			q := query{batchSize: 16, skipBatch: func(batch int) bool { return batch%3 < run%2 }}
			if source < 4 {
				q.mayMatch = idsBetween(50, 70)
			}
			if _, err := q.rows(t, &memoryFile{path: "t.parquet", content: content}); err != nil {
				if failures++; !strings.Contains(err.Error(), "t.parquet") {
					t.Fatalf("source %d, run %d: %v", source, run, err)
				}
			}
		}
	}
	if failures < 800 {
		t.Errorf("only %d damaged files failed", failures)
	}
}
