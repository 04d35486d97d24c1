package syntax

import (
	"fmt"
	"slices"
	"testing"
)

func TestWalkOrderPositionsAndPruning(t *testing.T) {
	statement, err := Parse("SELECT 'é' || f(?),\n  (SELECT ?)\nFROM a JOIN b ON NOT c")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	Walk(selectOf(statement), func(n Node) bool {
		got = append(got, fmt.Sprintf("%T%v", n, n.Position())[len("*syntax."):])
		_, isQuery := n.(*Query)
		return !isQuery
	})
	want := []string{
		"Select{1 1}", "Binary{1 12}", "Literal{1 8}", "Call{1 15}", "Param{1 17}", "Subquery{2 3}", "Query{2 4}",
		"Join{3 8}", "TableRef{3 6}", "TableRef{3 13}", "Unary{3 18}", "ColumnRef{3 22}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if n := CountParams(statement); n != 2 {
		t.Errorf("CountParams = %d, want 2", n)
	}
}
