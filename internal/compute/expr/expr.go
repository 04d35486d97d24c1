// Package expr evaluates the expressions of a job graph, a batch at a time.
//
// An expression is first checked into a tree of terms. A term then becomes a node, which computes a dense vector of
// values, or a predicate, which narrows a list of rows. Each looks only at the rows that it is given. That is why rows
// outside a selection never raise an error, and how CASE, COALESCE, AND and OR guard their later branches.
//
// Whatever is compiled here keeps state, so one goroutine uses it.
package expr

import (
	"errors"
	"fmt"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Env is what expressions run with.
type Env struct {
	// Arena owns the intermediate results. If it is nil, the collector does.
	Arena *vector.Arena
	// Config is the job's configuration, or nil for the defaults.
	Config *config.Config
	// Start is the time at which the job began.
	Start time.Time
	// User has the user functions that may be called.
	User user.Set
}

// Check reports what is wrong with an untrusted expression over columns of the given types. Compiling does so too.
func Check(e *pb.Expr, input []types.Type, functions user.Set) error {
	_, err := check(e, input, functions, 0)
	return err
}

// Evaluator computes one expression.
type Evaluator struct {
	typ   types.Type
	scope *scope
	root  node
}

// Compile checks an expression and prepares it for batches with the given columns.
func Compile(e *pb.Expr, input []types.Type, env Env) (*Evaluator, error) {
	c := newCompiler(env)
	t, err := c.prepare(e, input)
	if err != nil {
		return nil, err
	}
	return c.evaluator(t), nil
}

// Type returns the type of the results.
func (e *Evaluator) Type() types.Type { return e.typ }

// Eval returns a value for each of b's rows that count. The vector may be one of b's, or borrow their text.
// It is valid until the next call and while b is, and must not be changed.
func (e *Evaluator) Eval(b *vector.Batch) (*vector.Vector, error) { return e.evalRows(b, b.Selected()) }

func (e *Evaluator) evalRows(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	e.scope.begin(b, rows)
	return e.root.eval(e.scope)
}

// List computes several expressions, and what they have in common only once.
type List struct {
	types []types.Type
	scope *scope
	roots []node
	out   vector.Batch
}

// CompileAll is Compile for a list of expressions.
func CompileAll(list []*pb.Expr, input []types.Type, env Env) (*List, error) {
	c := newCompiler(env)
	l := &List{types: make([]types.Type, len(list)), scope: &scope{arena: c.arena}, roots: make([]node, len(list))}
	l.out.Cols = make([]*vector.Vector, len(list))
	for i, e := range list {
		t, err := c.prepare(e, input)
		if err != nil {
			return nil, err
		}
		l.types[i], l.roots[i] = t.typ, c.node(t, l.scope)
	}
	return l, nil
}

// Types returns the type of each expression.
func (l *List) Types() []types.Type { return l.types }

// Eval returns a batch without a selection, with a column for each expression, on the terms of Evaluator.Eval.
func (l *List) Eval(b *vector.Batch) (*vector.Batch, error) {
	l.scope.begin(b, b.Selected())
	if err := evalAll(l.roots, l.scope, l.out.Cols); err != nil {
		return nil, err
	}
	l.out.Len, l.out.Sel = b.Rows(), nil
	return &l.out, nil
}

// Filter finds the rows that satisfy a condition.
type Filter struct{ root predicate }

// CompileFilter is Compile for a condition.
func CompileFilter(e *pb.Expr, input []types.Type, env Env) (*Filter, error) {
	c := newCompiler(env)
	t, err := c.prepare(e, input)
	if err != nil {
		return nil, err
	}
	if t.typ.Kind != types.Boolean && t.typ.Kind != types.Null {
		return nil, locate(e, fmt.Errorf("a condition must be a BOOLEAN, not %s", t.typ))
	}
	return &Filter{root: c.predicate(t, true)}, nil
}

// Select returns, in ascending order and never as nil, those of b's rows that count and for which the condition is TRUE.
// The slice is valid until the next call, and must not be changed. Only the columns that the condition names are read.
func (f *Filter) Select(b *vector.Batch) ([]int32, error) {
	if b.Rows() == 0 {
		return b.Selected(), nil
	}
	return f.root.narrow(b, b.Selected())
}

// Fold returns the value of an expression that reads no column and is not nested.
func Fold(e *pb.Expr, env Env) (types.Value, error) {
	c := newCompiler(env)
	t, err := c.prepare(e, nil)
	if err != nil {
		return types.Value{}, err
	}
	if t.typ.Kind.IsNested() {
		return types.Value{}, locate(e, errors.New("a nested value cannot be a literal"))
	}
	return c.evalConstant(t)
}

// locate puts an expression's place in its statement before an error.
func locate(e *pb.Expr, err error) error {
	if err == nil || e.GetLine() == 0 {
		return err
	}
	return fmt.Errorf("line %d, column %d: %w", e.GetLine(), e.GetCharacter(), err)
}
