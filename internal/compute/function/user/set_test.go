package user

import (
	"context"
	"slices"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/invoke"
)

var text = types.Of(types.String)

// concatenation is a loader of one aggregate function, which joins texts and spells NULL as "-".
type concatenation struct {
	unused
	signature bundle.Function
	// states counts those that were sent, and waits the times that the CPU was given up.
	states, waits int
}

type unused = invoke.Function

func newConcatenation() (*concatenation, *pb.JobGraph) {
	c := &concatenation{signature: bundle.Function{
		Name: "glue", Kind: bundle.Aggregate, Result: bundle.Type{Type: text},
		Parameters: []bundle.Parameter{{Type: bundle.Type{Type: text}, Nullable: true}},
	}}
	return c, &pb.JobGraph{
		Bundles:   []*pb.BundleRef{{Name: "b", Hash: make([]byte, len(bundle.Hash{}))}},
		Functions: []*pb.UserFunction{Declare("d.glue", "b", &c.signature)},
	}
}

func (c *concatenation) Function(bundle.Hash, string) (invoke.Function, error) { return c, nil }
func (c *concatenation) Signature() *bundle.Function                           { return &c.signature }

func (c *concatenation) Wait(_ context.Context, wait func() error) error {
	c.waits++
	return wait()
}

func (c *concatenation) Accumulate(_ context.Context, states *vector.Vector, groups []int32, args *vector.Batch, out *vector.Vector) error {
	c.states += states.Len()
	all := texts(states, "")
	for i, value := range texts(args.Cols[0], "-") {
		all[groups[i]] += value
	}
	out.Reset(len(all))
	for i, state := range all {
		out.SetBytes(i, []byte(state))
	}
	return nil
}

func (c *concatenation) Merge(ctx context.Context, states *vector.Vector, groups []int32, partials *vector.Batch, out *vector.Vector) error {
	return c.Accumulate(ctx, states, groups, partials, out)
}

func (*concatenation) Finish(_ context.Context, states, out *vector.Vector) error {
	out.Reset(states.Len())
	for i, state := range texts(states, "none") {
		out.SetBytes(i, []byte(state))
	}
	return nil
}

func texts(v *vector.Vector, null string) []string {
	all := make([]string, v.Len())
	for i := range all {
		if all[i] = null; !v.IsNull(i) {
			all[i] = string(v.Bytes(i))
		}
	}
	return all
}

func TestStatesPassThroughTwoPhases(t *testing.T) {
	loaded, g := newConcatenation()
	set, err := Bind(t.Context(), g, loaded, loaded)
	if err != nil {
		t.Fatal(err)
	}
	marker := types.Of(types.Boolean)
	signature, err := set.Aggregate("d.glue", []types.Type{marker, text})
	if err != nil {
		t.Fatal(err)
	}
	partial, final := signature.New(), signature.New()
	partial.Resize(100)
	final.Resize(3)
	markers, states, results := vector.New(marker), vector.New(stateType), vector.New(text)
	markers.Fill(types.Value{Int: 1}, 4)
	values := vector.FromValues(text, types.Value{Text: "a"}, types.Value{}, types.Value{Null: true}, types.Value{Text: "b"})
	for range 2 {
		if err := partial.Update([]int32{70, 3, 70, 70}, []*vector.Vector{markers, values}); err != nil {
			t.Fatal(err)
		}
	}
	if loaded.states != 4 || loaded.waits != 2 {
		t.Errorf("two batches of two groups sent %d states and gave up the CPU %d times", loaded.states, loaded.waits)
	}
	partial.States([]int32{3, 70}, []*vector.Vector{states})
	if err := final.Merge([]int32{0, 2}, []*vector.Vector{states}); err != nil {
		t.Fatal(err)
	}
	err = final.Results([]int32{2, 2, 1, 0}, results)
	if got := texts(results, "NULL"); err != nil || !slices.Equal(got, []string{"a-ba-b", "a-ba-b", "none", ""}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherSignatureIsRefused(t *testing.T) {
	loaded, g := newConcatenation()
	loaded.signature.Result.Type = types.Of(types.Int)
	_, err := Bind(t.Context(), g, loaded, loaded)
	const want = `the job was planned for the aggregate function glue(nullable STRING) -> STRING, ` +
		`but bundle "b" now has the aggregate function glue(nullable STRING) -> INT; compile the job again`
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	for message, damage := range map[string]func(*pb.JobGraph, *pb.UserFunction){
		"built-in":            func(_ *pb.JobGraph, d *pb.UserFunction) { d.Name = "SUM" },
		"no other function":   func(g *pb.JobGraph, d *pb.UserFunction) { g.Functions = append(g.Functions, d) },
		"not among":           func(g *pb.JobGraph, _ *pb.UserFunction) { g.Bundles = nil },
		"hash of 1 bytes":     func(g *pb.JobGraph, _ *pb.UserFunction) { g.Bundles[0].Hash = []byte{1} },
		"unknown kind":        func(_ *pb.JobGraph, d *pb.UserFunction) { d.Kind = 9 },
		"any other a result":  func(_ *pb.JobGraph, d *pb.UserFunction) { d.Result = nil },
		"for each parameter":  func(_ *pb.JobGraph, d *pb.UserFunction) { d.Parameters = nil },
		"unknown type number": func(_ *pb.JobGraph, d *pb.UserFunction) { d.Parameters[0].Kind = 99 },
	} {
		_, g := newConcatenation()
		if err := Check(g); err != nil {
			t.Fatal(err)
		}
		damage(g, g.GetFunctions()[0])
		if err := Check(g); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}
