package govalue

import "testing"

func TestParseTypeInvertsString(t *testing.T) {
	for _, text := range []string{
		"NULL", "DECIMAL(38,10)", "CHAR(3)", "VARBINARY(2)", "TIMESTAMP_LTZ(0)", "INTERVAL YEAR TO MONTH",
		"MAP<INTERVAL DAY TO SECOND, ARRAY<NULL>>", "ROW<`a``, >` DECIMAL(2,1), `` ROW<`b` STRING>>",
	} {
		if parsed, err := ParseType(text); err != nil || parsed.String() != text {
			t.Errorf("%s: got %s, %v", text, parsed, err)
		}
	}
	for _, text := range []string{"", "VARIANT", "ARRAY<", "MAP<INT>", "DECIMAL(1,", "ROW<`a INT>", "INT>"} {
		if _, err := ParseType(text); err == nil {
			t.Errorf("%q was taken for a type", text)
		}
	}
}
