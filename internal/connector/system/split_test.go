package system

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var fields = []types.Field{{Name: "s", Type: types.Of(types.String)}, {Name: "n", Type: types.Of(types.Int)}}

func rowAt(i int) []types.Value {
	row := []types.Value{{Text: strings.Repeat("x", i%200)}, {Int: int64(100 - i)}}
	if i%7 < 2 {
		row[i%7] = types.Value{Null: true}
	}
	return row
}

func pack(columns []uint32, rows, room int) ([]*pb.Split, error) {
	p := &packer{scan: &pb.Scan{Columns: columns}, fields: fields, room: room}
	for i := range rows {
		if err := p.add(rowAt(i)); err != nil {
			return nil, err
		}
	}
	err := p.flush()
	return p.splits, err
}

// unpack calls visit with each row's wanted values.
func unpack(t *testing.T, splits []*pb.Split, columns []uint32, wanted []int, visit func([]types.Value)) (err error) {
	s := scanner{columns, &format.Request{Columns: fields, Wanted: wanted, BatchSize: 100}}
	for _, split := range splits {
		_, failure := s.Scan(t.Context(), split, nil, func(r format.Reader) (bool, error) {
			for {
				n, err := r.Next()
				if n == 0 {
					return true, err
				}
				rows := make([][]types.Value, n)
				for i, column := range wanted {
					v := vector.New(fields[column].Type)
					if err := r.Load(i, v, nil); err != nil {
						return false, err
					}
					for row := range rows {
						rows[row] = append(rows[row], v.Value(row))
					}
				}
				for _, row := range rows {
					visit(row)
				}
			}
		})
		err = errors.Join(err, failure)
	}
	return err
}

func TestRowsSurviveTheirSplits(t *testing.T) {
	const rows = splitRows + 10
	for _, c := range []struct {
		columns []uint32
		wanted  []int
	}{{nil, nil}, {[]uint32{1, 1, 0}, []int{1, 0}}} {
		splits, err := pack(c.columns, rows, MaxBytes)
		seen := 0
		err = errors.Join(err, unpack(t, splits, c.columns, c.wanted, func(got []types.Value) {
			for i, column := range c.wanted {
				if want := rowAt(seen)[column]; got[i] != want {
					t.Fatalf("row %d has %v, want %v", seen, got[i], want)
				}
			}
			seen++
		}))
		if err != nil || seen != rows || len(splits) < 2 {
			t.Errorf("%d rows in %d splits, %v", seen, len(splits), err)
		}
	}
}

// Stored plans hold splits like this one.
func TestStoredSplit(t *testing.T) {
	split, text := &pb.Split{End: 2, Rows: []byte("\x07\x18\x03ab\x02\x03\x01\x00")}, ""
	err := unpack(t, []*pb.Split{split}, []uint32{0, 1}, []int{0, 1}, func(row []types.Value) {
		text += fmt.Sprintf("%q %t %d %t;", row[0].Text, row[0].Null, row[1].Int, row[1].Null)
	})
	if err != nil || text != `"ab" false -2 false;"" false 0 true;` {
		t.Errorf("got %s, %v", text, err)
	}
	split.End++
	if err := unpack(t, []*pb.Split{split}, []uint32{0, 1}, nil, func([]types.Value) {}); !errors.Is(err, errDamaged) {
		t.Errorf("a missing row gave %v", err)
	}
}

func TestScanIsBounded(t *testing.T) {
	if _, err := pack([]uint32{0, 1}, 10000, 1000); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
