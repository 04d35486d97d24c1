// Package plan defines logical plans: trees of relational operators over typed expressions.
//
// Every column of a statement has one ColumnID, is defined by exactly one node, and keeps that ID through
// every node above. A node's output is therefore a set, not a list. No node renames, reorders or drops columns
// for its own sake: an alias exists only in the binder, and the fragmenter gives columns their positions and
// stops carrying each after its last use. For example,
//
//	SELECT b AS x, a + 1 FROM t WHERE a > 0
//
// is
//
//	Compute $3 := a + 1      yields a, b and $3; the plan's Output is b, $3
//	└─ Filter a > 0
//	   └─ Scan t [a, b]
//
// Expressions are immutable and may be shared. A node has one parent, and rules change it in place.
// A subplan with several consumers is a Shared, which each of them reads through a Reuse.
package plan

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/data/types"
)

// ColumnID identifies a column within a Plan. Zero is no column.
type ColumnID int32

// Plan is a query.
type Plan struct {
	Root Node
	// Shared lists the subplans that Reuse nodes read. Each reads only those before it.
	Shared []*Shared
	// Output lists the result's columns, which may repeat, and Names has a name for each.
	Output []ColumnID
	Names  []string
	// Sink, if set, writes the output to a table. SinkKeys are the positions in Output whose values choose a row's partition.
	Sink     *pb.Sink
	SinkKeys []int
	// Config is the job's, on which the value of a constant may depend.
	Config *config.Config
	// Functions are the user functions that the query calls, and Bundles those that hold them.
	Functions []*pb.UserFunction
	Bundles   []*pb.BundleRef

	columns []types.Field
	// inferred has the origins of the text columns whose type was inferred from files.
	inferred map[ColumnID]Origin
	// foldedText is the size of the long texts that Fold has computed.
	foldedText int
}

// Shared is a subplan that runs once for all its consumers.
type Shared struct {
	Name string
	Root Node
}

// NewColumn returns an unused ID. The name is for EXPLAIN alone, and may be empty.
func (p *Plan) NewColumn(name string, t types.Type) ColumnID {
	p.columns = append(p.columns, types.Field{Name: name, Type: t})
	return ColumnID(len(p.columns))
}

// CopyColumn returns an unused ID with the name and type of a column.
func (p *Plan) CopyColumn(id ColumnID) ColumnID { return p.CopyColumnAs(p.columns[id-1].Name, id) }

// CopyColumnAs is CopyColumn under another name.
func (p *Plan) CopyColumnAs(name string, id ColumnID) ColumnID {
	copied := p.NewColumn(name, p.Type(id))
	if origin, ok := p.inferred[id]; ok {
		p.inferred[copied] = origin
	}
	return copied
}

// Origin is a column of a table.
type Origin struct {
	Table  connector.Inferred
	Column string
}

// MarkInferredText notes that a column is text because of what the files of a table hold.
func (p *Plan) MarkInferredText(id ColumnID, origin Origin) {
	if p.inferred == nil {
		p.inferred = map[ColumnID]Origin{}
	}
	p.inferred[id] = origin
}

// InferredText returns what MarkInferredText noted of a column, or of the one that it copies.
func (p *Plan) InferredText(id ColumnID) (Origin, bool) {
	origin, ok := p.inferred[id]
	return origin, ok
}

// Reserve makes room for n more columns.
func (p *Plan) Reserve(n int) { p.columns = slices.Grow(p.columns, n) }

// Type returns the type of a column.
func (p *Plan) Type(id ColumnID) types.Type { return p.columns[id-1].Type }

// Ref returns an expression that reads a column.
func (p *Plan) Ref(id ColumnID) *Expr {
	return &Expr{Column: id, Type: p.Type(id), hash: uint64(id), size: 1}
}

// Renaming returns the substitution of each of some columns by its counterpart.
func (p *Plan) Renaming(from, to []ColumnID) func(ColumnID) *Expr {
	return func(id ColumnID) *Expr {
		if i := slices.Index(from, id); i >= 0 {
			return p.Ref(to[i])
		}
		return nil
	}
}

// RewriteRoots replaces the root of each shared subplan in order, and then the plan's own.
func (p *Plan) RewriteRoots(rewrite func(Node) Node) {
	for _, s := range p.Shared {
		s.Root = rewrite(s.Root)
	}
	p.Root = rewrite(p.Root)
}

// Rewrite replaces every node of the plan, inputs first.
func (p *Plan) Rewrite(rewrite func(Node) Node) {
	p.RewriteRoots(func(root Node) Node { return Rewrite(root, rewrite) })
}
