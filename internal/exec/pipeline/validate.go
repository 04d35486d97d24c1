package pipeline

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/redact"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Validate checks an untrusted graph in full: its shape, then every reference, type, function and table option.
func Validate(g *pb.JobGraph) error {
	if err := jobgraph.CheckShape(g); err != nil {
		return fmt.Errorf("invalid job graph: %w", err)
	}
	if err := user.Check(g); err != nil {
		return fmt.Errorf("invalid job graph: %w", err)
	}
	v := validator{graph: g, functions: user.Declared(g), schemas: make([][][]types.Type, len(g.GetVertices()))}
	for i, vertex := range g.GetVertices() {
		if err := v.vertex(i); err != nil {
			return fmt.Errorf("invalid job graph: vertex %d (%q), %w", i, redact.URLs(vertex.GetName()), err)
		}
	}
	last := v.schemas[len(v.schemas)-1]
	result := last[len(last)-1]
	if jobgraph.Sink(g) != nil {
		result = []types.Type{types.Of(types.BigInt)}
	}
	if err := checkResult(g.GetColumns(), result); err != nil {
		return fmt.Errorf("invalid job graph: result columns: %w", err)
	}
	return nil
}

type validator struct {
	graph     *pb.JobGraph
	functions user.Set
	schemas   [][][]types.Type
}

func (v *validator) vertex(index int) error {
	vertex := v.graph.GetVertices()[index]
	if err := v.source(vertex); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	columns := sourceSchema(v.graph, v.schemas, vertex)
	v.schemas[index] = [][]types.Type{columns}
	if filter := vertex.GetScan().GetFilter(); filter != nil {
		if err := v.checkCondition(filter, columns); err != nil {
			return fmt.Errorf("scan filter: %w", err)
		}
	}
	for i, op := range vertex.GetOperators() {
		err := v.operator(vertex, op, columns)
		if err == nil {
			columns, err = operatorSchema(v.graph, v.schemas, op, columns)
		}
		if err == nil && len(columns) > jobgraph.MaxColumns {
			err = fmt.Errorf("it yields %d columns, and the limit is %d", len(columns), jobgraph.MaxColumns)
		}
		if err != nil {
			return fmt.Errorf("operator %d: %w", i, err)
		}
		v.schemas[index] = append(v.schemas[index], columns)
	}
	for e, edge := range v.graph.GetEdges() {
		if int(edge.GetFrom()) != index {
			continue
		}
		if err := errors.Join(checkKeys(edge.GetHashColumns(), columns), checkSortKeys(edge.GetMergeKeys(), columns)); err != nil {
			return fmt.Errorf("edge %d: %w", e, err)
		}
	}
	return nil
}

func (v *validator) source(vertex *pb.Vertex) error {
	if spec := vertex.GetScan(); spec != nil {
		return checkScan(spec)
	}
	if spec := vertex.GetValues(); spec != nil {
		return v.checkValues(spec)
	}
	edges := vertex.GetInput().GetEdges()
	for _, edge := range edges[1:] {
		if err := checkSameTypes(edgeSchema(v.graph, v.schemas, edge), edgeSchema(v.graph, v.schemas, edges[0])); err != nil {
			return fmt.Errorf("edge %d differs from edge %d: %w", edge, edges[0], err)
		}
	}
	return nil
}

func checkScan(spec *pb.Scan) error {
	columns := spec.GetTable().GetColumns()
	if spec.GetTable().GetFormat() == "" || len(columns) == 0 {
		return errors.New("the table needs a format and columns")
	}
	for _, column := range columns {
		if err := jobgraph.CheckType(column.GetType()); err != nil {
			return fmt.Errorf("column %q: %w", column.GetName(), err)
		}
	}
	if err := checkColumns(spec.GetColumns(), len(columns)); err != nil {
		return err
	}
	if sorted := slices.Sorted(slices.Values(spec.GetColumns())); len(slices.Compact(sorted)) < len(spec.GetColumns()) {
		return errors.New("a column is read twice")
	}
	return table.Check(spec.GetTable())
}

func (v *validator) checkValues(spec *pb.Values) error {
	if err := checkTypes(spec.GetTypes()); err != nil {
		return err
	}
	want := jobgraph.Types(spec.GetTypes())
	for r, row := range spec.GetRows() {
		got, err := v.checkExprs(row.GetValues(), nil)
		if err == nil {
			err = checkSameTypes(got, want)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", r, err)
		}
	}
	return nil
}

func checkResult(declared []*pb.Field, columns []types.Type) error {
	for _, field := range declared {
		if err := jobgraph.CheckType(field.GetType()); err != nil {
			return err
		}
	}
	return checkSameTypes(columns, types.OfFields(jobgraph.Fields(declared)))
}

func checkTypes(list []*pb.Type) error {
	for _, t := range list {
		if err := jobgraph.CheckType(t); err != nil {
			return err
		}
	}
	return nil
}

func checkSameTypes(got, want []types.Type) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d columns where %d are expected", len(got), len(want))
	}
	for i := range got {
		if !got[i].SameValues(want[i]) {
			return fmt.Errorf("column %d is %s where %s is expected", i, got[i], want[i])
		}
	}
	return nil
}

func checkColumns(columns []uint32, width int) error {
	for _, column := range columns {
		if int(column) >= width {
			return fmt.Errorf("there is no column %d among %d", column, width)
		}
	}
	return nil
}

// checkKeys checks columns that are hashed or compared.
func checkKeys(columns []uint32, in []types.Type) error {
	if err := checkColumns(columns, len(in)); err != nil {
		return err
	}
	for _, column := range columns {
		if in[column].Kind.IsNested() {
			return fmt.Errorf("column %d, of type %s, cannot be a key", column, in[column])
		}
	}
	return nil
}

func checkSortKeys(keys []*pb.SortKey, in []types.Type) error {
	return checkKeys(xslices.Map(keys, (*pb.SortKey).GetColumn), in)
}

func (v *validator) checkExprs(exprs []*pb.Expr, in []types.Type) ([]types.Type, error) {
	out := make([]types.Type, len(exprs))
	for i, e := range exprs {
		if err := expr.Check(e, in, v.functions); err != nil {
			return nil, fmt.Errorf("expression %d: %w", i, err)
		}
		out[i] = jobgraph.Type(e.GetType())
	}
	return out, nil
}

func (v *validator) checkCondition(e *pb.Expr, in []types.Type) error {
	if err := expr.Check(e, in, v.functions); err != nil {
		return err
	}
	if t := jobgraph.Type(e.GetType()); t.Kind != types.Boolean {
		return fmt.Errorf("the condition is %s, not BOOLEAN", t)
	}
	return nil
}
