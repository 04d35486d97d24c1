package main

import (
	"strings"
	"testing"
)

// resultOf reads rows that spaces separate, with commas between the values and _ for NULL.
func resultOf(text string, floats ...bool) result {
	var r result
	for _, float := range floats {
		r.Columns = append(r.Columns, column{Float: float})
	}
	for line := range strings.FieldsSeq(text) {
		var cells []*string
		for cell := range strings.SplitSeq(line, ",") {
			if cells = append(cells, &cell); cell == "_" {
				cells[len(cells)-1] = nil
			}
		}
		r.Rows = append(r.Rows, cells)
	}
	return r
}

func isRight(t *testing.T, want *reference, rows string) bool {
	t.Helper()
	got, err := parseAnswer([]byte(`{"rows":` + rows + `}`))
	if err != nil {
		t.Fatal(err)
	}
	difference, err := want.difference(got.Rows)
	if err != nil {
		t.Fatal(err)
	}
	return difference == ""
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		got, want    string
		float, right bool
	}{
		{`1.50`, "1.5", false, true},
		{`1.5000001`, "1.5", false, false},
		{`9007199254740993`, "9007199254740992", false, false},
		{`"007"`, "7", false, false},
		{`null`, "_", false, true},
		{`""`, "_", false, false},
		{`null`, "0", true, false},
		{`0.333333`, "0.3333333333333333", true, true},
		{`0.33333`, "0.3333333333333333", true, false},
		{`1000000000000.01`, "1e12", true, true},
		{`"Infinity"`, "inf", true, true},
		{`1`, "inf", true, false},
	} {
		r := resultOf(c.want, c.float)
		want := newReference("SELECT v FROM t", 1e-6, r, func(string) (result, error) { return r, nil })
		if right := isRight(t, want, "[["+c.got+"]]"); right != c.right {
			t.Errorf("%s against %s: right is %t", c.got, c.want, right)
		}
	}
}

func TestTiesMayComeInAnyOrderAndFillALimit(t *testing.T) {
	const selection = "SELECT k, v FROM t "
	unlimited := map[string]string{
		selection + "\nORDER BY k, 1 ASC, 2 ASC":   "1,1 1,2 2,3 2,3 2,4 2,5 3,6",
		selection + "\nORDER BY k, 1 DESC, 2 DESC": "1,2 1,1 2,5 2,4 2,3 2,3 3,6",
	}
	want := newReference(selection+"ORDER BY k LIMIT 4", 0, resultOf("1,1 1,2 2,3 2,4", false, false), func(statement string) (result, error) {
		return resultOf(unlimited[statement], false, false), nil
	})
	for rows, right := range map[string]bool{
		"[[1,1],[1,2],[2,3],[2,4]]": true,
		"[[1,2],[1,1],[2,5],[2,4]]": true,
		"[[1,1],[1,2],[2,3],[2,3]]": true,
		"[[1,1],[1,2],[2,4],[2,4]]": false,
		"[[1,1],[2,3],[1,2],[2,4]]": false,
		"[[1,1],[1,2],[2,3],[3,6]]": false,
		"[[1,1],[1,2],[2,3]]":       false,
		"[[1,1],[1,2],[2,3],[2]]":   false,
	} {
		if isRight(t, want, rows) != right {
			t.Errorf("%s: right is %t", rows, !right)
		}
	}
}

func TestBreakTies(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT RANK() OVER (ORDER BY ABS(v)) FROM t limit 5":     "SELECT RANK() OVER (ORDER BY ABS(v)) FROM t\nORDER BY 1 ASC, 2 ASC",
		"FROM t order by LEFT(s,2), n - mean DESC NULLS FIRST, n": "FROM t \nORDER BY LEFT(s,2), round(n - mean, 6) DESC NULLS FIRST, n, 1 ASC, 2 ASC",
	} {
		if got := breakTies(query, []column{{"n", false}, {"mean", true}}, "ASC"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnErrorAfterRowsIsNoAnswer(t *testing.T) {
	if _, err := parseAnswer([]byte(`{"rows":[[1]],"errors":["lost"]}`)); err == nil || !strings.Contains(err.Error(), "lost") {
		t.Errorf("got %v", err)
	}
}
