package window

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
)

// The columns of the test's input.
const (
	partitionKey = iota
	orderKey
	value
	valueAsText
	wanted
	two
	keyBefore
	keyAfter
	payload
)

var (
	integer, text = types.Of(types.Int), types.Of(types.String)
	columns       = []types.Type{text, integer, integer, text, types.Of(types.Boolean), types.Of(types.BigInt), integer, integer, text}
	null          = types.Value{Null: true}
)

func sortedInput(r *rand.Rand, order *pb.SortKey, n, partitions int) []operatortest.Row {
	rows := operatortest.RandomRows(r, columns, n, 1+r.IntN(60), 0.15)
	step := int64(3)
	if order.GetDescending() {
		step = -step
	}
	for _, row := range rows {
		row[partitionKey], row[two] = types.Value{Text: strconv.Itoa(r.IntN(partitions))}, types.Value{Int: 2}
		row[valueAsText], row[keyBefore], row[keyAfter] = null, null, null
		if !row[value].Null {
			row[valueAsText] = types.Value{Text: strconv.FormatInt(row[value].Int, 10)}
		}
		if key := row[orderKey]; !key.Null {
			row[keyBefore], row[keyAfter] = types.Value{Int: key.Int - step}, types.Value{Int: key.Int + step}
		}
	}
	slices.SortFunc(rows, func(a, b operatortest.Row) int {
		if c := a[partitionKey].Compare(b[partitionKey]); c != 0 {
			return c
		}
		return compareKeys(order, a[orderKey], b[orderKey])
	})
	return rows
}

func compareKeys(order *pb.SortKey, a, b types.Value) int {
	if eitherNull := a.Null || b.Null; eitherNull && order.GetNullsLast() || !eitherNull && order.GetDescending() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

func randomBound(r *rand.Rand) *pb.FrameBound {
	return []*pb.FrameBound{
		nil, {Bound: &pb.FrameBound_Peers{Peers: true}}, {Bound: &pb.FrameBound_Rows{Rows: int64(r.IntN(81) - 40)}},
		{Bound: &pb.FrameBound_ValueColumn{ValueColumn: uint32(keyBefore + r.IntN(2))}},
	}[r.IntN(4)]
}

// relation tells whether row j lies before, at or after a bound of row i.
func relation(order *pb.SortKey, bound *pb.FrameBound, rows []operatortest.Row, i, j int) int {
	switch bound := bound.GetBound().(type) {
	case *pb.FrameBound_Rows:
		return j - i - int(bound.Rows)
	case *pb.FrameBound_Peers:
		return compareKeys(order, rows[j][orderKey], rows[i][orderKey])
	case *pb.FrameBound_ValueColumn:
		return compareKeys(order, rows[j][orderKey], rows[i][bound.ValueColumn])
	default:
		return 0
	}
}

func pick(values []types.Value, at int, otherwise types.Value) types.Value {
	if at < 0 || at >= len(values) {
		return otherwise
	}
	return values[at]
}

// expected computes the test's calls for row i of one partition, by their definitions.
func expected(order *pb.SortKey, frame *pb.WindowFrame, ignoreNulls bool, rows []operatortest.Row, i int) operatortest.Row {
	var framed, earlier, later []types.Value
	var texts []string
	var count, before, upTo, denseRank int64
	sum, list := null, null
	for j, row := range rows {
		inFrame := relation(order, frame.GetStart(), rows, i, j) >= 0 && relation(order, frame.GetEnd(), rows, i, j) <= 0
		if inFrame && row[wanted].Int == 1 {
			count++
		}
		if inFrame && !row[value].Null {
			sum, texts = types.Value{Int: sum.Int + row[value].Int}, append(texts, row[valueAsText].Text)
			list = types.Value{Text: strings.Join(texts, ",")}
		}
		if !ignoreNulls || !row[value].Null {
			for into, belongs := range map[*[]types.Value]bool{&framed: inFrame, &earlier: j < i, &later: j > i} {
				if belongs {
					*into = append(*into, row[value])
				}
			}
		}
		if c := compareKeys(order, row[orderKey], rows[i][orderKey]); c <= 0 {
			before, upTo = before-int64(c), upTo+1
			if j == 0 || row[orderKey] != rows[j-1][orderKey] {
				denseRank++
			}
		}
	}
	return operatortest.Row{
		{Int: int64(i + 1)}, {Int: before + 1}, {Int: denseRank}, {Float: float64(before) / float64(max(1, len(rows)-1))},
		{Float: float64(upTo) / float64(len(rows))}, {Int: int64(1 + i/((len(rows)+1)/2))},
		pick(earlier, len(earlier)-2, rows[i][orderKey]), pick(later, 0, null),
		pick(framed, 0, null), pick(framed, len(framed)-1, null), pick(framed, 1, null), sum, {Int: count}, list,
	}
}

func TestCallsAgreeWithTheirDefinitions(t *testing.T) {
	spilled := false
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		order := &pb.SortKey{Column: orderKey, Descending: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0}
		frame, ignoreNulls, filter := &pb.WindowFrame{Start: randomBound(r), End: randomBound(r)}, r.IntN(2) == 0, uint32(wanted)
		spec := &pb.Window{PartitionBy: []uint32{partitionKey}, OrderBy: []*pb.SortKey{order}}
		add := func(function string, columns ...uint32) *pb.WindowCall {
			spec.Calls = append(spec.Calls, &pb.WindowCall{Function: function, Columns: columns, Frame: frame, IgnoreNulls: ignoreNulls})
			return spec.Calls[len(spec.Calls)-1]
		}
		for _, function := range []string{"ROW_NUMBER", "RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST"} {
			add(function)
		}
		add("NTILE", two)
		add("LAG", value, two, orderKey)
		add("LEAD", value)
		add("FIRST_VALUE", value)
		add("LAST_VALUE", value)
		add("NTH_VALUE", value, two)
		add("SUM", value)
		add("COUNT").Filter = &filter
		add("LISTAGG", valueAsText)

		rows := sortedInput(r, order, r.IntN(200), 1+r.IntN(2)*r.IntN(20))
		var want []operatortest.Row
		for rest := rows; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(row operatortest.Row) bool { return row[partitionKey] != rest[0][partitionKey] })
			if n < 0 {
				n = len(rest)
			}
			for i := range n {
				want = append(want, slices.Concat(rest[i], expected(order, frame, ignoreNulls, rest[:n], i)))
			}
			rest = rest[n:]
		}

		out, err := Schema(spec, columns, user.Set{})
		if err != nil {
			t.Fatal(err)
		}
		size := 1 + r.IntN(50)
		step, got := operatortest.NewStep(t, columns, out, size, []int64{1 << 30, 40 << 10}[r.IntN(2)])
		op, err := New(step, spec)
		if err == nil {
			err = operatortest.Drive(t.Context(), op, operatortest.Batches(columns, rows, size, r.IntN(2) == 0))
		}
		if err != nil || !slices.EqualFunc(want, got.Rows, slices.Equal) {
			t.Fatalf("seed %d, %v: %v\n%s", seed, frame, err, cmp.Diff(operatortest.Sorted(want), operatortest.Sorted(got.Rows)))
		}
		spilled = spilled || step.Stats.GetSpilledBytes() > 0
	}
	if !spilled {
		t.Error("no partition spilled")
	}
}
