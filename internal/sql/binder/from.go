package binder

import (
	"path"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (b *binder) from(from syntax.TableExpr) (r relation, err error) {
	var alias syntax.Alias
	switch from := from.(type) {
	case nil:
		return relation{node: plan.OneRow()}, nil
	case *syntax.Join:
		return b.join(from)
	case *syntax.TableRef:
		alias = from.Alias
		r, err = b.tableRef(from)
	case *syntax.FileRef:
		alias = from.Alias
		r, err = b.fileRef(from)
	case *syntax.DerivedTable:
		alias = from.Alias
		r, err = b.query(from.Query)
	case *syntax.AliasedJoin:
		alias = from.Alias
		r, err = b.from(from.Input)
	case *syntax.TableFunction, *syntax.Unnest:
		c, err := b.tableCall(from, nil)
		if err != nil {
			return relation{}, err
		}
		return b.alone(c), nil
	}
	if err != nil {
		return relation{}, err
	}
	r.columns, err = r.columns.aliased(alias)
	return b.separated(r), err
}

// separated gives a column of its own to each further name for one value, as in SELECT x AS a, x AS b.
// Grouping sets can make one NULL and keep the other.
func (b *binder) separated(r relation) relation {
	var seen plan.ColumnSet
	var copies []plan.Assignment
	written := r.columns
	for i, c := range written {
		if !seen.Has(c.id) {
			seen.Add(c.id)
			continue
		}
		if &r.columns[0] == &written[0] {
			r.columns = slices.Clone(written)
		}
		if same := slices.IndexFunc(written[:i], func(o column) bool { return o.id == c.id && o.name == c.name }); same >= 0 {
			r.columns[i].id = r.columns[same].id
			continue
		}
		r.columns[i].id = b.plan.CopyColumnAs(c.name, c.id)
		copies = append(copies, plan.Assignment{Column: r.columns[i].id, Expr: b.plan.Ref(c.id)})
	}
	return relation{plan.Computed(r.node, copies), r.columns}
}

func (b *binder) tableRef(ref *syntax.TableRef) (relation, error) {
	if named := b.named.find(ref.Name); named != nil {
		return b.namedRef(named, ref)
	}
	return b.catalogRef(ref)
}

// fileRef reads files that no table declares. Their columns can be qualified by the file's name without its extensions.
func (b *binder) fileRef(ref *syntax.FileRef) (relation, error) {
	t := &pb.Table{Name: redact.URLs(ref.Path)}
	err := setOption(t, syntax.Option{Pos: ref.Pos, Key: "path", Value: ref.Path})
	if err == nil {
		t, err = withHints(t, ref.Hints)
	}
	if err != nil {
		return relation{}, err
	}
	stem, _, _ := strings.Cut(path.Base(ref.Path), ".")
	return b.scan(t, stem, ref)
}

func (b *binder) scan(spec *pb.Table, qualifier string, at syntax.Node) (relation, error) {
	resolved, err := table.Resolve(b.ctx, b.env.Files, spec)
	if err != nil {
		return relation{}, errorAt(at, "%v", err)
	}
	t := resolved.Spec()
	inferred, canInfer := resolved.(connector.Inferred)
	n := &plan.Scan{Table: t, Ordinals: make([]uint32, len(t.GetColumns()))}
	if partitioned, ok := resolved.(connector.Partitioned); ok && len(files.PartitionColumns(t)) > 0 {
		n.Unmeasured = &plan.Unmeasured{Table: partitioned, Files: b.env.Files, Pos: at.Position()}
	} else if n.Stats, err = resolved.Statistics(b.ctx); err != nil {
		return relation{}, errorAt(at, "%v", err)
	}
	columns := b.newColumns(qualifier, t.GetColumns())
	for i, c := range columns {
		n.Ordinals[i] = uint32(i)
		if canInfer && len(spec.GetColumns()) == 0 && b.plan.Type(c.id).Kind == types.String {
			b.plan.MarkInferredText(c.id, plan.Origin{Table: inferred, Column: c.name})
		}
	}
	n.Columns = columns.ids()
	return relation{n, columns}, nil
}
