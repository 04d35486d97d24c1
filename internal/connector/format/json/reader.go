package json

import (
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

type reader struct {
	window
	request *format.Request
	// stored counts the columns before the optional ones.
	stored int
	index  *fieldIndex
	// cells has, for each wanted column, stride places as in fieldIndex. A bare value's may be 0.
	cells      []int32
	cellBuffer format.Buffer
	stride     int
	rows       int
	// decoders are made when a column is first loaded.
	decoders []*decoder
	// charged is what the elements of arrays and maps have been charged.
	charged int64
	scratch []byte
}

// Open starts reading a part of a file.
func (f *Format) Open(file fs.Reader, part format.Part, request *format.Request) (format.Reader, error) {
	r, err := f.open(file, part, request)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f *Format) open(file fs.Reader, part format.Part, request *format.Request) (*reader, error) {
	stored := len(request.Columns) - request.Optional
	r := &reader{request: request, stored: stored, index: newFieldIndex(request.Columns, 0), decoders: make([]*decoder, len(request.Wanted))}
	if f.inferred {
		r.index.exact = stored
	}
	if err := r.open(f, file, part, &request.Buffers); err != nil {
		return nil, err
	}
	if stored != 1 {
		r.holds = objects
	}
	r.stride = min(request.BatchSize, len(r.text)/len("0,")+1)
	space, err := r.buffers.Take(&r.cellBuffer, 4*r.stride*len(request.Wanted))
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", file.File().Path, err)
	}
	r.cells = memory.Cast[int32](space)
	return r, nil
}

func (r *reader) Close() {
	r.buffers.Free(&r.cellBuffer)
	_ = r.buffers.Charge(-r.charged) // shrinking cannot fail
	r.charged = 0
	r.close()
}

func (r *reader) scanRecord(at int) int {
	if r.holds == bareValues {
		return r.value(at, 1)
	}
	return r.index.scan(&r.scanner, at)
}

// readsAll reports whether the query wants every column that the files hold.
func (r *reader) readsAll() bool {
	missing := r.stored
	for _, c := range r.request.Wanted {
		if c < r.stored {
			missing--
		}
	}
	return missing == 0
}

func (r *reader) Next() (int, error) {
	columns, wanted := r.request.Columns, r.request.Wanted
	// A query that leaves out some columns loses nothing by a column that the sample lacked.
	complete := r.inferred && r.readsAll()
	for r.rows = 0; r.rows < r.stride; r.rows++ {
		start, err := r.nextRecord(r.scanRecord, r.rows > 0)
		if start < 0 {
			return r.rows, err
		}
		if !r.ignoreErrors {
			if at, err := r.index.checkKeys(r.padded, complete); err != nil {
				return 0, r.errorAt(at, err)
			}
		}
		for w, c := range wanted {
			place := r.index.places[c]
			if r.holds == bareValues {
				place = int32(start)
			} else if place == 0 && r.failOnMissing && c < r.stored {
				return 0, fmt.Errorf("%s, column %q: %w", r.place(start), columns[c].Name, errMissing)
			}
			r.cells[w*r.stride+r.rows] = place
		}
	}
	return r.rows, nil
}

func (r *reader) Load(wanted int, v *vector.Vector, sel []int32) error {
	c, cells, bare := r.request.Wanted[wanted], r.cells[wanted*r.stride:][:r.rows], r.holds == bareValues
	if c >= r.stored && (bare || !slices.ContainsFunc(cells, func(place int32) bool { return place != 0 })) {
		v.ResetNull(r.rows)
		return nil
	}
	d := r.decoders[wanted]
	if d == nil {
		column := r.request.Columns[c]
		d = r.newDecoder(column.Name, column.Type, r.inferred && c < r.stored)
		r.decoders[wanted] = d
	}
	v.Reset(0)
	d.begin(v)
	d.resize(r.rows)
	if sel == nil {
		sel = vector.Sequence(r.rows)
	}
	for _, row := range sel {
		var err error
		if bare {
			_, err = d.value(int(row), int(cells[row]))
		} else {
			err = d.field(int(row), int(cells[row]))
		}
		if err != nil {
			return err
		}
	}
	d.finish()
	return nil
}
