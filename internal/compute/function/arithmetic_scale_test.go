package function

import (
	"testing"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// A saved job graph may state a shorter scale than planning would choose.
func TestOperatorsRoundToTheStatedScale(t *testing.T) {
	wide, stated := types.DecimalOf(38, 18), types.DecimalOf(38, 6)
	args := []Arg{{Type: wide}, {Type: wide}}
	var values []*vector.Vector
	for _, text := range []string{"0.0000017", "4"} {
		value, _ := lexical.Parse(text, wide)
		values = append(values, vector.FromValues(wide, value))
	}
	for name, want := range map[string]string{"+": "4.000002", "-": "-3.999998", "*": "0.000007", "/": "0.000000"} {
		if _, err := Verify(name, args, stated); err != nil {
			t.Fatal(err)
		}
		out := vector.New(stated)
		out.Reset(1)
		if err := NewKernel(&Call{Name: name, Args: args, Result: stated})(out, values); err != nil || show(out, 0) != want {
			t.Errorf("%s gives %s, %v; want %s", name, show(out, 0), err, want)
		}
	}
}
