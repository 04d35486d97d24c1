package join

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

const (
	// maxBranches bounds the indexes of one table, and maxDimensions the columns of each.
	maxBranches   = 16
	maxDimensions = 8
	// maxTerms bounds the terms of a branch that are looked at.
	maxTerms = 64

	notDistinct = "IS NOT DISTINCT FROM"
)

// branch is one way in which a pair of rows can pass a join's condition, in a form that a rangeIndex can search.
// Every pair that passes satisfies some branch. For the probe side a and the build side b,
//
//	a.live AND a.t >= b.since AND (a.t < b.until OR b.until IS NULL)
//
// has two, both with the probe test a.live and sorted by b.since. One has b.until in its tree, the other a build test.
type branch struct {
	probeTests, buildTests []*pb.Expr
	// sorted are the dimensions that order the index. All but the last have an equality.
	sorted []dimension
	// tree, if set, has a single bound, which is an inequality.
	tree *dimension
	// complete says that a pair which satisfies the branch passes the whole condition.
	complete bool
}

// dimension is an expression over the build side, with what the condition compares it to.
type dimension struct {
	build  *pb.Expr
	bounds []bound
}

// bound demands that a dimension have one of some orders to an expression over the probe side.
type bound struct {
	probe      *pb.Expr
	orders     function.Comparison
	nullsEqual bool
}

// dimensions lists the sorted dimensions and then the tree's.
func (b *branch) dimensions() []dimension {
	if b.tree == nil {
		return b.sorted
	}
	return append(slices.Clip(b.sorted), *b.tree)
}

func (b *branch) narrows() bool { return len(b.probeTests)+len(b.buildTests)+len(b.sorted) > 0 }

func (b *branch) hasEquality() bool { return len(b.sorted) > 0 && b.sorted[0].isEquality() }

func (b *branch) isTwoSided() bool {
	return b.tree != nil || len(b.sorted) > 0 && b.sorted[0].isTwoSided()
}

func (d dimension) has(orders ...function.Comparison) bool {
	return slices.ContainsFunc(d.bounds, func(b bound) bool { return slices.Contains(orders, b.orders) })
}

func (d dimension) isEquality() bool { return d.has(function.Equal) }

func (d dimension) isTwoSided() bool {
	return d.has(function.Less, function.Less|function.Equal) && d.has(function.Greater, function.Greater|function.Equal)
}

// reads is a set of the sides of a join.
type reads uint8

const (
	readsProbe reads = 1 << iota
	readsBuild
	// readsElsewhere marks a random value or a user function, which must be evaluated only where the condition has it.
	readsElsewhere
)

// analyzer finds the branches of a checked condition.
type analyzer struct {
	probeWidth int
	functions  user.Set
}

// branches returns nil if no index can narrow the search.
func (a analyzer) branches(condition *pb.Expr) []branch {
	conjunctions := [][]*pb.Expr{operands("AND", condition)}
	for i := 0; i < len(conjunctions); {
		if alternatives := a.expand(conjunctions[i], maxBranches-len(conjunctions)+1); alternatives != nil {
			conjunctions = slices.Replace(conjunctions, i, i+1, alternatives...)
		} else {
			i++
		}
	}
	branches := xslices.Map(conjunctions, a.branch)
	if slices.ContainsFunc(branches, func(b branch) bool { return !b.narrows() }) {
		return nil
	}
	return branches
}

// expand multiplies out the first OR among the terms that is worth up to so many indexes, or returns nil.
func (a analyzer) expand(terms []*pb.Expr, room int) [][]*pb.Expr {
	whole := a.branch(terms)
	if whole.hasEquality() {
		return nil
	}
	for i, term := range terms[:min(len(terms), maxTerms)] {
		if a.reads(term) != readsProbe|readsBuild {
			continue
		}
		options := operands("OR", term)
		if len(options) < 2 || len(options) > room || slices.ContainsFunc(options, func(option *pb.Expr) bool {
			own := a.branch(operands("AND", option))
			return !own.narrows() || whole.isTwoSided() && !own.hasEquality()
		}) {
			continue
		}
		return xslices.Map(options, func(option *pb.Expr) []*pb.Expr {
			return slices.Concat(terms[:i], operands("AND", option), terms[i+1:])
		})
	}
	return nil
}

func (a analyzer) branch(terms []*pb.Expr) (b branch) {
	var all []dimension
	for _, term := range terms[:min(len(terms), maxTerms)] {
		switch a.reads(term) {
		case 0, readsProbe:
			b.probeTests = append(b.probeTests, term)
		case readsBuild:
			b.buildTests = append(b.buildTests, term)
		case readsProbe | readsBuild:
			all = a.addBound(all, term)
		}
	}
	b.choose(all)
	used := len(b.probeTests) + len(b.buildTests)
	for _, d := range b.dimensions() {
		used += len(d.bounds)
	}
	b.complete = used == len(terms)
	return b
}

