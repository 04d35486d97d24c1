package expr

import (
	"errors"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestScratchIsChargedAndGivenBack(t *testing.T) {
	const budget, size = 8 << 20, 1 << 20
	column := jobgraph.Column(0, intType)
	for name, oneMiB := range map[string]func(i int64) *pb.Expr{
		"calls":     func(i int64) *pb.Expr { return call("REPEAT", text("x"), call("-", column, integer(i))) },
		"constants": func(i int64) *pb.Expr { return call("REPEAT", text("x"), integer(size-i)) },
	} {
		for _, count := range []int64{2, 20} {
			account := memory.NewBudget(budget).NewAccount()
			arena := &vector.Arena{Memory: account.Reserve("scratch")}
			var list []*pb.Expr
			for i := range count {
				list = append(list, oneMiB(i))
			}
			compiled, err := CompileAll(list, []types.Type{intType}, Env{Arena: arena})
			if err != nil {
				t.Fatal(err)
			}
			_, err = compiled.Eval(&vector.Batch{Len: 1, Cols: []*vector.Vector{ints(size)}})
			_, refused := errors.AsType[*memory.ExhaustedError](err)
			if fits := count*size < budget; refused == fits || fits && (err != nil || account.Used() < count*size) {
				t.Errorf("%d %s: error %v, with %d bytes charged", count, name, err, account.Used())
			}
			if arena.Release(); account.Used() != 0 {
				t.Errorf("%d %s: %d bytes stay charged", count, name, account.Used())
			}
		}
	}
}
