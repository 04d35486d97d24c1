package expr

import (
	"math/rand/v2"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

var (
	saleTypes            = []types.Type{moneyType, moneyType, moneyType}
	price, discount, tax = jobgraph.Column(0, moneyType), jobgraph.Column(1, moneyType), jobgraph.Column(2, moneyType)
)

func sales() *vector.Batch {
	b := vector.NewBatch(saleTypes)
	b.Len = 2048
	for c, limit := range []int64{1e7, 11, 9} {
		b.Cols[c].Reset(b.Len)
		for i := range b.Len {
			b.Cols[c].Ints[i] = rand.Int64N(limit)
		}
	}
	return b
}

func charges() []*pb.Expr {
	net := call("*", price, call("-", integer(1), discount))
	return []*pb.Expr{net, call("*", net, call("+", integer(1), tax))}
}

func BenchmarkCompile(b *testing.B) {
	list := charges()
	for b.Loop() {
		if _, err := CompileAll(list, saleTypes, Env{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkArithmetic(b *testing.B) {
	list, err := CompileAll(charges(), saleTypes, Env{})
	batch := sales()
	for err == nil && b.Loop() {
		_, err = list.Eval(batch)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkFilter(b *testing.B) {
	condition := call("AND", call("BETWEEN", discount, literal("0.03", moneyType), literal("0.07", moneyType)), call("<", price, integer(24000)))
	filter, err := CompileFilter(condition, saleTypes, Env{})
	batch := sales()
	for err == nil && b.Loop() {
		_, err = filter.Select(batch)
	}
	if err != nil {
		b.Fatal(err)
	}
}
