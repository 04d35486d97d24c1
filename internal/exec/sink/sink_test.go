package sink

import (
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestCheckRefusesABadSink(t *testing.T) {
	integer, date := types.Of(types.Int), types.Of(types.Date)
	for want, damage := range map[string]func(*pb.Sink){
		"":                     func(*pb.Sink) {},
		"the table has 0":      func(s *pb.Sink) { s.Table = nil },
		"a type is missing":    func(s *pb.Sink) { s.Table.Columns[0].Type = nil },
		"cannot take INT":      func(s *pb.Sink) { s.Table.Columns[0].Type = jobgraph.TypeProto(date) },
		"not_null":             func(s *pb.Sink) { s.NotNull = []uint32{2} },
		"unknown mode":         func(s *pb.Sink) { s.Mode = 9 },
		"cannot be written":    func(s *pb.Sink) { s.Table.Format = "" },
		"is not one of snappy": func(s *pb.Sink) { s.Table.Options["parquet.compression"] = "lzo" },
		"needs a literal":      func(s *pb.Sink) { s.Partition = []*pb.Expr{jobgraph.Column(1, integer)} },
		"none for the files":   func(s *pb.Sink) { s.Table.Options = files.WithPartitions(nil, []string{"a", "k"}) },
	} {
		spec := &pb.Sink{Mode: pb.Sink_OVERWRITE, Table: &pb.Table{
			Path: t.TempDir(), Format: "parquet", Options: files.WithPartitions(nil, []string{"k"}),
			Columns: jobgraph.FieldsProto([]types.Field{{Name: "a", Type: integer}, {Name: "k", Type: integer}}),
		}}
		damage(spec)
		if err := Check(spec, []types.Type{integer, integer}); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
