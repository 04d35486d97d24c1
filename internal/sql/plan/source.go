package plan

import (
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Scan reads a table.
type Scan struct {
	Table *pb.Table
	// If the binder sets Unmeasured, Stats is nil until the optimizer has measured the table.
	Stats      *connector.Stats
	Unmeasured *Unmeasured
	// Columns[i] is the table's column Ordinals[i].
	Columns  []ColumnID
	Ordinals []uint32
	// Conditions are as a Filter's.
	Conditions []*Expr
}

// Unmeasured is a partitioned table, whose statistics wait until the scan's conditions are known.
type Unmeasured struct {
	Table connector.Partitioned
	Files *fs.System
	// Pos is where the statement names the table.
	Pos syntax.Pos
}

// Inputs implements Node.
func (*Scan) Inputs() []*Node { return nil }

// AddOutput implements Node.
func (n *Scan) AddOutput(s *ColumnSet) { s.Add(n.Columns...) }

// AddReferences implements Node.
func (n *Scan) AddReferences(s *ColumnSet) { addAll(s, n.Conditions) }

// MapExprs implements Node.
func (n *Scan) MapExprs(replace func(*Expr) *Expr) { mapAll(n.Conditions, replace) }

func (n *Scan) describe(p *printer) string {
	return fmt.Sprintf("Scan %s [%s]%s", n.Table.GetName(), p.columns(n.Columns), p.conditions(" where ", n.Conditions))
}

// Values yields rows of expressions that read no column.
type Values struct {
	Columns []ColumnID
	Rows    [][]*Expr
}

// OneRow returns a node that yields one row of no columns.
func OneRow() *Values { return &Values{Rows: [][]*Expr{nil}} }

// NoRows returns a node with the columns of n and no rows.
func NoRows(n Node) *Values { return &Values{Columns: slices.Collect(Output(n).All())} }

// Inputs implements Node.
func (*Values) Inputs() []*Node { return nil }

// AddOutput implements Node.
func (n *Values) AddOutput(s *ColumnSet) { s.Add(n.Columns...) }

// AddReferences implements Node.
func (n *Values) AddReferences(s *ColumnSet) { addAll(s, n.Rows...) }

// MapExprs implements Node.
func (n *Values) MapExprs(replace func(*Expr) *Expr) { mapRows(n.Rows, replace) }

func (n *Values) describe(p *printer) string {
	if len(n.Rows) == 0 {
		return fmt.Sprintf("Values [%s] no rows", p.columns(n.Columns))
	}
	return fmt.Sprintf("Values [%s] %s", p.columns(n.Columns), list(n.Rows, func(row []*Expr) string { return "(" + p.exprs(row) + ")" }))
}

// Reuse reads the rows of a shared subplan.
type Reuse struct {
	Shared *Shared
	// Columns[i] is this consumer's own ID for the subplan's column From[i].
	Columns, From []ColumnID
}

// Inputs implements Node. The subplan is no input: it belongs to the Plan.
func (*Reuse) Inputs() []*Node { return nil }

// AddOutput implements Node.
func (n *Reuse) AddOutput(s *ColumnSet) { s.Add(n.Columns...) }

// AddReferences implements Node.
func (n *Reuse) AddReferences(s *ColumnSet) { s.Add(n.From...) }

// MapExprs implements Node.
func (*Reuse) MapExprs(func(*Expr) *Expr) {}

func (n *Reuse) describe(p *printer) string {
	return fmt.Sprintf("Reuse %s [%s]", n.Shared.Name, p.columns(n.Columns))
}
