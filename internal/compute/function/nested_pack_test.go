package function

import (
	"errors"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestUnpackRefusesWhatIsNoValueOfItsType(t *testing.T) {
	const one, huge = "\x01\x01\x00\x00\x00", "\x01\xff\xff\xff\xff\xff\xff\xff\x7f"
	dates := ArrayOf(types.Of(types.Date))
	for _, c := range []struct {
		name, packed string
		typ          types.Type
		want         error
	}{
		{"one NULL element", one + "\x00", dates, nil},
		{"no bytes", "", dates, errNotPacked},
		{"two values", "\x00\x00", dates, errNotPacked},
		{"a false length", "\x01\xff\xff\xff\xff", dates, errNotPacked},
		{"a date out of range", one + huge, dates, errNotPacked},
		{"a NULL key", one + "\x00\x00", mapOf(types.Of(types.Int), dates), errNotPacked},
	} {
		in := vector.FromValues(types.Of(types.Bytes), types.Value{Text: c.packed})
		if err := unpack(vector.New(c.typ), []*vector.Vector{in}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestConstructedTypesAreBounded(t *testing.T) {
	arg := Arg{Type: types.Of(types.Int)}
	for range 20 {
		sig, err := Resolve("ROW", []Arg{arg, arg})
		if err != nil {
			return
		}
		arg.Type = sig.Result
	}
	t.Error("a ROW of a million fields was made")
}
