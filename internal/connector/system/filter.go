package system

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Filter tells a table which rows a scan cannot want. The scan tests the others itself.
type Filter struct {
	scan  *pb.Scan
	terms []term
	row   *vector.Batch
}

// term is a condition that every wanted row meets.
type term struct {
	filter *expr.Filter
	// width is how many of the table's first columns it takes to decide it.
	width int
}

func newFilter(scan *pb.Scan, env expr.Env) *Filter {
	input := make([]types.Type, len(scan.GetColumns()))
	for i, column := range scan.GetColumns() {
		input[i] = jobgraph.Type(scan.GetTable().GetColumns()[column].GetType())
	}
	f := &Filter{scan: scan, row: env.Arena.NewBatch(input)}
	f.row.Len = 1
	for pending := []*pb.Expr{scan.GetFilter()}; len(pending) > 0; pending = pending[1:] {
		e := pending[0]
		if e.GetCall().GetFunction() == "AND" {
			pending = append(pending, e.GetCall().GetArgs()...)
		} else if e != nil && !isVolatile(e) {
			// A call of a user function does not compile here, and is left to the scan.
			if filter, err := expr.CompileFilter(e, input, env); err == nil {
				t := term{filter: filter}
				jobgraph.VisitColumns(e, func(i int) { t.width = max(t.width, int(scan.GetColumns()[i])+1) })
				f.terms = append(f.terms, t)
			}
		}
	}
	return f
}

func isVolatile(e *pb.Expr) bool {
	call := e.GetCall()
	return call != nil && (function.Describe(call.GetFunction()).Volatile || slices.ContainsFunc(call.GetArgs(), isVolatile))
}

// Admits reports whether a row that starts with these values may be wanted.
func (f *Filter) Admits(first []types.Value) bool {
	for i, column := range f.scan.GetColumns() {
		if len(f.terms) > 0 && int(column) < len(first) {
			f.row.Cols[i].Fill(first[column], 1)
		}
	}
	return !slices.ContainsFunc(f.terms, func(t term) bool {
		if t.width > len(first) {
			return false
		}
		// A term that fails decides nothing, since another may keep every row from it.
		rows, err := t.filter.Select(f.row)
		return err == nil && len(rows) == 0
	})
}

// Candidates returns, sorted, all values that a STRING column can have in a wanted row, if the filter lists them.
func (f *Filter) Candidates(column int) (values []string, listed bool) {
	values, listed = f.candidates(f.scan.GetFilter(), column)
	slices.Sort(values)
	return slices.Compact(values), listed
}

func (f *Filter) candidates(e *pb.Expr, column int) (values []string, listed bool) {
	switch args := e.GetCall().GetArgs(); e.GetCall().GetFunction() {
	case "AND":
		for _, arg := range args {
			if some, ok := f.candidates(arg, column); ok && (!listed || len(some) < len(values)) {
				values, listed = some, true
			}
		}
		return values, listed
	case "OR":
		for _, arg := range args {
			some, ok := f.candidates(arg, column)
			if !ok {
				return nil, false
			}
			values = append(values, some...)
		}
		return values, true
	case "=", "IN":
		if len(args) > 1 && f.isColumn(args[0], column) {
			return texts(args[1:])
		} else if len(args) == 2 && f.isColumn(args[1], column) {
			return texts(args[:1])
		}
	}
	return nil, false
}

func (f *Filter) isColumn(e *pb.Expr, column int) bool {
	node, ok := e.GetNode().(*pb.Expr_Column)
	return ok && int(node.Column) < len(f.scan.GetColumns()) && int(f.scan.GetColumns()[node.Column]) == column
}

// texts returns the values other than NULL, if all the expressions are literals.
func texts(list []*pb.Expr) (values []string, ok bool) {
	for _, e := range list {
		if literal := e.GetLiteral(); literal == nil {
			return nil, false
		} else if !literal.GetNull() {
			values = append(values, string(literal.GetBytes()))
		}
	}
	return values, true
}
