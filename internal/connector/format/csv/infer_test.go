package csv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/fs"
)

func TestInfer(t *testing.T) {
	for content, want := range map[string]string{
		"a,b,c,d\n1,1,true,2024-02-29\n-2,2.5e-3,FALSE,\n":                         "a BIGINT, b DOUBLE, c BOOLEAN, d DATE",
		"a,b,c,d,e\n007,0E0,+49,12E3,99999999999999999999\n1,1,1,1,1\n":            "a STRING, b STRING, c STRING, d STRING, e DECIMAL(38,0)",
		"a,b,c\n2024-01-01,01:02:03,2024-01-01T00:00:00Z\n2024-01-01 10:00:00,,\n": "a TIMESTAMP(6), b TIME(6), c TIMESTAMP_LTZ(6)",
		"x\n9007199254740993\n0.5\n":                                               "x DECIMAL(38,1)",
		"1,a\n2,b\n":                                                               "column0 BIGINT, column1 STRING",
		"name;price\nx;1,5\ny;2\n":                                                 "name STRING, price DOUBLE",
		"a\tb, c\n1\t2\n":                                                          "a BIGINT, b, c BIGINT",
		"a|b\n\"x,y\"|1\n":                                                         "a STRING, b BIGINT",
		", a ,A\n0,x,\n":                                                           "column0 BIGINT, a STRING, A_1 STRING",
	} {
		file := write(t, content)
		columns, o, err := newFormat(t, nil).Infer(t.Context(), fs.Local(), []fs.File{file})
		var got []string
		for _, c := range columns {
			got = append(got, c.Name+" "+c.Type.String())
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Fatalf("%q: got %v, %v; want %s", content, got, err, want)
		}
		if _, err := readEveryWay(t, newFormat(t, o), file, columns); err != nil {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestLateValueIsAnError(t *testing.T) {
	for late, want := range map[string]string{"1.5": "`n` DOUBLE", "007": "`n` STRING", "few": "`n` STRING"} {
		file := write(t, "n,s\n"+strings.Repeat("1,"+strings.Repeat("x", 600)+"\n", 2000)+late+",y\n")
		columns, o, err := newFormat(t, nil).Infer(t.Context(), fs.Local(), []fs.File{file})
		if err != nil {
			t.Fatal(err)
		}
		f := newFormat(t, o)
		cuts, err := f.Cut(t.Context(), fs.Local(), file, 128<<10)
		if err != nil || len(cuts) < 5 {
			t.Fatalf("cuts %v, %v", cuts, err)
		}
		_, err = formattest.Scan{Open: f.Open, Columns: columns, BatchSize: 64, Cuts: cuts}.Rows(t, file)
		if got := fmt.Sprint(err); !strings.Contains(got, `line 2002, column "n"`) || !strings.Contains(got, want) {
			t.Errorf("%s: got %v", late, err)
		}
	}
}
