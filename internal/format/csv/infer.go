package csv

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/format"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
)

const (
	// inferenceBytes is how much of a file types are inferred from, and delimiterRecords how much its delimiter is.
	inferenceBytes   = 1 << 20
	delimiterRecords = 100
	// inferenceFiles is the most files of a table that are sampled.
	inferenceFiles = 8
)

// sample is what the start of one file suggests. It has no names if the file has no record.
type sample struct {
	delimiter byte
	header    bool
	names     []string
	guesses   []guess
}

// guess sums up the fields seen of a column.
type guess struct {
	kind        types.Kind
	longInteger bool
}

func (g guess) with(other guess) guess {
	return guess{commonKind(g.kind, other.kind), g.longInteger || other.longInteger}
}

func (g guess) columnType() types.Type {
	if g.kind == types.Null || g.kind == types.Double && g.longInteger {
		return types.Of(types.String)
	}
	return types.Of(g.kind)
}

// Infer takes the delimiter, the header and the names from the first file that has a record, and the types from the first few.
func (f *Format) Infer(ctx context.Context, files []storage.File) ([]types.Field, map[string]string, error) {
	var first *sample
	var guesses []guess
	sampled := 0
	for _, file := range files {
		s, err := storage.Cached(file, string(f.appendKey([]byte("csv sample "))), func() (*sample, int, error) { return f.sample(ctx, file) })
		if err != nil {
			return nil, nil, err
		}
		if len(s.names) == 0 {
			continue
		}
		if first == nil {
			first, guesses = s, slices.Clone(s.guesses)
		} else if slices.Equal(s.names, first.names) {
			for i := range guesses {
				guesses[i] = guesses[i].with(s.guesses[i])
			}
		}
		if sampled++; sampled == inferenceFiles {
			break
		}
	}
	if first == nil {
		return nil, nil, fmt.Errorf("%s is empty, so its columns cannot be inferred; declare them with CREATE TABLE", files[0].Path)
	}
	columns := make([]types.Field, len(guesses))
	for i, g := range guesses {
		columns[i] = types.Field{Name: first.names[i], Type: g.columnType()}
	}
	return columns, map[string]string{
		optionDelimiter: string(rune(first.delimiter)), optionHeader: strconv.FormatBool(first.header), optionInferred: "true",
	}, nil
}

func (f *Format) sample(ctx context.Context, file storage.File) (*sample, int, error) {
	r, err := storage.Open(ctx, file)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	chosen := *f
	if !f.delimiterGiven {
		chosen.delimiter = f.guessDelimiter(r)
	}
	w := window{Format: &chosen, file: r, buffers: &format.Buffers{}, size: windowBytes, end: file.Size}
	defer w.free()
	s := &sample{delimiter: chosen.delimiter}
	var rec record
	if found, err := w.nextRecord(&rec); !found {
		return s, 0, err
	}
	firstTexts, firstGuesses := w.texts(&rec), make([]guess, len(rec.fields))
	w.addGuesses(firstGuesses, &rec)
	s.guesses = make([]guess, len(rec.fields))
	for w.start+int64(w.at) < inferenceBytes {
		// A faulty record is left for the scan to report, if it gets that far.
		if found, _ := w.nextRecord(&rec); !found {
			break
		}
		if len(rec.fields) == len(s.guesses) {
			w.addGuesses(s.guesses, &rec)
		}
	}
	s.header = f.header == headerPresent || f.header == headerAuto && looksLikeHeader(firstGuesses, s.guesses)
	if !s.header {
		clear(firstTexts)
		for i, g := range firstGuesses {
			s.guesses[i] = s.guesses[i].with(g)
		}
	}
	s.names = columnNames(firstTexts)
	return s, 32*len(s.names) + len(strings.Join(s.names, "")), nil
}

func (w *window) addGuesses(guesses []guess, r *record) {
	for i, s := range r.fields {
		if text := w.bytes(s); guesses[i].kind != types.String && !w.isNull(s) {
			guesses[i] = guesses[i].with(guess{guessKind(text), isLongInteger(text)})
		}
	}
}

// looksLikeHeader reports whether a first record has text above a column of another type, or else is nothing but text.
func looksLikeHeader(first, rest []guess) bool {
	allText := true
	for i, g := range first {
		if g.kind == types.String && rest[i].kind != types.String && rest[i].kind != types.Null {
			return true
		}
		// Data frames are written with an unnamed first column.
		allText = allText && (g.kind == types.String || g.kind == types.Null && i == 0 && len(first) > 1)
	}
	return allText
}

// guessDelimiter prefers the delimiter that divides the first records evenly, and then the one that gives most fields.
func (f *Format) guessDelimiter(r storage.Reader) byte {
	if strings.EqualFold(filepath.Ext(r.File().Path), ".tsv") {
		return '\t'
	}
	best, bestFaults, bestFields := f.delimiter, 0, 1
	for _, delimiter := range []byte(",\t;|") {
		candidate := *f
		if candidate.delimiter = delimiter; delimiter == f.quote || delimiter == f.escape {
			continue
		}
		fields, faults := candidate.countFields(r)
		if fields > 1 && (bestFields == 1 || faults < bestFaults || faults == bestFaults && fields > bestFields) {
			best, bestFaults, bestFields = delimiter, faults, fields
		}
	}
	return best
}

// countFields returns the fields of the first record, and how many of the first records are malformed or have another number.
func (f *Format) countFields(r storage.Reader) (fields, faults int) {
	w := window{Format: f, file: r, buffers: &format.Buffers{}, size: headerWindowBytes, end: r.File().Size}
	defer w.free()
	var rec record
	for i := range delimiterRecords {
		found, err := w.nextRecord(&rec)
		if err != nil {
			return fields, faults + 1
		}
		if !found {
			break
		}
		if i == 0 {
			fields = len(rec.fields)
		}
		if len(rec.fields) != fields || rec.stray > 0 {
			faults++
		}
	}
	return fields, faults
}
