package client

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

const sampleBody = `{"jobId":"j", "later":{"a":[1,"}"]}, "columns":[{"name":"a","type":"STRING"},{"name":"b","type":"INT"}],
 "rows":[["x,\"]\\",1], [ "" , null ],[{"k":[1,2]},-3]], "stats":{"elapsedMs":0.5,"taskManagers":2}}`

func readAll(rows *Rows, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var texts []string
	for rows.Next() {
		for _, cell := range rows.Cells() {
			texts = append(texts, string(Text(cell)))
		}
	}
	return texts, rows.Err()
}

func TestRowsDoNotDependOnHowTheBodyArrives(t *testing.T) {
	want := []string{`x,"]\`, "1", "", "null", `{"k":[1,2]}`, "-3"}
	for _, source := range []io.Reader{
		strings.NewReader(sampleBody), iotest.OneByteReader(strings.NewReader(sampleBody)), iotest.DataErrReader(strings.NewReader(sampleBody)),
	} {
		got, err := readAll(newRows(io.NopCloser(source), trace{}))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%T: %v\n%s", source, err, diff)
		}
	}
}

func TestCutResultIsNeverComplete(t *testing.T) {
	for n := range len(sampleBody) {
		if _, err := readAll(newRows(io.NopCloser(strings.NewReader(sampleBody[:n])), trace{})); err == nil {
			t.Fatalf("no error for %s", sampleBody[:n])
		}
	}
}

func TestRowsReportALateFailure(t *testing.T) {
	got, err := readAll(newRows(io.NopCloser(strings.NewReader(`{"columns":[{"name":"a"}],"rows":[[1]],"errors":["it broke"]}`)), trace{}))
	if len(got) != 1 || err == nil || err.Error() != "it broke" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestValueLargerThanTheBuffer(t *testing.T) {
	long := strings.Repeat("é", steadyReadBytes)
	got, err := readAll(newRows(io.NopCloser(strings.NewReader(fmt.Sprintf(`{"columns":[{}],"rows":[["%s"],[2]],"stats":{}}`, long))), trace{}))
	if err != nil || len(got) != 2 || got[0] != long {
		t.Errorf("got %d values, %v", len(got), err)
	}
}
