package expr

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// scope is a set of nodes that run on the same rows, and so can share results.
type scope struct {
	arena  *vector.Arena
	shared map[uint64]*sharedNode
	batch  *vector.Batch
	rows   []int32
	// round counts the calls of begin.
	round uint64
}

func (s *scope) begin(b *vector.Batch, rows []int32) {
	s.batch, s.rows = b, rows
	s.round++
}

// node computes a term.
type node interface {
	// eval returns a vector with a row for each of the scope's rows. It is valid until the scope begins again.
	eval(s *scope) (*vector.Vector, error)
}

func evalAll(nodes []node, s *scope, values []*vector.Vector) (err error) {
	for i, n := range nodes {
		if values[i], err = n.eval(s); err != nil {
			return err
		}
	}
	return nil
}

// sharedNode evaluates another once a round.
type sharedNode struct {
	term   *term
	inner  node
	round  uint64
	result *vector.Vector
}

func (n *sharedNode) eval(s *scope) (*vector.Vector, error) {
	if n.round != s.round {
		result, err := n.inner.eval(s)
		if err != nil {
			return nil, err
		}
		n.result, n.round = result, s.round
	}
	return n.result, nil
}

type columnNode struct {
	index    int
	gathered *vector.Vector
}

func (n *columnNode) eval(s *scope) (*vector.Vector, error) {
	column := s.batch.Cols[n.index]
	if len(s.rows) == column.Len() {
		return column, nil
	}
	if n.gathered == nil {
		n.gathered = s.arena.New(column.Type)
	}
	n.gathered.Gather(column, s.rows)
	return n.gathered, s.arena.Charge(n.gathered)
}

type literalNode struct {
	value types.Value
	out   *vector.Vector
	// filled is how many rows of out's storage hold the value. Shortening a vector leaves them in place.
	filled int
}

func (n *literalNode) eval(s *scope) (*vector.Vector, error) {
	switch rows := len(s.rows); {
	case n.value.Null:
		n.out.ResetNull(rows)
	case rows > n.filled:
		n.out.Fill(n.value, rows)
		n.filled = rows
	default:
		n.out.Resize(rows)
		n.out.Const = true
	}
	return n.out, s.arena.Charge(n.out)
}

// retypeNode shows a vector as another type that holds its values alike.
type retypeNode struct {
	typ  types.Type
	arg  node
	view vector.Vector
}

func (n *retypeNode) eval(s *scope) (*vector.Vector, error) {
	v, err := n.arg.eval(s)
	if err != nil {
		return nil, err
	}
	n.view = *v
	n.view.Type = n.typ
	if v.Type.Kind != n.typ.Kind {
		n.view.Dict, n.view.Codes = nil, nil
	}
	return &n.view, nil
}

type callNode struct {
	source *pb.Expr
	kernel function.Kernel
	args   []node
	values []*vector.Vector
	out    *vector.Vector
}

func (n *callNode) eval(s *scope) (*vector.Vector, error) {
	if err := evalAll(n.args, s, n.values); err != nil {
		return nil, err
	}
	n.out.Reset(len(s.rows))
	if err := n.kernel(n.out, n.values); err != nil {
		return nil, locate(n.source, err)
	}
	return n.out, s.arena.Charge(n.out)
}