// addBound adds a term to its dimension, if it compares one side with the other.
func (a analyzer) addBound(all []dimension, term *pb.Expr) []dimension {
	name, args := term.GetCall().GetFunction(), term.GetCall().GetArgs()
	next := bound{orders: function.ComparisonOf(name), nullsEqual: name == notDistinct}
	if next.nullsEqual {
		next.orders = function.Equal
	}
	if next.orders == 0 || next.orders == function.Less|function.Greater {
		return all
	}
	build, probe := args[0], args[1]
	if a.reads(build) != readsBuild {
		build, probe, next.orders = probe, build, next.orders.Swapped()
	}
	if next.probe = probe; a.reads(build) != readsBuild || a.reads(probe) != readsProbe {
		return all
	}
	// NULL is a value in some dimensions and absent from the others, so the two sorts stay apart.
	i := slices.IndexFunc(all, func(d dimension) bool { return d.bounds[0].nullsEqual == next.nullsEqual && sameExpr(d.build, build) })
	if i < 0 {
		return append(all, dimension{build, []bound{next}})
	}
	all[i].bounds = append(all[i].bounds, next)
	return all
}

// choose takes the equalities, and the two other dimensions that promise to leave the fewest rows.
func (b *branch) choose(all []dimension) {
	var ranges []dimension
	for _, d := range all {
		if !d.isEquality() {
			ranges = append(ranges, d)
		} else if len(b.sorted) < maxDimensions-2 {
			b.sorted = append(b.sorted, d)
		}
	}
	if len(ranges) == 0 {
		return
	}
	first, best := ranges[0], -1
	for i, x := range ranges {
		for j, y := range ranges {
			if score := promise(x, y); i != j && score > best {
				first, best, b.tree = x, score, &dimension{y.build, y.bounds[:1]}
			}
		}
	}
	b.sorted = append(b.sorted, first)
}

// promise rates an index that is sorted by x and has y in its tree. Bounds that enclose something are best.
func promise(x, y dimension) int {
	p, q := x.bounds[0], y.bounds[0]
	switch {
	case x.isTwoSided():
		return 4
	case p.orders&q.orders&^function.Equal != 0:
		return 0
	case sameExpr(p.probe, q.probe):
		return 3
	case x.build.GetType().GetKind() == y.build.GetType().GetKind():
		return 2
	default:
		return 1
	}
}

func (a analyzer) reads(e *pb.Expr) (sides reads) {
	switch node := e.GetNode().(type) {
	case *pb.Expr_Column:
		if int(node.Column) < a.probeWidth {
			return readsProbe
		}
		return readsBuild
	case *pb.Expr_Call:
		if name := node.Call.GetFunction(); a.functions.Find(name) != nil || function.Describe(name).Volatile {
			return readsElsewhere
		}
		for _, arg := range node.Call.GetArgs() {
			sides |= a.reads(arg)
		}
	}
	return sides
}

// operands returns the terms of which e is the AND, or the OR.
func operands(connective string, e *pb.Expr) (terms []*pb.Expr) {
	if e = unfold(e); e.GetCall().GetFunction() != connective {
		return []*pb.Expr{e}
	}
	for _, arg := range e.GetCall().GetArgs() {
		terms = append(terms, operands(connective, arg)...)
	}
	return terms
}

var opposites = map[string]string{
	"AND": "OR", "OR": "AND", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "<>": "=", "IS DISTINCT FROM": notDistinct,
}

// unfold restates the top of a BETWEEN, a short IN or a NOT with AND, OR and comparisons.
func unfold(e *pb.Expr) *pb.Expr {
	args := e.GetCall().GetArgs()
	switch e.GetCall().GetFunction() {
	case "BETWEEN":
		return predicate("AND", predicate(">=", args[0], args[1]), predicate("<=", args[0], args[2]))
	case "IN":
		if len(args)-1 <= maxBranches && slices.ContainsFunc(args[1:], func(arg *pb.Expr) bool { return arg.GetLiteral() == nil }) {
			return predicate("OR", xslices.Map(args[1:], func(arg *pb.Expr) *pb.Expr { return predicate("=", args[0], arg) })...)
		}
	case "NOT":
		if args[0].GetCall().GetFunction() == "NOT" {
			return unfold(args[0].GetCall().GetArgs()[0])
		}
		inner := unfold(args[0]).GetCall()
		switch opposite := opposites[inner.GetFunction()]; opposite {
		case "":
		case "AND", "OR":
			return predicate(opposite, xslices.Map(inner.GetArgs(), func(arg *pb.Expr) *pb.Expr { return predicate("NOT", arg) })...)
		default:
			return predicate(opposite, inner.GetArgs()...)
		}
	}
	return e
}

func predicate(name string, args ...*pb.Expr) *pb.Expr {
	return jobgraph.Call(name, types.Of(types.Boolean), args...)
}

// sameExpr reports whether two expressions differ only in their places in the statement.
func sameExpr(a, b *pb.Expr) bool {
	x, y := a.GetCall(), b.GetCall()
	return a.GetColumn() == b.GetColumn() && x.GetFunction() == y.GetFunction() && proto.Equal(a.GetType(), b.GetType()) &&
		proto.Equal(a.GetLiteral(), b.GetLiteral()) && slices.EqualFunc(x.GetArgs(), y.GetArgs(), sameExpr)
}
