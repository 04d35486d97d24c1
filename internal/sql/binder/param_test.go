package binder

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func TestParamsKeepTheirValuesAndTypes(t *testing.T) {
	cfg, err := config.Default().With(map[string]string{config.LocalTimeZone.Name(): "Asia/Tokyo"})
	if err != nil {
		t.Fatal(err)
	}
	bind := func(text string) string {
		params := make([]Param, 1)
		if err := json.Unmarshal([]byte("["+text+"]"), &params); err != nil {
			return err.Error()
		}
		e, err := newBinder(t.Context(), Environment{Params: params, Config: cfg}).param(&syntax.Param{})
		if err != nil {
			return err.Error()
		}
		return e.Type.String() + " " + lexical.Format(e.Value, e.Type)
	}
	for text, want := range map[string]string{
		`null`:                     "NULL NULL",
		`true`:                     "BOOLEAN TRUE",
		`-7`:                       "INT -7",
		`9007199254740993`:         "BIGINT 9007199254740993",
		`12345678901234567890.120`: "DECIMAL(23,3) 12345678901234567890.120",
		`1e3`:                      "DOUBLE 1000.0",
		`"1"`:                      "STRING '1'",

		`{"type": "date", "value": "2024-02-29"}`:                   "DATE DATE '2024-02-29'",
		`{"type": "DATE", "value": null}`:                           "DATE NULL",
		`{"type": "DECIMAL", "value": "1.25"}`:                      "DECIMAL(3,2) 1.25",
		`{"type": "DECIMAL(9, 1)", "value": 2}`:                     "DECIMAL(9,1) 2.0",
		`{"type": "DOUBLE", "value": "NaN"}`:                        "DOUBLE NaN",
		`{"type": "BYTES", "value": "AP8="}`:                        "00ff",
		`{"type": "TIMESTAMP_LTZ", "value": "1970-01-01 09:00:01"}`: "1970-01-01 00:00:01",

		`{"type": "DATE", "value": "2023-02-29"}`: `parameter 1: "2023-02-29" is not a DATE`,
		`{"type": "TINYINT", "value": 128}`:       "is not a TINYINT",
		`{"type": "BYTES", "value": "!"}`:         "is not base64",
		`{"type": "DAET", "value": 1}`:            `did you mean "DATE"`,
		`{"type": "ARRAY<INT>", "value": null}`:   "not supported",
		`{"type": null, "value": "x"}`:            "a parameter must be",
		`{"type": "INT"}`:                         "a parameter must be",
		`[1]`:                                     "a parameter must be",
	} {
		if got := bind(text); !strings.Contains(strings.ToLower(got), strings.ToLower(want)) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
