package syntax

import (
	"hash/maphash"
	"reflect"
)

var hashSeed = maphash.MakeSeed()

// Hash is equal for trees that are the Same. It reads only their literals and column names.
func Hash(root Node) (hash uint64) {
	Walk(root, func(n Node) bool {
		switch n := n.(type) {
		case *Literal:
			hash = 31*hash + maphash.String(hashSeed, n.Text)
		case *ColumnRef:
			hash = 31*hash + maphash.String(hashSeed, n.Name.Last().Text)
		}
		return true
	})
	return hash
}

// Same reports whether two trees differ in nothing but their positions.
func Same(a, b Node) bool { return sameValue(reflect.ValueOf(a), reflect.ValueOf(b)) }

func sameValue(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sameValue(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Len() == b.Len() && sameParts(a.Len(), a.Index, b.Index)
	case reflect.Struct:
		return a.Type() == reflect.TypeFor[Pos]() || sameParts(a.NumField(), a.Field, b.Field)
	default:
		return a.Equal(b)
	}
}

func sameParts(count int, a, b func(int) reflect.Value) bool {
	for i := range count {
		if !sameValue(a(i), b(i)) {
			return false
		}
	}
	return true
}
