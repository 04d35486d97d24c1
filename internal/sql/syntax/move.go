package syntax

// MoveTo places every node of a tree at pos, for a tree that stands in for one name of another text.
func MoveTo(tree Node, pos Pos) {
	Walk(tree, func(n Node) bool {
		if placed, ok := n.(interface{ place() *Pos }); ok {
			*placed.place() = pos
		}
		if ref, ok := n.(*ColumnRef); ok {
			ref.Name[0].Pos = pos
		}
		return true
	})
}

func (p *Pos) place() *Pos { return p }
