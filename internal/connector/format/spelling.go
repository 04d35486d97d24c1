package format

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// Spelling is the work of a ColumnChecker that does not depend on the format.
type Spelling struct {
	// Held returns all the columns of a file, or false if it cannot be sure of them.
	Held func(ctx context.Context, file fs.File) ([]types.Field, bool)
	// Sparse tells that files leave out a column that has no values. Its absence then counts only beside a similar name,
	// or if every declared one is absent.
	Sparse bool
}

// Check does as ColumnChecker.CheckColumns.
func (s Spelling) Check(ctx context.Context, files []fs.File, columns []types.Field, partitions []string) error {
	// Files are taken from the end, where a new column is likeliest. One of them mostly settles the matter.
	const mostAtOnce = 256
	declared, seen := types.Nested(types.Row, columns...), &heldNames{}
	for rest, n := files, 1; len(rest) > 0; n = min(4*n, mostAtOnce) {
		group := rest[max(len(rest)-n, 0):]
		rest = rest[:len(rest)-len(group)]
		held, sure := make([][]types.Field, len(group)), make([]bool, len(group))
		err := fs.Parallel(ctx, group, func(ctx context.Context, i int) error {
			held[i], sure[i] = s.Held(ctx, group[i])
			return nil
		})
		if err != nil || slices.Contains(sure, false) {
			return err
		}
		for _, fields := range held {
			t := types.Nested(types.Row, fields...)
			if t.Equal(declared) {
				return nil
			}
			seen.add(t)
		}
		if !seen.visitAbsent(declared, "", func(absence) bool { return true }) {
			return nil
		}
	}
	var err error
	seen.visitAbsent(declared, "", func(a absence) bool {
		err = s.judge(a, partitions, files[0].Path)
		return err != nil
	})
	return err
}

// heldNames is the names that some files have in a record, or at one place within it.
type heldNames struct {
	// names are those of a ROW, and fields has them in lower case.
	names  []string
	fields map[string]*heldNames
	// element is for an ARRAY, or for the values of a MAP.
	element *heldNames
	// open tells that a file holds something other than a ROW here, which may stand for any field.
	open bool
}

func (h *heldNames) add(t types.Type) {
	parts := t.Fields()
	if t.Kind != types.Row {
		if h.open = true; len(parts) > 0 {
			if h.element == nil {
				h.element = &heldNames{}
			}
			h.element.add(parts[len(parts)-1].Type)
		}
		return
	}
	if h.fields == nil {
		h.fields = make(map[string]*heldNames, len(parts))
	}
	for _, part := range parts {
		lower := strings.ToLower(part.Name)
		if h.fields[lower] == nil {
			h.names, h.fields[lower] = append(h.names, part.Name), &heldNames{}
		}
		h.fields[lower].add(part.Type)
	}
}

// absence is a declared name that the files lack.
type absence struct {
	// parent is the path of its ROW with a dot, or "" for a column.
	parent, name string
	siblings     []types.Field
	held         *heldNames
}

// visitAbsent stops at the first absence for which visit reports true, and reports whether there was one.
func (h *heldNames) visitAbsent(declared types.Type, parent string, visit func(absence) bool) bool {
	parts := declared.Fields()
	if declared.Kind != types.Row {
		return h.element != nil && h.fields == nil && len(parts) > 0 && h.element.visitAbsent(parts[len(parts)-1].Type, parent, visit)
	}
	return !h.open && h.fields != nil && slices.ContainsFunc(parts, func(part types.Field) bool {
		inner := h.fields[strings.ToLower(part.Name)]
		if inner == nil {
			return visit(absence{parent, part.Name, parts, h})
		}
		return part.Type.Kind.IsNested() && inner.visitAbsent(part.Type, parent+part.Name+".", visit)
	})
}

func (s Spelling) judge(a absence, partitions []string, path string) error {
	declared, found := map[string]bool{}, false
	for _, f := range a.siblings {
		lower := strings.ToLower(f.Name)
		declared[lower], found = true, found || a.held.fields[lower] != nil
	}
	for _, name := range partitions {
		if a.parent == "" {
			declared[strings.ToLower(name)] = true
		}
	}
	undeclared := slices.DeleteFunc(slices.Clone(a.held.names), func(name string) bool { return declared[strings.ToLower(name)] })
	nearest, similar := suggest.Nearest(a.name, undeclared)
	switch {
	case similar:
		return fmt.Errorf("column %q is neither in %s nor in any other file of the table; did you mean %q? If it is new, declare that one too",
			a.parent+a.name, path, a.parent+nearest)
	case len(undeclared) == 0 || s.Sparse && found:
		return nil
	default:
		return fmt.Errorf("column %q is neither in %s nor in any other file of the table, and these are not declared: %.300s; "+
			"correct its name, or if it is new, declare those too", a.parent+a.name, path, strings.Join(undeclared, ", "))
	}
}
