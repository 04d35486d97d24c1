package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/format/text"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/storage/hive"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// maxNameBytes is the longest name that file systems take.
const maxNameBytes = 255

// Target is the table of a sink.
type Target struct {
	// Directory is empty for a table that discards its rows.
	Directory string
	Columns   []types.Field
	// Keys are the positions of the partition columns, outermost first, and Stored those of the others.
	Keys   []int
	Stored []uint32
	Mode   pb.Sink_Mode

	format fileFormat
	// named is the partition that the sink replaces in any case, or "".
	named string
}

// NewTarget checks a sink, whose column types must be valid, without touching a file.
func NewTarget(sink *pb.Sink) (*Target, error) {
	spec := sink.GetTable()
	t := &Target{Columns: graph.Fields(spec.GetColumns()), Mode: sink.GetMode()}
	if _, known := pb.Sink_Mode_name[int32(t.Mode)]; !known {
		return nil, fmt.Errorf("unknown mode of writing %d", t.Mode)
	}
	if err := table.Check(spec); err != nil || spec.GetFormat() == table.Blackhole {
		return t, err
	}
	if spec.GetPath() == "" {
		return nil, fmt.Errorf("a %s table can only be read", spec.GetFormat())
	}
	if storage.IsGlob(spec.GetPath()) {
		return nil, fmt.Errorf("%s is a pattern, and only a table whose path is a directory can be written", spec.GetPath())
	}
	var err error
	if t.Directory, err = storage.Absolute(spec.GetPath()); err != nil {
		return nil, err
	}
	t.Keys = table.PartitionColumns(spec)
	var stored []types.Field
	for c, column := range t.Columns {
		switch kind := column.Type.Kind; {
		case !slices.Contains(t.Keys, c):
			t.Stored, stored = append(t.Stored, uint32(c)), append(stored, column)
		case kind.IsNested() || kind == types.Null:
			return nil, fmt.Errorf("column %q: a table cannot be partitioned by a value of type %s", column.Name, kind)
		}
	}
	if err := checkNames(t.Columns); err != nil {
		return nil, err
	}
	if t.format, err = newFormat(spec.GetFormat(), table.FormatOptions(spec), stored); err != nil {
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
		value, ok := graph.LiteralValue(partition[i])
		if !ok || !graph.Type(partition[i].GetType()).Equal(t.Columns[c].Type) {
			return wrong
		}
		row[c] = vector.FromValues(t.Columns[c].Type, value)
		defer row[c].Release()
	}
	t.named, err = t.Partition(row, 0)
	return err
}

// NewEncoder returns an encoder of the stored columns, which holds back about so many bytes at most.
func (t *Target) NewEncoder(buffer int64) Encoder { return t.format.newEncoder(buffer) }

// Extension returns the end of a new file's name, with its dot.
func (t *Target) Extension() string { return t.format.extensions[0] }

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
	return hive.Directory(column, string(lexical.Append(nil, v, row)), false)
}

// partitionOf spells the partition of an existing file as Partition would, whichever program named its directories.
func (t *Target) partitionOf(path string) (string, error) {
	directories := strings.Split(path[len(t.Directory):], "/")
	levels := make([]string, len(t.Keys))
	for _, name := range directories[:len(directories)-1] {
		found, ok := hive.Parse(name)
		i := slices.IndexFunc(t.Keys, func(c int) bool { return strings.EqualFold(t.Columns[c].Name, found.Column) })
		if !ok || i < 0 {
			continue
		}
		column := t.Columns[t.Keys[i]]
		value, err := types.Value{Null: true}, error(nil)
		if !found.Null {
			if value, err = lexical.Parse(found.Value, column.Type); err != nil {
				return "", fmt.Errorf("%s, partition column %q: %w", path, column.Name, err)
			}
		}
		v := vector.FromValues(column.Type, value)
		levels[i] = level(column.Name, v, 0)
		v.Release()
	}
	if i := slices.Index(levels, ""); i >= 0 {
		return "", fmt.Errorf("%s lies in no partition of column %q; move it out of the table's directory", path, t.Columns[t.Keys[i]].Name)
	}
	return strings.Join(levels, "/"), nil
}

// Inspect fails if the table's path cannot take the write.
func (t *Target) Inspect(ctx context.Context) error {
	if t.Directory == "" {
		return nil
	}
	if err := storage.Permit(ctx, t.Directory); err != nil {
		return err
	}
	isFile := fmt.Errorf("%s is a single file, and only a table whose path is a directory can be written", t.Directory)
	if !storage.IsRemote(t.Directory) {
		switch info, err := os.Stat(t.Directory); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !info.IsDir():
			return isFile
		case t.Mode != pb.Sink_CREATE:
			return nil
		}
	}
	switch files, err := t.Files(ctx); {
	case err != nil:
		return err
	case len(files) == 1 && files[0].Path == t.Directory:
		return isFile
	case t.Mode == pb.Sink_CREATE:
		return t.requireEmpty(files)
	default:
		return nil
	}
}

// Files lists the table, whose directory need not exist.
func (t *Target) Files(ctx context.Context) ([]storage.File, error) {
	files, err := storage.List(ctx, t.Directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

func (t *Target) requireEmpty(files []storage.File) error {
	if len(files) > 0 {
		return fmt.Errorf("%s already has data, such as %s; choose another path, or declare the table and use INSERT OVERWRITE", t.Directory, files[0].Path)
	}
	return nil
}

// isData reports whether a file is named like one of the table's format. Flink and Hive give theirs no extension.
func (t *Target) isData(path string) bool {
	extension := text.Extension(path)
	return extension == "" || slices.Contains(t.format.extensions, extension)
}
