package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format/write"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/hive"
	"github.com/flottdb/flott/internal/jobgraph"
)

// maxNameBytes is the longest name that file systems take.
const maxNameBytes = 255

// Target is the table of a sink.
type Target struct {
	Directory string
	Columns   []types.Field
	// Keys are the positions of the partition columns, outermost first, and Stored those of the others.
	Keys   []int
	Stored []uint32
	Mode   pb.Sink_Mode

	table      *pb.Table
	neighbours []*pb.Table
	// realDirectory returns Directory without the symbolic links in it.
	realDirectory func() string
	format        write.Format
	definition    []byte
	// named is the partition that the sink replaces in any case, or "".
	named string
}

// CheckSink implements connector.Provider.
func (Provider) CheckSink(sink *pb.Sink) error {
	_, err := NewTarget(sink)
	return err
}

// NewTarget checks a sink, whose column types and mode must be valid, without touching a file.
func NewTarget(sink *pb.Sink) (*Target, error) {
	spec := sink.GetTable()
	t := &Target{Columns: jobgraph.Fields(spec.GetColumns()), Mode: sink.GetMode(), table: spec, neighbours: sink.GetNeighbours()}
	if err := check(spec); err != nil {
		return nil, err
	}
	if strings.ContainsAny(spec.GetPath(), "*?") {
		return nil, patternError(spec.GetPath())
	}
	var err error
	if t.Directory, err = fs.Absolute(spec.GetPath()); err != nil {
		return nil, err
	}
	t.realDirectory = sync.OnceValue(func() string { return fs.RealPath(t.Directory) })
	t.Keys = PartitionColumns(spec)
	for c := range t.Columns {
		if !slices.Contains(t.Keys, c) {
			t.Stored = append(t.Stored, uint32(c))
		}
	}
	if err := checkNames(t.Columns); err != nil {
		return nil, err
	}
	if t.format, err = write.NewFormat(spec.GetFormat(), FormatOptions(spec), storedFields(spec)); err != nil {
		return nil, err
	}
	if t.definition, err = encodeDefinition(spec); err != nil {
		return nil, err
	}
	return t, t.name(sink.GetPartition())
}

func checkNames(fields []types.Field) error {
	taken := map[string]bool{}
	for _, f := range fields {
		if taken[f.Name] || f.Name == "" {
			return fmt.Errorf("the name %q is empty or used twice", f.Name)
		}
		taken[f.Name] = true
		if err := checkNamesIn(f.Type); err != nil {
			return fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return nil
}

func checkNamesIn(t types.Type) error {
	if t.Kind == types.Row {
		return checkNames(t.Fields())
	}
	for _, f := range t.Fields() {
		if err := checkNamesIn(f.Type); err != nil {
			return err
		}
	}
	return nil
}

func (t *Target) name(partition []*pb.Expr) (err error) {
	if len(partition) == 0 {
		return nil
	}
	wrong := errors.New("the partition to replace needs a literal of each partition column's type, and the mode OVERWRITE")
	if len(partition) != len(t.Keys) || t.Mode != pb.Sink_OVERWRITE {
		return wrong
	}
	row := make([]*vector.Vector, len(t.Columns))
	for i, c := range t.Keys {
		value, ok := jobgraph.LiteralValue(partition[i])
		if !ok || !jobgraph.Type(partition[i].GetType()).Equal(t.Columns[c].Type) {
			return wrong
		}
		row[c] = vector.FromValues(t.Columns[c].Type, value)
		defer row[c].Release()
	}
	t.named, err = t.Partition(row, 0)
	return err
}

// NewEncoder returns an encoder of the stored columns, which holds back about so many bytes at most.
func (t *Target) NewEncoder(buffer int64) write.Encoder { return t.format.NewEncoder(buffer) }

// Suffix returns the end of a new file's name, which leads to its definition in the table's record, with its extension.
func (t *Target) Suffix() string {
	return "-" + fs.DefinitionID(t.definition) + t.format.Extension
}

// Partition returns the directory, below the table's, for a row of all the table's columns.
func (t *Target) Partition(columns []*vector.Vector, row int) (string, error) {
	levels := make([]string, len(t.Keys))
	for i, c := range t.Keys {
		if levels[i] = level(t.Columns[c].Name, columns[c], row); len(levels[i]) > maxNameBytes {
			return "", fmt.Errorf("column %q: the directory %.60s... would have a name of more than %d bytes", t.Columns[c].Name, levels[i], maxNameBytes)
		}
	}
	return strings.Join(levels, "/"), nil
}

func level(column string, v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return hive.Directory(column, "", true)
	}
	return hive.Directory(column, string(appendPartitionValue(nil, v, row)), false)
}

// partitionOf spells the partition of a file in the table as Partition would, whichever program named its directories.
func (t *Target) partitionOf(path string, zone *time.Location) (string, error) {
	values, err := valuesAt(path, partitionFields(t.table), zone)
	levels := make([]string, len(values))
	for i, value := range values {
		column := t.Columns[t.Keys[i]]
		v := vector.FromValues(column.Type, value)
		levels[i] = level(column.Name, v, 0)
		v.Release()
	}
	return strings.Join(levels, "/"), err
}
