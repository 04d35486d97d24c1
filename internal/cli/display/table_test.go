package display

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFitWrapsTextAndThenTurnsVertical(t *testing.T) {
	table := Table{Columns: []Column{{Name: "n", Right: true, Whole: true}, {Name: "s"}}}
	table.Add("123456789012", "one 界界 three")
	for width, want := range map[int]string{
		33: "+--------------+----------------+\n|            n | s              |\n+--------------+----------------+\n| 123456789012 | one 界界 three |\n+--------------+----------------+\n",
		29: "+--------------+------------+\n|            n | s          |\n+--------------+------------+\n| 123456789012 | one 界界   |\n|              | three      |\n+--------------+------------+\n",
		20: "-[ row 1 ]----------\nn | 123456789012\ns | one 界界 three\n",
	} {
		if got, cut := table.Fit(width); got != want || cut {
			t.Errorf("at %d, cut %v:\n%s", width, cut, got)
		}
	}
}

func TestFitNeverExceedsTheWidth(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", " ", "界", "e\u0301", "👨\u200d👩\u200d👧", "abcdefghij"}), 0, 40),
		func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		var table Table
		for _, name := range rapid.SliceOfN(text, 1, 4).Draw(t, "names") {
			table.Columns = append(table.Columns, Column{Name: name})
		}
		n := len(table.Columns)
		table.Rows = rapid.SliceOfN(rapid.SliceOfN(text, n, n), 0, 3).Draw(t, "rows")
		width := rapid.IntRange(12, 100).Draw(t, "width")
		shown, _ := table.Fit(width)
		lines := strings.Split(strings.TrimSuffix(shown, "\n"), "\n")
		for _, line := range lines {
			if Width(line) > width || shown[0] == '+' && Width(line) != Width(lines[0]) {
				t.Fatalf("got\n%s", shown)
			}
		}
	})
}
