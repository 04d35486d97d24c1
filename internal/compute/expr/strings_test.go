package expr

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Every function of strings and integers must give, for selected rows of dictionaries, what it gives for each row's literals.
func TestColumnsAgreeWithLiterals(t *testing.T) {
	null := types.Value{Null: true}
	samples := map[types.Kind][]types.Value{
		types.String: {
			null, {}, {Text: "a"}, {Text: " é😀,a "}, {Text: "\xff\xc3"}, {Text: "\xa9"}, {Text: `[1,{"a":"b"}]`}, {Text: "$[1].a"},
			{Text: "2024-02-29"}, {Text: "yyyy-MM-dd"}, {Text: "UTC"}, {Text: "x://h/?a=b"}, {Text: "HOST"},
		},
		types.BigInt: {null, {}, {Int: 1}, {Int: 3}, {Int: -2}, {Int: 1<<63 - 1}, {Int: -1 << 63}},
	}
	rapid.Check(t, func(t *rapid.T) {
		b := &vector.Batch{Len: 4, Sel: []int32{0, 2, 3}}
		input := rapid.SliceOfN(rapid.SampledFrom([]types.Type{stringType, stringType, bigintType}), 1, 4).Draw(t, "types")
		var args []function.Arg
		for _, typ := range input {
			entries := vector.FromValues(typ, samples[typ.Kind]...)
			rows := rapid.SliceOfN(rapid.Int32Range(0, int32(entries.Len()-1)), b.Len, b.Len).Draw(t, "rows")
			column := vector.New(typ)
			column.Gather(entries, rows)
			if typ.Kind == types.String {
				codes := column.SetDict(&vector.Dictionary{Values: entries})
				for i, row := range rows {
					codes[i] = uint32(row)
				}
			}
			b.Cols, args = append(b.Cols, column), append(args, function.Arg{Type: typ})
		}
		for _, name := range function.Names() {
			if sig, err := function.Resolve(name, args); err == nil && !sig.Volatile && slices.EqualFunc(sig.Params, input, types.Type.SameValues) {
				compareWithLiterals(t, sig, b)
			}
		}
	})
}

func compareWithLiterals(t *rapid.T, sig function.Signature, b *vector.Batch) {
	over := func(arg func(i int, typ types.Type) *pb.Expr) *pb.Expr {
		var args []*pb.Expr
		for i, typ := range sig.Params {
			args = append(args, arg(i, typ))
		}
		call := jobgraph.Call(sig.Name, sig.Result, args...)
		if sig.Result.Kind.IsNested() {
			return jobgraph.Call("CAST", stringType, call)
		}
		return call
	}
	evaluator, err := Compile(over(func(i int, typ types.Type) *pb.Expr {
		return &pb.Expr{Type: jobgraph.Literal(types.Value{}, typ).GetType(), Node: &pb.Expr_Column{Column: uint32(i)}}
	}), sig.Params, Env{})
	if err != nil {
		t.Fatal(err)
	}
	got, batchErr := evaluator.Eval(b)
	for n, row := range b.Sel {
		want, err := Fold(over(func(i int, typ types.Type) *pb.Expr { return jobgraph.Literal(b.Cols[i].Value(int(row)), typ) }), Env{})
		if err != nil && batchErr != nil && sig.MayFail {
			return
		}
		if err != nil || batchErr == nil && got.Value(n).Compare(want) != 0 {
			t.Fatalf("%s differs in row %d from %v, %v", sig.Name, row, want, err)
		}
	}
	if batchErr != nil {
		t.Fatalf("%s fails for columns alone: %v", sig.Name, batchErr)
	}
}
