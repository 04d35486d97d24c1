package syntax

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A sketch leaves out the names of these fields, and these types when they hold one field only.
var (
	unlabelledFields = strings.Fields("Name Op Kind Operand Expr Body Items Args Terms Left Right Query Statement Inputs Type")
	wrapperTypes     = strings.Fields("Query SelectItem OrderItem TableRef TypeName Alias")
)

// sketch prints a tree without its positions and zero fields: a node is (Type fields...), a list is
// [items...], a true flag is its name, and names and literals look as they do in SQL.
func sketch(node any) string {
	switch n := node.(type) {
	case Ident:
		if n.Quoted {
			return "`" + n.Text + "`"
		}
		return n.Text
	case Name:
		return strings.Join(sketchItems(reflect.ValueOf(n)), ".")
	case *ColumnRef:
		return sketch(n.Name)
	case *Literal:
		return fmt.Sprintf([...]string{"%s", "%s", "%s", "%sd", "%sf", "'%s'", "x'%x'", "DATE'%s'", "TIME'%s'", "TS'%s'", "LTZ'%s'"}[n.Kind], n.Text)
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", sketch(n.Left), n.Op, sketch(n.Right))
	}
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		return "[" + strings.Join(sketchItems(v), " ") + "]"
	case reflect.Struct:
		return sketchStruct(v)
	default:
		return fmt.Sprint(node)
	}
}

func sketchItems(list reflect.Value) []string {
	var items []string
	for _, item := range list.Seq2() {
		items = append(items, sketch(item.Interface()))
	}
	return items
}

func sketchStruct(v reflect.Value) string {
	var parts []string
	for field, value := range v.Fields() {
		switch {
		case field.Name == "Pos" || value.IsZero():
		case value.Kind() == reflect.Bool:
			parts = append(parts, field.Name)
		case slices.Contains(unlabelledFields, field.Name):
			parts = append(parts, sketch(value.Interface()))
		default:
			parts = append(parts, field.Name+":"+sketch(value.Interface()))
		}
	}
	name := v.Type().Name()
	if len(parts) == 1 && slices.Contains(wrapperTypes, name) {
		return parts[0]
	}
	return "(" + strings.Join(append([]string{name}, parts...), " ") + ")"
}

// example is SQL text with the sketch of its tree, or the text of its error.
type example struct{ sql, want string }

// checkTrees parses prefix+sql, and compares the part of the tree that pick selects.
func checkTrees(t *testing.T, prefix string, examples []example, pick func(Statement) any) {
	t.Helper()
	for _, e := range examples {
		statement, err := Parse(prefix + e.sql)
		if err != nil {
			t.Errorf("%s: %v", e.sql, err)
		} else if got := sketch(pick(statement)); got != e.want {
			t.Errorf("%s\n got %s\nwant %s", e.sql, got, e.want)
		}
	}
}

func whole(s Statement) any           { return s }
func selectOf(s Statement) *Select    { return s.(*Query).Body.(*Select) }
func firstExpression(s Statement) any { return selectOf(s).Items[0].Expr }

func TestErrorf(t *testing.T) {
	err := fmt.Errorf("binding: %w", Errorf(Pos{2, 8}, "no column %q", "x"))
	if got, ok := errors.AsType[*Error](err); !ok || got.Error() != `line 2, column 8: no column "x"` {
		t.Errorf("got %v", err)
	}
}
