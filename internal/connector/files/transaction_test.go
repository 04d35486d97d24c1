package files

import (
	"os"
	"testing"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestAppendOutlivesTheFilesThatItListed(t *testing.T) {
	directory := t.TempDir()
	spec := &pb.Table{Path: directory, Format: "csv", Columns: jobgraph.FieldsProto([]types.Field{{Name: "n", Type: types.Of(types.Int)}})}
	g := &pb.JobGraph{Vertices: []*pb.Vertex{{Operators: []*pb.Operator{{Op: &pb.Operator_Sink{Sink: &pb.Sink{Table: spec, Mode: pb.Sink_APPEND}}}}}}}
	replaced, snapshot := formattest.Write(t, directory+"/a.csv", []byte("1\n")), fs.Local().Snapshot()
	if _, err := snapshot.List(t.Context(), directory); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(replaced.Path, directory+"/b.csv"); err != nil {
		t.Fatal(err)
	}
	if _, err := (Provider{}).BeginWrite(t.Context(), snapshot, connector.Write{Graph: g, JobID: jobid.New(), Zone: time.UTC}); err != nil {
		t.Error(err)
	}
}
