package plan

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Proto converts e to the job graph's form, given the position of each column.
func (e *Expr) Proto(position func(ColumnID) uint32) *pb.Expr {
	if e.IsColumn() {
		return jobgraph.Column(int(position(e.Column)), e.Type)
	}
	if e.IsLiteral() {
		return jobgraph.Literal(e.Value, e.Type)
	}
	args := xslices.Map(e.Args, func(arg *Expr) *pb.Expr { return arg.Proto(position) })
	call := jobgraph.Call(e.Function, e.Type, args...)
	call.Line, call.Character = uint32(e.Pos.Line), uint32(e.Pos.Column)
	return call
}

// A short call can make a long text, so a plan folds at most maxFoldedText bytes of texts above longText.
const (
	longText      = 4 << 10
	maxFoldedText = 4 << 20
)

// Fold returns the value of e as a literal, or e itself if it is not constant or fails.
// A failure is left for the job to meet, since no row may ever reach the expression.
func (p *Plan) Fold(e *Expr) *Expr {
	if e.IsLiteral() || e.Volatile() || e.Type.Kind.IsNested() || e.Type.Kind.IsText() && p.foldedText > maxFoldedText || !e.timeless() {
		return e
	}
	value, err := expr.Fold(e.Proto(nil), expr.Env{Config: p.Config})
	if err != nil {
		return e
	}
	if len(value.Text) > longText {
		if p.foldedText += len(value.Text); p.foldedText > maxFoldedText {
			return e
		}
	}
	return Literal(value, e.Type)
}

// timeless reports whether e is made of literals alone. A call without arguments may read the clock,
// which a saved job graph must do each time that it runs, and planning runs no user function.
func (e *Expr) timeless() bool {
	return e.IsLiteral() || len(e.Args) > 0 && e.user == nil && !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.timeless() })
}
