package binder

import (
	"context"
	"maps"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/format/write"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// tableWrite is a write that is being bound.
type tableWrite struct {
	*binder
	sink *pb.Sink
	// columns are the table's. The id of each is its position plus one.
	columns scope
	// constants has the literal that PARTITION gives a column, or nil.
	constants []*plan.Expr
}

// Insert returns the plan of an INSERT.
func Insert(ctx context.Context, s *syntax.Insert, env Environment) (*plan.Plan, error) {
	b := newBinder(ctx, env)
	o, _, err := b.env.Find(s.Table)
	switch {
	case err != nil:
		return nil, err
	case o.View != nil:
		return nil, errorAt(s.Table, "%q is a view, and only a table can be written", o.Name)
	case o.Database == catalog.InformationSchema:
		return nil, errorAt(s.Table, "%s cannot be changed", o.Database)
	}
	t, err := withHints(tableProto(o), s.Hints)
	if err != nil {
		return nil, err
	}
	resolved, err := table.Resolve(ctx, env.Files, t)
	if err != nil {
		return nil, errorAt(s.Table, "%v", err)
	}
	mode := pb.Sink_APPEND
	if s.Overwrite {
		mode = pb.Sink_OVERWRITE
	}
	t = resolved.Spec()
	if inferred, ok := resolved.(connector.Inferred); ok && (!s.Overwrite || len(files.PartitionColumns(t)) > 0) {
		t = inferred.SpecForAppend(ctx)
	}
	w, err := b.newTableWrite(t, o.Table, mode, s.Table)
	if err != nil {
		return nil, err
	}
	if err := w.bindPartition(s.Partition); err != nil {
		return nil, err
	}
	filled, err := w.filledColumns(s.Columns)
	if err != nil {
		return nil, err
	}
	b.assigned = assignedParams(s.Query, xslices.Map(filled, w.typeOf))
	r, err := b.query(s.Query)
	if err != nil {
		return nil, err
	}
	return w.finish(r, filled, s.Query)
}

// CreateTableAs returns the plan that fills a new table, and the table's entry for the catalog.
func CreateTableAs(ctx context.Context, s *syntax.CreateTable, env Environment) (*plan.Plan, *catalog.Relation, error) {
	b := newBinder(ctx, env)
	r, err := b.query(s.As)
	if err != nil {
		return nil, nil, err
	}
	var yielded []catalog.Column
	if s.Columns == nil {
		yielded = b.described(r)
	}
	relation, err := defineTable(s, yielded)
	if err != nil {
		return nil, nil, err
	}
	entry := relation.Table
	if entry.Format == "" {
		return nil, nil, errorAt(s.Name, "table %q needs a 'format': 'parquet', 'csv' or 'json'", s.Name.Last().Text)
	}
	if _, given := entry.Options[write.HeaderOption]; !given && strings.EqualFold(entry.Format, "csv") {
		options := map[string]string{write.HeaderOption: "true"}
		maps.Copy(options, entry.Options)
		entry.Options = options
	}
	w, err := b.newTableWrite(tableProto(Object{Name: s.Name.Last().Text, Relation: relation}), entry, pb.Sink_CREATE, s.Name)
	if err != nil {
		return nil, nil, err
	}
	filled, err := w.filledColumns(nil)
	if err != nil {
		return nil, nil, err
	}
	p, err := w.finish(r, filled, s.As)
	return p, relation, err
}

func (b *binder) newTableWrite(t *pb.Table, entry *catalog.Table, mode pb.Sink_Mode, at syntax.Node) (*tableWrite, error) {
	w := &tableWrite{binder: b, sink: &pb.Sink{Table: t, Mode: mode}, constants: make([]*plan.Expr, len(t.GetColumns()))}
	for c, field := range t.GetColumns() {
		w.columns = append(w.columns, column{table: t.GetName(), name: field.GetName(), id: plan.ColumnID(c + 1)})
		if slices.ContainsFunc(entry.Columns, func(declared catalog.Column) bool { return declared.NotNull && declared.Name == field.GetName() }) {
			w.sink.NotNull = append(w.sink.NotNull, uint32(c))
		}
	}
	if err := table.ProviderOf(t).CheckSink(w.sink); err != nil {
		return nil, errorAt(at, "cannot write %q: %v", t.GetName(), err)
	}
	if directory, err := fs.Absolute(t.GetPath()); err == nil && t.GetPath() != "" {
		w.sink.Neighbours = b.neighbours(directory, mode == pb.Sink_OVERWRITE)
	}
	return w, nil
}

// neighbours returns the tables whose paths lie inside or around a directory. Following their symbolic links takes system
// calls for each table in the catalog, which only an overwrite is worth.
func (b *binder) neighbours(directory string, followLinks bool) (found []*pb.Table) {
	same := []string{directory, fs.RealPath(directory)}
	for _, snapshot := range []*catalog.Snapshot{b.env.Catalog, &b.env.Temporary} {
		for database := range snapshot.Databases.All() {
			for name, r := range snapshot.Relations(database).All() {
				if r.Table == nil || r.Table.Path == "" {
					continue
				}
				path, err := fs.Absolute(r.Table.Path)
				if followLinks {
					path = fs.RealPath(path)
				}
				overlaps := func(own string) bool { return fs.Within(path, own) || fs.Within(own, path) }
				if err == nil && !slices.Contains(same, path) && slices.ContainsFunc(same, overlaps) {
					found = append(found, &pb.Table{Name: name, Path: path, Format: r.Table.Format})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b *pb.Table) int { return strings.Compare(a.GetName(), b.GetName()) })
	return found
}

func (w *tableWrite) position(name syntax.Ident) (int, error) {
	c, err := w.columns.resolve(syntax.Name{name})
	return int(c.id) - 1, err
}

func (w *tableWrite) typeOf(c int) types.Type {
	return jobgraph.Type(w.sink.GetTable().GetColumns()[c].GetType())
}

func (w *tableWrite) checkAssignable(c int, from types.Type, at syntax.Node) error {
	if to := w.typeOf(c); !function.CanAssign(from, to) {
		return errorAt(at, "column %q is %s, and cannot take a value of type %s; add a CAST", w.columns[c].name, to, from)
	}
	return nil
}

func (w *tableWrite) bindPartition(values []syntax.PartitionValue) error {
	keys := files.PartitionColumns(w.sink.GetTable())
	var named []int
	for _, v := range values {
		c, err := w.position(v.Column)
		switch {
		case err != nil:
			return err
		case !slices.Contains(keys, c):
			return errorAt(v.Column, "%q is not a partition column of %q", v.Column.Text, w.sink.GetTable().GetName())
		case slices.Contains(named, c):
			return errorAt(v.Column, "column %q is named twice", v.Column.Text)
		}
		if named = append(named, c); v.Value != nil {
			if w.constants[c], err = w.constant(c, v.Value); err != nil {
				return err
			}
		}
	}
	if w.sink.GetMode() == pb.Sink_OVERWRITE && !slices.ContainsFunc(keys, func(c int) bool { return w.constants[c] == nil }) {
		for _, c := range keys {
			w.sink.Partition = append(w.sink.Partition, w.constants[c].Proto(nil))
		}
	}
	return nil
}

// constant returns a literal of column c's type.
func (w *tableWrite) constant(c int, x syntax.Expr) (*plan.Expr, error) {
	e, err := (&exprBinder{binder: w.binder, clause: "PARTITION"}).expr(x)
	if err != nil {
		return nil, err
	}
	if e = w.plan.Fold(e); !e.IsLiteral() {
		return nil, errorAt(x, "PARTITION needs a constant for column %q", w.columns[c].name)
	}
	if err := w.checkAssignable(c, e.Type, x); err != nil {
		return nil, err
	}
	given, assigner := vector.FromValues(e.Type, e.Value), function.NewAssigner(e.Type, w.typeOf(c), config.LocalTimeZone.Get(w.env.Config))
	defer given.Release()
	defer assigner.Release()
	stored, err := assigner.Assign(given, vector.Sequence(1))
	if err != nil {
		return nil, errorAt(x, "column %q: %v", w.columns[c].name, err)
	}
	return plan.Literal(stored.Value(0), w.typeOf(c)), nil
}

// filledColumns returns the position in the table of each of the query's columns.
func (w *tableWrite) filledColumns(names []syntax.Ident) (filled []int, err error) {
	for c, constant := range w.constants {
		if names == nil && constant == nil {
			filled = append(filled, c)
		}
	}
	for _, name := range names {
		c, err := w.position(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(filled, c) || w.constants[c] != nil {
			return nil, errorAt(name, "column %q is given twice", name.Text)
		}
		filled = append(filled, c)
	}
	return filled, nil
}

// finish makes the plan yield the table's columns in order.
func (w *tableWrite) finish(r relation, filled []int, q *syntax.Query) (*plan.Plan, error) {
	if len(r.columns) != len(filled) {
		names := xslices.Map(filled, func(c int) string { return w.columns[c].name })
		return nil, errorAt(q, "wrong number of columns: the query yields %d, and %q takes %d (%.200s)",
			len(r.columns), w.sink.GetTable().GetName(), len(filled), strings.Join(names, ", "))
	}
	p := w.plan
	p.Sink, p.Output, p.Names = w.sink, make([]plan.ColumnID, len(w.columns)), make([]string, len(w.columns))
	for i, c := range filled {
		p.Output[c] = r.columns[i].id
		if err := w.checkAssignable(c, p.Type(p.Output[c]), q); err != nil {
			return nil, err
		}
	}
	var constants []plan.Assignment
	for c, column := range w.columns {
		if p.Names[c] = column.name; p.Output[c] != 0 {
			continue
		}
		value := w.constants[c]
		if value == nil && slices.Contains(w.sink.GetNotNull(), uint32(c)) {
			return nil, errorAt(q, "column %q is NOT NULL, and is given no value", column.name)
		} else if value == nil {
			value = plan.Null(types.Of(types.Null))
		}
		p.Output[c] = p.NewColumn(column.name, value.Type)
		constants = append(constants, plan.Assignment{Column: p.Output[c], Expr: value})
	}
	for _, c := range files.PartitionColumns(w.sink.GetTable()) {
		if slices.Contains(filled, c) && p.Type(p.Output[c]).Kind != types.Null {
			p.SinkKeys = append(p.SinkKeys, c)
		}
	}
	p.Root = plan.Computed(r.node, constants)
	return p, w.subqueries.Flatten(w.ctx, p)
}
