package binder

import (
	"context"

	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// QueryColumns returns the columns of a query. It reads files only to infer columns that no table declares.
func QueryColumns(ctx context.Context, q *syntax.Query, env Environment) ([]catalog.Column, error) {
	b := shapeBinder(ctx, env)
	r, err := b.query(q)
	return b.described(r), err
}

// Columns is QueryColumns for a table or a view, whose errors are placed at a node.
func Columns(ctx context.Context, o Object, at syntax.Node, env Environment) ([]catalog.Column, error) {
	if o.Table != nil && len(o.Table.Columns) > 0 {
		return o.Table.Columns, nil
	}
	env.views, env.onRead = nil, nil
	b := shapeBinder(ctx, env)
	r, err := b.read(o, nil, at)
	return b.described(r), err
}

func (b *binder) described(r relation) []catalog.Column {
	columns := make([]catalog.Column, len(r.columns))
	for i, name := range uniqueNames(r.columns) {
		columns[i] = catalog.Column{Name: name, Type: catalog.Type{Type: b.plan.Type(r.columns[i].id)}}
	}
	return columns
}
