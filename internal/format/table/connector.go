package table

import (
	"fmt"
	"maps"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/format/datagen"
	"github.com/flottdb/flott/internal/graph"
)

// The connectors without files. A table has one in place of its format, and no path.
const (
	// Datagen makes up rows.
	Datagen = "datagen"
	// Blackhole discards the rows that are written to it.
	Blackhole = "blackhole"
)

// minGeneratedSplit is the fewest generated rows that are worth a split of their own.
const minGeneratedSplit = 1024

// IsConnector reports whether t has a connector instead of files.
func IsConnector(t *pb.Table) bool { return t.GetFormat() == Datagen || t.GetFormat() == Blackhole }

func checkConnector(t *pb.Table) (err error) {
	switch {
	case t.GetPath() != "":
		err = fmt.Errorf("a %s table has no 'path'", t.GetFormat())
	case t.GetFormat() == Datagen:
		_, err = generator(t)
	case len(t.GetOptions()) > 0:
		err = fmt.Errorf("unknown option '%s'; a blackhole table has none", slices.Min(slices.Collect(maps.Keys(t.GetOptions()))))
	}
	return err
}

func generator(t *pb.Table) (*datagen.Table, error) {
	if t.GetFormat() == Blackhole {
		return nil, fmt.Errorf("table %q is a blackhole, which can only be written to", t.GetName())
	}
	return datagen.New(graph.Fields(t.GetColumns()), t.GetOptions())
}

func connectorStatistics(t *pb.Table) (*Stats, error) {
	g, err := generator(t)
	if err != nil {
		return nil, err
	}
	s := g.Statistics()
	return &Stats{Rows: s.Rows, Bytes: s.Bytes, Columns: s.Columns}, nil
}

// connectorSplits returns ranges of rows.
func connectorSplits(t *pb.Table, tasks int) (splits []*pb.Split, err error) {
	g, err := generator(t)
	if err != nil {
		return nil, err
	}
	size := max(g.Rows/int64(max(tasks, 1)*splitsPerTask), minGeneratedSplit)
	for begin := int64(0); begin < g.Rows; begin = splits[len(splits)-1].GetEnd() {
		splits = append(splits, &pb.Split{Begin: begin, End: begin + min(size, g.Rows-begin)})
	}
	return splits, nil
}

func scanConnector(t *pb.Table, split *pb.Split, request *format.Request, read func(format.Reader) (bool, error)) (more bool, err error) {
	g, err := generator(t)
	if err != nil {
		return false, err
	}
	return read(g.Open(split.GetBegin(), split.GetEnd(), request))
}
