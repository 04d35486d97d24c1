package syntax

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		script     string
		statements []Piece
		tail       Piece
	}{
		{" -- a;\n/* ; */ ;;", nil, Piece{}},
		{"a 'é;'; b `;` -- c\n;\n  \"c;\" #", []Piece{{"a 'é;'", Pos{1, 1}}, {"b `;`", Pos{1, 9}}}, Piece{`"c;" #`, Pos{3, 3}}},
		{"a;\r\nb 'c'';\n", []Piece{{"a", Pos{1, 1}}}, Piece{"b 'c'';\n", Pos{2, 1}}},
		{"a; /* b;", []Piece{{"a", Pos{1, 1}}}, Piece{"/* b;", Pos{1, 4}}},
		{`E'\';'; -- end`, []Piece{{`E'\';'`, Pos{1, 1}}}, Piece{}},
	} {
		if statements, tail := Split(c.script); !slices.Equal(statements, c.statements) || tail != c.tail {
			t.Errorf("Split(%q) = %v, %v; want %v, %v", c.script, statements, tail, c.statements, c.tail)
		}
	}
}
