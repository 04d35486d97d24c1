package files

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

func writeParquet[T any](t *testing.T, path string, rows ...T) {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(1000)); err != nil {
		t.Fatal(err)
	}
	formattest.Write(t, path, out.Bytes())
}

func resolve(t *testing.T, path string) *pb.Table {
	resolved, err := (Provider{}).Resolve(t.Context(), fs.Local(), &pb.Table{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Spec()
}

func splitsOf(t *testing.T, scan *pb.Scan, tasks int) ([]*pb.Split, error) {
	return (&Table{fs.Local(), scan.GetTable()}).Splits(t.Context(), scan, tasks, expr.Env{})
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"a.orc", "hive/day=1/a.csv", "hive/a.csv", "mixed/a.csv", "mixed/b.parquet", "unknown", "empty/_SUCCESS"} {
		formattest.Write(t, path, []byte("1\n"))
	}
	for want, table := range map[string]*pb.Table{
		"needs a 'path'":                          {},
		"did you mean 'parquet'?":                 {Path: "x", Format: "parqet"},
		"did you mean 'csv.field-delimiter'?":     {Path: "x", Format: "csv", Options: map[string]string{"csv.field-delimeter": ";"}},
		"did you mean 'csv.header'?":              {Path: "x", Options: map[string]string{"header": "true"}},
		"unknown option 'csv.header'":             {Path: "x", Format: "parquet", Options: map[string]string{"csv.header": "true"}},
		"not one ASCII character":                 {Path: "x", Format: "csv", Options: map[string]string{"csv.field-delimiter": "||"}},
		"format 'orc' is not supported":           {Path: "a.orc"},
		"a.csv here is in no partition directory": {Path: "hive"},
		"differ in format":                        {Path: "mixed"},
		"b.parquet is not a Parquet file":         {Path: "mixed/b.parquet"},
		"cannot tell the format":                  {Path: "unknown"},
		"holds no files":                          {Path: "empty"},
	} {
		if _, err := (Provider{}).Resolve(t.Context(), fs.Local(), table); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	resolve(t, "hive/day=1")
}

func TestParquetFilesThatDiffer(t *testing.T) {
	t.Chdir(t.TempDir())
	writeParquet(t, "t/1", struct{ ID int32 }{1})
	writeParquet(t, "t/2", struct {
		Tags []string `parquet:"tags,list"`
		ID   int64    `parquet:"id"`
	}{nil, 2})
	table := resolve(t, "t")
	if got := fmt.Sprint(jobgraph.Fields(table.GetColumns())); got != "[{ID BIGINT} {tags ARRAY<STRING>}]" {
		t.Errorf("got %s", got)
	}
	if splits, err := splitsOf(t, &pb.Scan{Table: table, Columns: []uint32{0}}, 4); len(splits) != 2 {
		t.Errorf("got %v, %v", splits, err)
	}
	if _, err := splitsOf(t, &pb.Scan{Table: table, Columns: []uint32{2}}, 4); !strings.Contains(fmt.Sprint(err), "no column number 2") {
		t.Errorf("got %v", err)
	}
}

func TestStatistics(t *testing.T) {
	t.Chdir(t.TempDir())
	type row struct {
		ID   int64
		Kind string `parquet:",dict"`
	}
	var rows []row
	var text []byte
	for i := range int64(10000) {
		rows = append(rows, row{10000 + i, fmt.Sprint("k", i%7)})
		text = fmt.Appendf(text, "%d,k%d\n", 10000+i, i%7)
	}
	writeParquet(t, "whole.parquet", rows...)
	writeParquet(t, "parts/1.parquet", rows[:5000]...)
	writeParquet(t, "parts/2.parquet", rows[5000:]...)
	formattest.Write(t, "whole.csv", text)
	for _, path := range []string{"whole.parquet", "parts", "whole.csv"} {
		s, err := (&Table{fs.Local(), resolve(t, path)}).Statistics(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		id, kind := s.Columns[0], s.Columns[1]
		if s.Rows != 10000 || id.Distinct != 10000 || kind.Distinct != 7 || id.HasRange != (path != "whole.csv") ||
			id.HasRange && (id.Min.Int != 10000 || id.Max.Int != 19999) {
			t.Errorf("%s: got %+v", path, s)
		}
	}
}

func TestReplacementOfTheSameSizeIsSeen(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 26 {
		name := string(rune('a' + i))
		formattest.Write(t, "t.csv", []byte(name+"\n1\n"))
		if got := resolve(t, "t.csv").GetColumns()[0].GetName(); got != name {
			t.Fatalf("got column %s, want %s", got, name)
		}
	}
}

func TestChangeAfterListingFails(t *testing.T) {
	t.Chdir(t.TempDir())
	formattest.Write(t, "t.csv", []byte("1\n"))
	scan := &pb.Scan{Table: resolve(t, "t.csv")}
	splits, err := splitsOf(t, scan, 1)
	if err != nil {
		t.Fatal(err)
	}
	scanner, err := Provider{}.NewScanner(fs.Local(), scan, &format.Request{Columns: jobgraph.Fields(scan.GetTable().GetColumns()), BatchSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, when := range []string{"while reading", "before reading"} {
		_, err := scanner.Scan(t.Context(), splits[0], nil, func(format.Reader) (bool, error) {
			formattest.Write(t, "t.csv", []byte("1\n2\n"))
			return true, nil
		})
		if !strings.Contains(fmt.Sprint(err), "t.csv changed") {
			t.Errorf("%s: got %v", when, err)
		}
	}
}

func TestSmallFilesShareSplitsAndReachEveryTask(t *testing.T) {
	t.Chdir(t.TempDir())
	const files, tasks = 600, 4
	for i := range files {
		formattest.Write(t, fmt.Sprintf("t/%03d.csv", i), []byte("1\n"))
	}
	splits, err := splitsOf(t, &pb.Scan{Table: resolve(t, "t")}, tasks)
	if err != nil || len(splits) < 8*tasks || len(splits) > files/4 {
		t.Fatalf("got %d splits, %v", len(splits), err)
	}
	next := 0
	for _, split := range splits {
		for _, part := range append([]*pb.Split{split}, split.GetFollowers()...) {
			if want := fmt.Sprintf("t/%03d.csv", next); !strings.HasSuffix(part.GetPath(), want) {
				t.Fatalf("got %s, want %s", part.GetPath(), want)
			}
			next++
		}
	}
	if next != files {
		t.Errorf("got %d files", next)
	}
}

func TestSplitsOfALargeListingAreShared(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range fs.ManyFiles {
		formattest.Write(t, fmt.Sprintf("t/%d.csv", i), []byte("1\n"))
	}
	spec := &pb.Table{Path: "t", Format: "csv", Columns: jobgraph.FieldsProto([]types.Field{{Name: "n", Type: types.Of(types.Int)}})}
	first := func(fsys *fs.System, tasks int) *pb.Split {
		splits, err := (&Table{fsys, spec}).Splits(t.Context(), &pb.Scan{Table: spec}, tasks, expr.Env{})
		if err != nil {
			t.Fatal(err)
		}
		return splits[0]
	}
	snapshot := fs.Local().Snapshot()
	if shared := first(snapshot, 1); first(snapshot, 1) != shared || first(snapshot, 2) == shared {
		t.Error("splits are shared by other than listing and tasks")
	}
	formattest.Write(t, "t/0.csv", []byte("22\n"))
	if got := first(fs.Local(), 1).GetFileSize(); got != 3 {
		t.Errorf("a later listing has a split of %d bytes", got)
	}
}
