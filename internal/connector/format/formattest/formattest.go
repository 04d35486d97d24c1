// Package formattest writes files and reads them back through a format, for tests.
package formattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// Write makes a file with the directories above it, and lists it.
func Write(t testing.TB, path string, content []byte) fs.File {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	listed, err := fs.Local().List(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return listed.Files[0]
}

// Scan says how to read a file.
type Scan struct {
	Open      func(fs.Reader, format.Part, *format.Request) (format.Reader, error)
	Columns   []types.Field
	BatchSize int
	// Optional and Zone are those of the Request.
	Optional int
	Zone     *time.Location
	// Cuts divide the file into parts.
	Cuts []int64
	// Keep, if set, selects rows by their number in the file. Nothing is loaded of a batch without any.
	Keep func(row int) bool
}

// Rows reads a file under a budget of 64 MiB, which must be whole again afterwards. It spells each row as its
// values joined by "|", with <null> for NULL.
func (s Scan) Rows(t testing.TB, file fs.File) (rows []string, err error) {
	t.Helper()
	source, err := fs.Local().Open(t.Context(), file)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	account := memory.NewBudget(64 << 20).NewAccount()
	request := &format.Request{
		Columns: s.Columns, Optional: s.Optional, Zone: s.Zone, BatchSize: s.BatchSize,
		Buffers: format.Buffers{Reservation: account.Reserve("the scan")},
	}
	for c := range s.Columns {
		request.Wanted = append(request.Wanted, c)
	}
	begin, seen := int64(0), 0
	for _, end := range append(s.Cuts[:len(s.Cuts):len(s.Cuts)], 0) {
		var r format.Reader
		if r, err = s.Open(source, format.Part{Begin: begin, End: end}, request); err == nil {
			rows, err = s.appendRows(rows, r, &seen)
			r.Close()
		}
		if begin = end; err != nil {
			break
		}
	}
	if account.Used() != 0 {
		t.Errorf("%d bytes are still charged", account.Used())
	}
	return rows, err
}

func (s Scan) appendRows(rows []string, r format.Reader, seen *int) (_ []string, err error) {
	b := vector.NewBatch(types.OfFields(s.Columns))
	defer b.Release()
	for {
		if b.Len, err = r.Next(); b.Len == 0 || err != nil {
			return rows, err
		}
		if s.Keep != nil {
			b.Sel = []int32{}
			for i := range b.Len {
				if s.Keep(*seen + i) {
					b.Sel = append(b.Sel, int32(i))
				}
			}
		}
		if *seen += b.Len; b.Rows() == 0 {
			continue
		}
		for c, v := range b.Cols {
			if err := r.Load(c, v, b.Sel); err != nil {
				return rows, err
			}
		}
		for _, row := range b.Selected() {
			rows = append(rows, spell(b, int(row)))
		}
	}
}

func spell(b *vector.Batch, row int) string {
	values := make([]string, len(b.Cols))
	for c, v := range b.Cols {
		if v.IsNull(row) {
			values[c] = "<null>"
			continue
		}
		values[c] = string(lexical.Append(nil, v, row))
		if v.Dict != nil && values[c] != string(lexical.Append(nil, v.Dict.Values, int(v.Codes[row]))) {
			values[c] += " differs from its dictionary entry"
		}
	}
	return strings.Join(values, "|")
}
