package write

import (
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestCSVOptionsAreHonouredOrRefused(t *testing.T) {
	half := vector.FromValues(types.Of(types.Double), types.Value{Float: 0.5})
	for name, values := range map[string]struct{ accepted, refused string }{
		"csv.write-bigdecimal-in-scientific-notation": {"false", "TRUE"},
		"csv.skip-footer-rows":                        {"0", "1"},
		"csv.skip-rows":                               {"0", "2"},
		"csv.unit-rows":                               {"0", "1"},
		"csv.skip-repeated-headers":                   {"false", "true"},
		"csv.skip-empty-rows":                         {"auto", "true"},
		"csv.skip-total-rows":                         {"false", "true"},
		"csv.encoding":                                {"UTF-8", "shift_jis"},
		"csv.date-format":                             {"yyyy-MM-dd", "dd/MM/yyyy"},
		"csv.null-literal":                            {"-", "a,b"},
	} {
		if content, err := encodeColumn("csv", map[string]string{name: values.accepted}, half); err != nil || string(content) != "0.5\n" {
			t.Errorf("%s = %s: got %q, %v", name, values.accepted, content, err)
		}
		if _, err := encodeColumn("csv", map[string]string{name: values.refused}, half); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s = %s: got the error %v", name, values.refused, err)
		}
	}
}

func TestTextRefusesYearsThatItCannotRead(t *testing.T) {
	for kind, edges := range map[types.Kind][2]int64{
		types.Date:         {lexical.MinDate, lexical.MaxDate},
		types.Timestamp:    {lexical.MinTimestamp, lexical.MaxTimestamp},
		types.TimestampLTZ: {lexical.MinTimestamp, lexical.MaxTimestamp},
	} {
		for _, format := range []string{"csv", "json"} {
			for value, fits := range map[int64]bool{edges[0] - 1: false, edges[0]: true, edges[1]: true, edges[1] + 1: false} {
				content, err := encodeColumn(format, nil, vector.FromValues(types.Of(kind), types.Value{Int: value}, types.Value{}))
				if fits != (err == nil) || err != nil && !strings.Contains(err.Error(), "outside the years") {
					t.Errorf("the %s %d in %s: got %q, %v", kind, value, format, content, err)
				}
			}
		}
	}
}
