package scan

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/types"
)

// encodePages writes one row group whose columns turn their pages at different rows.
func encodePages(t *testing.T, rows []row) []byte {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[row](&out, parquet.PageBufferSize(40))
	for i := range rows {
		if _, err := w.Write(rows[i : i+1]); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRuledOutPagesAreNotRead(t *testing.T) {
	rows := make([]row, 100)
	for i := range rows {
		rows[i] = row{X: float64(i), S: fmt.Sprint("s", i)}
	}
	rows[51].S = "s50 marker"
	content := encodePages(t, rows)
	content = bytes.ReplaceAll(content, []byte("marker"), []byte("broken"))
	r := run{path: formattest.Write(t, filepath.Join(t.TempDir(), "t.parquet"), content).Path, columns: []uint32{2}}
	r.filter = compare("=", 0, text, types.Value{Text: "s80"})
	if rows, err := r.rows(t); len(rows) != 1 || err != nil {
		t.Errorf("pruned: got %v, %v", rows, err)
	}
	r.noPruning = true
	if _, err := r.rows(t); !strings.Contains(fmt.Sprint(err), "checksum") {
		t.Errorf("not pruned: got %v", err)
	}
}

func TestPagePruningChangesNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	rows := make([]row, 150)
	for i := range rows {
		rows[i] = row{X: floats[(i/9+random.IntN(2))%len(floats)], S: texts[(i/13+random.IntN(2))%len(texts)]}
		if n := int64(i/30 + random.IntN(2)); i/25%3 > random.IntN(2) {
			rows[i].N = &n
		}
	}
	path := formattest.Write(t, filepath.Join(t.TempDir(), "t.parquet"), encodePages(t, rows)).Path
	for range 400 {
		r := run{path: path, columns: []uint32{0, 1, 2}, filter: randomCondition(random, 2)}
		got, err := r.rows(t)
		r.noPruning = true
		want, wantErr := r.rows(t)
		if err != nil || wantErr != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%v: got %d rows, %v; want %d, %v", r.filter, len(got), err, len(want), wantErr)
		}
	}
}
