package plan

import (
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/lexical"
)

// maxListed is how many values or rows are shown of a long list.
const maxListed = 12

// Format draws the plan as a tree, one node a line, each followed by what note returns for it.
func (p *Plan) Format(note func(Node) string) string {
	pr := &printer{plan: p, note: note, uses: map[string]int{}}
	EachIn(p, pr.countNames)
	outputs := make([]string, len(p.Output))
	for i, id := range p.Output {
		if outputs[i] = pr.column(id); outputs[i] != p.Names[i] {
			outputs[i] += " AS " + p.Names[i]
		}
	}
	title := "Output "
	if p.Sink != nil {
		title = fmt.Sprintf("Write %s (%s) ", p.Sink.GetTable().GetName(), p.Sink.GetMode())
	}
	pr.root(title+strings.Join(outputs, ", "), p.Root)
	for _, s := range p.Shared {
		pr.root("Shared "+s.Name, s.Root)
	}
	return pr.out.String()
}

type printer struct {
	plan *Plan
	note func(Node) string
	out  strings.Builder
	// uses counts the columns that have each name, among those in counted.
	uses    map[string]int
	counted ColumnSet
}

func (p *printer) countNames(n Node) {
	for id := range Output(n).All() {
		if !p.counted.Has(id) {
			p.counted.Add(id)
			p.uses[p.plan.columns[id-1].Name]++
		}
	}
}

func (p *printer) root(title string, n Node) {
	p.out.WriteString(title + "\n")
	p.node(n, "", true)
}

func (p *printer) node(n Node, indent string, last bool) {
	branch, below := "├─ ", "│  "
	if last {
		branch, below = "└─ ", "   "
	}
	p.out.WriteString(indent + branch + n.describe(p) + p.note(n) + "\n")
	inputs := n.Inputs()
	for i, input := range inputs {
		p.node(*input, indent+below, i == len(inputs)-1)
	}
}

// column shows the ID only where the name does not tell the column from all others.
func (p *printer) column(id ColumnID) string {
	name := p.plan.columns[id-1].Name
	if name != "" && p.uses[name] == 1 {
		return name
	}
	return fmt.Sprintf("%s$%d", name, id)
}

func (p *printer) columns(ids []ColumnID) string { return join(ids, p.column) }

func (p *printer) exprs(exprs []*Expr) string { return list(exprs, p.expr) }

func (p *printer) conditions(prefix string, conditions []*Expr) string {
	if len(conditions) == 0 {
		return ""
	}
	return prefix + p.expr(And(conditions))
}

func (p *printer) expr(e *Expr) string {
	switch {
	case e.IsColumn():
		return p.column(e.Column)
	case e.IsLiteral():
		return lexical.Format(e.Value, e.Type)
	case e.Function == "CAST" || e.Function == "TRY_CAST":
		return fmt.Sprintf("%s(%s AS %s)", e.Function, p.expr(e.Args[0]), e.Type)
	case precedence(e) == atom:
		return e.Function + "(" + p.exprs(e.Args) + ")"
	case e.Function == "IN":
		return p.operand(e, 0) + " IN (" + p.exprs(e.Args[1:]) + ")"
	case len(e.Args) == 1 && strings.HasPrefix(e.Function, "IS "):
		return p.operand(e, 0) + " " + e.Function
	case len(e.Args) == 1:
		return e.Function + " " + p.operand(e, 0)
	}
	operands := make([]string, len(e.Args))
	for i := range operands {
		operands[i] = p.operand(e, i)
	}
	return strings.Join(operands, " "+e.Function+" ")
}

func (p *printer) operand(e *Expr, i int) string {
	if precedence(e.Args[i]) > precedence(e) {
		return p.expr(e.Args[i])
	}
	return "(" + p.expr(e.Args[i]) + ")"
}

// atom is the precedence of what needs no parentheses.
const atom = 7

func precedence(e *Expr) int {
	switch e.Function {
	case "OR":
		return 1
	case "AND":
		return 2
	case "NOT":
		return 3
	case "=", "<>", "<", "<=", ">", ">=", "IN":
		return 4
	case "+", "-", "||":
		return 5
	case "*", "/", "%":
		return 6
	}
	if strings.HasPrefix(e.Function, "IS ") || e.Function == "LIKE" && len(e.Args) == 2 {
		return 4
	}
	return atom
}

func join[T any](items []T, show func(T) string) string {
	return strings.Join(xslices.Map(items, show), ", ")
}

// list is join for what may be very long.
func list[T any](items []T, show func(T) string) string {
	if len(items) <= maxListed {
		return join(items, show)
	}
	return fmt.Sprintf("%s and %d more", join(items[:maxListed], show), len(items)-maxListed)
}
