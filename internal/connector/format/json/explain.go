package json

import (
	"context"
	"fmt"
	"math"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// WhyText looks through the records that inference samples. If every value spells a number, it names the first in quotes.
func (f *Format) WhyText(ctx context.Context, fsys *fs.System, files []fs.File, column string) string {
	var quoted string
	for _, file := range files {
		if why := f.firstText(ctx, fsys, file, sampleBytes(files), column, &quoted); why != "" {
			return why
		}
	}
	return quoted
}

// firstText describes the first value that is no number, and sets quoted, if it is empty, on meeting a number in quotes.
func (f *Format) firstText(ctx context.Context, fsys *fs.System, file fs.File, bytes int64, column string, quoted *string) string {
	source, err := fsys.Open(ctx, file)
	if err != nil {
		return ""
	}
	defer source.Close()
	r, err := f.open(source, format.Part{}, &format.Request{Columns: []types.Field{{Name: column}}, BatchSize: 1})
	if err != nil {
		return ""
	}
	defer r.Close()
	for n := int64(0); r.inSample(n, bytes) && ctx.Err() == nil; n++ {
		at, _ := r.nextRecord(r.scanRecord, false)
		if at < 0 {
			break
		}
		if r.holds != bareValues {
			if at = int(r.index.places[0]); at <= 0 {
				continue
			}
		}
		token := r.padded[at:r.value(at, 1)]
		describe := func() string { return fmt.Sprintf("%s, has %.100s", r.place(at), firstLine(token)) }
		if token[0] != '"' {
			if token[0] != 'n' && !startsNumber(token[0]) {
				return describe()
			}
			continue
		}
		switch content, _ := appendUnescaped(nil, token[1:len(token)-1]); {
		case format.MeansMissing(content):
		case !spellsNumber(content):
			return describe()
		case *quoted == "":
			*quoted = describe()
		}
	}
	return ""
}

// CheckColumns goes by the start of each large file. It reads on only if that suggests a misspelling, which the rest may disprove.
func (f *Format) CheckColumns(ctx context.Context, fsys *fs.System, files []fs.File, columns []types.Field, partitions []string) error {
	if f.inferred {
		return nil
	}
	bySize, small := *f, sampleBytes(files)
	bySize.sampleRecords = 0
	check := func(bytesOf func(fs.File) int64) error {
		held := func(ctx context.Context, file fs.File) ([]types.Field, bool) {
			s, err := bySize.cachedSample(ctx, fsys, file, bytesOf(file))
			if err != nil || s.holds == bareValues {
				return nil, false
			}
			return s.records.columns(), true
		}
		return format.Spelling{Held: held, Sparse: true}.Check(ctx, files, columns, partitions)
	}
	err := check(func(file fs.File) int64 {
		if file.Size > small {
			return fileSampleBytes
		}
		return small
	})
	if err == nil {
		return nil
	}
	return check(func(fs.File) int64 { return math.MaxInt64 })
}
