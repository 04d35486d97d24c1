package expr

import (
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// compiler turns terms into nodes and predicates.
type compiler struct {
	arena *vector.Arena
	zone  *time.Location
	start time.Time
	user  user.Set
	// memoized is set below a predicate that remembers its answers for a dictionary, where no other need do so.
	memoized bool
	// foldedText is the size of the texts that folding has made and still holds.
	foldedText int
}

// Constants are computed outside any job's account, so they have bounds of their own: on the scratch space of one,
// and on the text that a list of expressions keeps as literals. What passes them is computed with the rows.
const (
	maxConstantScratch = 256 << 20
	maxFoldedText      = 2 * function.MaxValueBytes
)

func newCompiler(env Env) *compiler {
	c := &compiler{arena: env.Arena, zone: time.UTC, start: env.Start, user: env.User}
	if c.arena == nil {
		c.arena = &vector.Arena{}
	}
	if env.Config != nil {
		c.zone = config.LocalTimeZone.Get(env.Config)
	}
	return c
}

func (c *compiler) prepare(e *pb.Expr, input []types.Type) (*term, error) {
	t, err := check(e, input, c.user, 0)
	if err == nil {
		before := c.foldedText
		c.fold(t)
		c.arena.Add(int64(c.foldedText - before))
	}
	return t, err
}

// fold summarizes a term and turns its calls on literals into literals.
// A call that fails stays, since no row may ever reach it, and so does that of a user function.
func (c *compiler) fold(t *term) {
	constant := t.name != "" && t.user == nil && !t.typ.Kind.IsNested()
	before := c.foldedText
	for _, arg := range t.args {
		c.fold(arg)
		constant = constant && arg.literal != nil
	}
	t.summarize()
	if !constant || t.volatile || before > maxFoldedText {
		return
	}
	if value, err := c.evalConstant(t); err == nil {
		c.foldedText = before + len(value.Text)
		*t = term{source: t.source, typ: t.typ, literal: &value, column: noColumn}
		t.summarize()
	}
}

func (c *compiler) evalConstant(t *term) (types.Value, error) {
	if literal := t.bare().literal; literal != nil && t.bare().typ.Kind.IsInteger() == t.typ.Kind.IsInteger() {
		return *literal, nil
	}
	scratch := memory.NewBudget(maxConstantScratch).NewAccount().Reserve("a constant expression")
	once := &compiler{arena: &vector.Arena{Memory: scratch}, zone: c.zone, start: c.start}
	defer once.arena.Release()
	v, err := once.evaluator(t).Eval(&vector.Batch{Len: 1})
	if err != nil {
		return types.Value{}, err
	}
	return v.Value(0), nil
}

// evaluator compiles a term in a scope of its own, so that it can run on rows of its own.
func (c *compiler) evaluator(t *term) *Evaluator {
	s := &scope{arena: c.arena}
	return &Evaluator{typ: t.typ, scope: s, root: c.node(t, s)}
}

// node returns the scope's node for a term, which it makes only if no term before was the same.
func (c *compiler) node(t *term, s *scope) node {
	if t.literal != nil {
		return &literalNode{value: *t.literal, out: c.arena.New(t.typ)}
	}
	if known := s.shared[t.hash]; known != nil && same(known.term, t) {
		return known
	}
	shared := &sharedNode{term: t, inner: c.newNode(t, s)}
	if s.shared == nil {
		s.shared = map[uint64]*sharedNode{}
	}
	s.shared[t.hash] = shared
	return shared
}

func (c *compiler) nodes(terms []*term, s *scope) []node {
	return xslices.Map(terms, func(t *term) node { return c.node(t, s) })
}

func (c *compiler) newNode(t *term, s *scope) node {
	switch {
	case t.isColumn():
		return &columnNode{index: t.column}
	case t.keepsBits() && !t.typ.Kind.IsNested():
		return &retypeNode{typ: t.typ, arg: c.node(t.args[0], s)}
	case t.name == "AND" || t.name == "OR":
		return c.connective(t)
	case t.name == "CASE":
		return c.caseNode(t)
	case t.name == "SWITCH":
		return c.switchNode(t)
	case t.name == "COALESCE":
		return &coalesceNode{args: xslices.Map(t.args, c.evaluator), merger: c.merger(t.typ)}
	case t.name == "IN":
		return c.inNode(t, s)
	}
	call := &callNode{source: t.source, args: c.nodes(t.args, s), values: make([]*vector.Vector, len(t.args)), out: c.arena.New(t.typ)}
	if t.user != nil {
		call.kernel = c.user.Kernel(t.user, c.arena)
	} else {
		call.kernel = c.kernel(t.name, t.functionArgs(), t.typ)
	}
	return call
}

func (c *compiler) kernel(name string, args []function.Arg, result types.Type) function.Kernel {
	return function.NewKernel(&function.Call{Name: name, Args: args, Result: result, Zone: c.zone, Start: c.start})
}

func (c *compiler) equalsKernel(a, b types.Type) function.Kernel {
	return c.kernel("=", []function.Arg{{Type: a}, {Type: b}}, types.Of(types.Boolean))
}

func (c *compiler) rowBuffer() vector.Scratch[int32] { return vector.NewScratch[int32](c.arena) }
