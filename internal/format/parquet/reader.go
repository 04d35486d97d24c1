package parquet

import (
	"fmt"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// reader steps through a range of row groups. No batch spans two of them.
type reader struct {
	path    string
	request *format.Request
	columns []binding
	// groups are those still to be started.
	groups []rowGroup
	// The batch is n rows from first, of the current group's rows.
	first, rows int64
	n           int
}

// binding joins a wanted column to a file's field. Its field is nil where the file has only NULLs for it.
type binding struct {
	column
	// stored, if set, takes values that must be converted to the declared type.
	stored *vector.Vector
}

// Open starts reading a range of row groups.
func (Format) Open(file storage.Reader, part format.Part, request *format.Request) (format.Reader, error) {
	footer, err := loadFooter(file)
	if err != nil {
		return nil, err
	}
	if part.End == 0 {
		part.End = int64(len(footer.groups))
	}
	if part.Begin < 0 || part.Begin > part.End || part.End > int64(len(footer.groups)) {
		return nil, fmt.Errorf("%s has no row groups %d to %d", file.File().Path, part.Begin, part.End)
	}
	r := &reader{
		path: file.File().Path, request: request,
		groups: footer.groups[part.Begin:part.End], columns: make([]binding, len(request.Wanted)),
	}
	for i, position := range request.Wanted {
		b := &r.columns[i]
		b.pages = pages{file: file, buffers: &request.Buffers}
		b.transcoder.buffers = &request.Buffers
		if err := b.bind(footer, request.Columns[position]); err != nil {
			return nil, r.columnError(i, err)
		}
	}
	return r, nil
}

func (b *binding) bind(footer *footer, declared types.Field) error {
	f, err := footer.find(declared.Name)
	switch {
	case f == nil || f.Type.Kind == types.Null:
		return err
	case f.refusal != nil:
		return f.refusal
	case holds(declared.Type, f.Type):
		b.field, b.valueType = f, declared.Type
	case convertible(declared.Type, f.Type):
		b.field, b.valueType, b.stored = f, f.Type, vector.New(f.Type)
	default:
		return fmt.Errorf("the file holds %s, which cannot be read as %s; declare the column as %[1]s and CAST it", f.Type, declared.Type)
	}
	return nil
}

func (r *reader) columnError(wanted int, err error) error {
	return fmt.Errorf("%s, column %q: %w", r.path, r.request.Columns[r.request.Wanted[wanted]].Name, err)
}

func (r *reader) Next() (int, error) {
	r.first += int64(r.n)
	for r.first == r.rows && len(r.groups) > 0 {
		group := &r.groups[0]
		r.groups = r.groups[1:]
		if r.request.MayMatch != nil && !r.request.MayMatch(func(wanted int) format.Bounds { return r.columns[wanted].bounds(group) }) {
			continue
		}
		r.first, r.rows = 0, group.Rows
		for i := range r.columns {
			if b := &r.columns[i]; b.field != nil {
				b.start(&group.Chunks[b.field.leaf].Meta)
			}
		}
	}
	r.n = int(min(r.rows-r.first, int64(r.request.BatchSize)))
	return r.n, nil
}

func (b *binding) bounds(group *rowGroup) format.Bounds {
	if b.field == nil {
		return format.Bounds{AllNulls: true}
	}
	return b.field.bounds(group, b.valueType, b.stored == nil)
}

func (r *reader) Load(wanted int, v *vector.Vector, sel []int32) (err error) {
	switch b := &r.columns[wanted]; {
	case b.field == nil:
		v.ResetNull(r.n)
	case b.stored == nil:
		err = b.read(v, r.first, r.n, sel)
	default:
		if err = b.read(b.stored, r.first, r.n, sel); err == nil {
			err = convert(v, b.stored, sel)
		}
	}
	if err != nil {
		return r.columnError(wanted, err)
	}
	return nil
}

func (r *reader) Close() {
	for i := range r.columns {
		r.columns[i].free()
		if stored := r.columns[i].stored; stored != nil {
			stored.Release()
		}
	}
}
