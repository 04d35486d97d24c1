package syntax

import "testing"

var typeExamples = []example{
	{"decimal(15, 2) NOT NULL", "(TypeName DECIMAL [15 2] NotNull)"},
	{"DOUBLE PRECISION NULL", "DOUBLE"},
	{"CHARACTER VARYING(2147483647)", "(TypeName VARCHAR [2147483647])"},
	{"BINARY VARYING", "VARBINARY"},
	{"TIMESTAMP(3) WITH LOCAL TIME ZONE", "(TypeName TIMESTAMP_LTZ [3])"},
	{"TIME WITH TIME ZONE", "TIME_TZ"},
	{"TIMESTAMP WITHOUT TIME ZONE", "TIMESTAMP"},
	{"INTERVAL DAY(2) TO SECOND(3)", "INTERVAL"},
	{"INT NOT NULL ARRAY", "(TypeName ARRAY Elems:[(TypeName INT NotNull)])"},
	{"INT[] MULTISET", "(TypeName MULTISET Elems:[(TypeName ARRAY Elems:[INT])])"},
	{"MAP<STRING, ARRAY<INT>>", "(TypeName MAP Elems:[STRING (TypeName ARRAY Elems:[INT])])"},
	{"ROW<a INT 'about a', b ROW(c DATE)>", "(TypeName ROW Fields:[(FieldType a INT) (FieldType b (TypeName ROW Fields:[(FieldType c DATE)]))])"},
}

func TestParseType(t *testing.T) {
	for _, e := range typeExamples {
		if name, err := ParseType(e.sql); err != nil {
			t.Errorf("%s: %v", e.sql, err)
		} else if got := sketch(name); got != e.want {
			t.Errorf("%s\n got %s\nwant %s", e.sql, got, e.want)
		}
	}
	const want = `line 1, column 5: expected the end of the type, found "x"`
	if _, err := ParseType("INT x"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
