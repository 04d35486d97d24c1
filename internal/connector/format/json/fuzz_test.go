package json

import (
	reference "encoding/json"
	"errors"
	"io"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
)

// decodeAll reads the records of a file with the standard library.
func decodeAll(content string) (rows []any, valid bool) {
	decoder := reference.NewDecoder(strings.NewReader(content))
	decoder.UseNumber()
	for {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return rows, errors.Is(err, io.EOF)
		}
		batch, isArray := value.([]any)
		if !isArray {
			batch = []any{value}
		}
		for _, row := range batch {
			if _, isObject := row.(map[string]any); !isObject {
				return nil, false
			}
		}
		rows = append(rows, batch...)
	}
}

// agrees reports whether got is want as a value of type t.
func agrees(got, want any, t types.Type) bool {
	if text, ok := want.(string); ok && t.Kind != types.String && format.MeansMissing([]byte(text)) {
		want = nil
	} else if ok && t.Kind.IsNumeric() && got != want {
		want = reference.Number(text)
	}
	if got == nil || want == nil {
		return got == want
	}
	switch want := want.(type) {
	case string:
		return got == want || t.Kind != types.String && widensTo(guessKind([]byte(want)), t.Kind)
	case reference.Number:
		if t.Kind == types.Double {
			a, _ := got.(reference.Number).Float64()
			b, _ := want.Float64()
			return a == b
		}
		if t.Kind.IsNumeric() {
			a, _ := new(big.Rat).SetString(got.(reference.Number).String())
			b, _ := new(big.Rat).SetString(want.String())
			return a.Cmp(b) == 0
		}
	case []any:
		if got, ok := got.([]any); ok {
			same := len(got) == len(want)
			for i := 0; same && i < len(got); i++ {
				same = agrees(got[i], want[i], t.Fields()[0].Type)
			}
			return same
		}
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return objectAgrees(got, want, t)
		}
	}
	text, isText := got.(string)
	if !isText {
		return got == want
	}
	rows, valid := decodeAll(`{"v":` + text + "}")
	a, _ := reference.Marshal(rows)
	b, _ := reference.Marshal([]any{map[string]any{"v": want}})
	return valid && string(a) == string(b)
}

func objectAgrees(got, want map[string]any, t types.Type) bool {
	for key, value := range want {
		if _, kept := got[key]; !kept || t.Kind == types.Map && !agrees(got[key], value, t.Fields()[1].Type) {
			return false
		}
	}
	for _, f := range t.Fields() {
		if t.Kind == types.Row && !agrees(got[f.Name], want[f.Name], f.Type) {
			return false
		}
	}
	return t.Kind == types.Row || len(got) == len(want)
}

// compareWithReference checks that a file is read as the standard library reads it, or refused for a documented reason.
func compareWithReference(t *testing.T, content string) {
	file := write(t, content)
	q := query{partBytes: 16}
	out, err := q.run(t, file)
	_, _ = (&query{columns: q.columns, options: lenient}).run(t, file) // must end, and not panic
	want, valid := decodeAll(content)
	if err != nil {
		for _, reason := range []string{"more than once", "UTF-8", "surrogate", "no record with a field", "limit", "would change"} {
			valid = valid && !strings.Contains(err.Error(), reason)
		}
		if valid || !strings.Contains(err.Error(), file.Path) {
			t.Fatalf("%q: %v", content, err)
		}
		return
	}
	if !valid {
		if len(q.columns) == 1 && q.columns[0].Name == valueColumn {
			return
		}
		if isText := content[0] >= '\t' && content[0] <= '{' && content[0] != 0x1f && content[0] != '('; isText && !strings.Contains(content, byteOrderMark) &&
			!strings.Contains(content, "NaN") && !strings.Contains(content, "Infinity") {
			t.Fatalf("%q is not valid, but reads as %q", content, out)
		}
		return
	}
	got, _ := decodeAll(out)
	if !agrees(got, want, arrayOf(types.Nested(types.Row, q.columns...))) {
		t.Fatalf("%q reads as %q", content, out)
	}
}

var scalars = []string{
	`null`, `true`, `false`, `0`, `-12`, `1.50`, `2E-3`, `9007199254740993`, `123456789012345678901234567890`, `""`, `"NaN"`,
	`"plain text, longer than a word"`, `"é\u00e9\ud83d\ude00\"\\\/\b\f\n\r\t"`, `"}\n{"`, `"2024-02-29"`, `"2024-02-29T01:02:03Z"`,
}

// randomValue mostly lets the theme decide, so that records share a type.
func randomValue(r *rand.Rand, theme uint64, depth int) string {
	if r.IntN(12) == 0 && depth > 0 {
		theme = r.Uint64()
	}
	space := []string{"", "", " ", "\n"}[r.IntN(4)]
	var members []string
	switch choice := theme >> 32 % 4; {
	case depth == 0 || choice == 0 && depth < 4:
		for _, key := range r.Perm(5)[:r.IntN(5)] {
			name := []string{`"a"`, `"A"`, `"\u00e4"`, `""`, `"a longer key"`}[key]
			members = append(members, name+space+":"+randomValue(r, (theme+uint64(key))*0x9e3779b97f4a7c15, depth+1))
		}
		return "{" + space + strings.Join(members, ","+space) + space + "}"
	case choice == 1 && depth < 4:
		for range r.IntN(4) {
			members = append(members, randomValue(r, theme*0x9e3779b97f4a7c15, depth+1))
		}
		return "[" + strings.Join(members, space+",") + space + "]"
	default:
		return scalars[theme>>40%uint64(len(scalars))]
	}
}

func randomFile(r *rand.Rand) string {
	rows, theme := make([]string, 1+r.IntN(6)), r.Uint64()
	for i := range rows {
		rows[i] = randomValue(r, theme, 0)
	}
	if r.IntN(3) == 0 {
		return "[" + strings.Join(rows, ",\n") + "]"
	}
	return strings.Join(rows, "\n")
}

func TestRandomFilesAgainstReference(t *testing.T) {
	const damage = "{}[]\",:\\ \n0.eu-\x00\xff"
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		content := randomFile(r)
		at := r.IntN(len(content))
		compareWithReference(t, content)
		compareWithReference(t, content[:at])
		compareWithReference(t, content[:at]+damage[r.IntN(len(damage)):][:1]+content[at+r.IntN(2):])
	}
}

func FuzzRead(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(randomFile(r))
	}
	f.Fuzz(compareWithReference)
}
