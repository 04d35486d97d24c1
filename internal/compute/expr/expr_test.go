package expr

import (
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

var (
	boolType, intType, bigintType = types.Of(types.Boolean), types.Of(types.Int), types.Of(types.BigInt)
	doubleType, stringType        = types.Of(types.Double), types.Of(types.String)
	dateType, moneyType           = types.Of(types.Date), types.DecimalOf(15, 2)
)

func literal(text string, t types.Type) *pb.Expr {
	value, err := lexical.Parse(text, t)
	if err != nil {
		panic(err)
	}
	return jobgraph.Literal(value, t)
}

func integer(n int64) *pb.Expr               { return jobgraph.Literal(types.Value{Int: n}, intType) }
func text(s string) *pb.Expr                 { return literal(s, stringType) }
func null() *pb.Expr                         { return jobgraph.Literal(types.Value{Null: true}, types.Type{}) }
func cast(e *pb.Expr, t types.Type) *pb.Expr { return jobgraph.Call("CAST", t, e) }

// call resolves a function and casts its arguments, as the binder does.
func call(name string, list ...*pb.Expr) *pb.Expr {
	args := make([]function.Arg, len(list))
	for i, e := range list {
		args[i].Type = jobgraph.Type(e.GetType())
		if value, ok := jobgraph.LiteralValue(e); ok {
			args[i].Const = &value
		}
	}
	sig, err := function.Resolve(name, args)
	if err != nil {
		panic(err)
	}
	for i, param := range sig.Params {
		if !args[i].Type.SameValues(param) {
			list[i] = cast(list[i], param)
		}
	}
	return jobgraph.Call(sig.Name, sig.Result, list...)
}

func TestDialect(t *testing.T) {
	d, day := literal("1.25", moneyType), literal("2024-01-31", dateType)
	double := func(s string) *pb.Expr { return literal(s, doubleType) }
	micros := func(s string) *pb.Expr { return literal(s, types.Of(types.IntervalMicros)) }
	try := func(s string) *pb.Expr { return jobgraph.Call("TRY_CAST", intType, text(s)) }
	month, stamp := literal("0-1", types.Of(types.IntervalMonths)), literal("2024-01-01 00:00:01.5", types.Of(types.Timestamp))
	discounted, sum := call("*", d, call("-", integer(1), d)), literal("3.75", types.DecimalOf(38, 2))
	huge := literal(strings.Repeat("9", 38), types.DecimalOf(38, 0))
	instant := literal("2024-06-30 23:00:00Z", types.Of(types.TimestampLTZ))
	cfg, err := config.Default().WithJob(map[string]string{"table.local-time-zone": "Europe/Berlin"})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct {
		e    *pb.Expr
		want string
	}{
		{call("/", integer(-7), integer(2)), "-3 INT"},
		{call("MOD", integer(-7), integer(2)), "-1 INT"},
		{call("+", d, d), "2.50 DECIMAL(16,2)"},
		{call("*", d, d), "1.5625 DECIMAL(31,4)"},
		{call("/", d, integer(3)), "0.4166666666667 DECIMAL(26,13)"},
		{call("/", d, d), "1.000000000000000000 DECIMAL(33,18)"},
		{discounted, "-0.3125 DECIMAL(32,4)"},
		{call("*", discounted, call("+", integer(1), d)), "-0.703125 DECIMAL(38,6)"},
		{call("*", d, double("1")), "1.25 DOUBLE"},
		{call("/", sum, literal("7.0", types.DecimalOf(2, 1))), "0.5357142857143 DECIMAL(38,13)"},
		{call("+", literal("16777216", types.Of(types.Float)), integer(1)), "1.6777216E7 FLOAT"},
		{call("+", integer(2147483647), integer(1)), "INT overflow: 2147483647 + 1 is out of range"},
		{call("ABS", integer(-2147483648)), "INT overflow: -(-2147483648) is out of range"},
		{call("/", integer(-2147483648), integer(-1)), "INT overflow: -2147483648 / -1 is out of range"},
		{call("/", d, integer(0)), "division by zero"},
		{call("/", double("1"), integer(0)), "Infinity DOUBLE"},
		{call("+", null(), null()), "NULL INT"},
		{call(">", huge, literal("0.5", types.DecimalOf(38, 38))), "TRUE BOOLEAN"},
		{call("=", integer(1), text("1")), "TRUE BOOLEAN"},
		{call("=", integer(1), text("1.5")), "FALSE BOOLEAN"},
		{call("=", d, text("1.251")), "FALSE BOOLEAN"},
		{call("<", day, text("2024-01-31 00:00:01")), "TRUE BOOLEAN"},
		{call("=", text("a"), text("a ")), "FALSE BOOLEAN"},
		{cast(text("a"), intType), "cannot cast 'a' to INT"},
		{try(" 12 "), "12 INT"}, {try("1.9"), "1 INT"}, {try(""), "NULL INT"}, {try("1.5e3"), "NULL INT"}, {try("nan"), "NULL INT"},
		{cast(double("-2.7"), intType), "-2 INT"},
		{cast(double("1e20"), intType), "cannot cast 1.0E20 to INT: the value is out of range"},
		{cast(integer(300), types.Of(types.TinyInt)), "cannot cast 300 to TINYINT: the value is out of range"},
		{cast(integer(100), types.DecimalOf(3, 1)), "cannot cast 100 to DECIMAL(3,1): the value is out of range"},
		{cast(d, types.DecimalOf(5, 1)), "1.3 DECIMAL(5,1)"},
		{cast(double("1e-4"), stringType), "'1.0E-4' STRING"},
		{cast(literal("true", boolType), stringType), "'TRUE' STRING"},
		{cast(text("äbcdef"), types.Type{Kind: types.String, Precision: 3}), "'äbc' VARCHAR(3)"},
		{cast(text("ä"), types.Type{Kind: types.String, Precision: 3, Padded: true}), "'ä  ' CHAR(3)"},
		{cast(instant, dateType), "DATE '2024-07-01' DATE"},
		{cast(instant, stringType), "'2024-07-01 01:00:00.000000' STRING"},
		{call("ROUND", double("2.5")), "3.0 DOUBLE"},
		{call("ROUND", double("1.005"), integer(2)), "1.01 DOUBLE"},
		{call("ROUND", d, integer(1)), "1.3 DECIMAL(15,1)"},
		{call("ROUND", d, call("+", integer(0), integer(1))), "1.30 DECIMAL(16,2)"},
		{call("ROUND", integer(-150), integer(-2)), "-200 INT"},
		{call("||", text("x"), null()), "NULL STRING"},
		{call("SUBSTRING", text("hello"), integer(0), integer(2)), "'he' STRING"},
		{call("SUBSTRING", text("hellö"), integer(-2), integer(5)), "'lö' STRING"},
		{call("SUBSTRING", text("hello"), integer(2), integer(-1)), "NULL STRING"},
		{call("SUBSTRING", text("hello"), integer(9)), "'' STRING"},
		{call("SUBSTRING", text("hello"), integer(-9), integer(6)), "'he' STRING"},
		{call("CHAR_LENGTH", text("é😀")), "2 INT"},
		{call("UPPER", text("café 1z")), "'CAFÉ 1Z' STRING"},
		{call("ILIKE", text("É%"), text("éX%"), text("X")), "TRUE BOOLEAN"},
		{call("LIKE", text("a"), text("a!"), text("!")), `the LIKE pattern "a!" ends with its escape character`},
		{call("+", month, day), "DATE '2024-02-29' DATE"},
		{call("-", day, micros("90")), "DATE '2023-11-02' DATE"},
		{call("+", day, micros("0 01:00")), "a DATE cannot move by INTERVAL '+0 01:00:00' DAY TO SECOND; cast it to TIMESTAMP"},
		{call("+", day, integer(1)), "DATE '2024-02-01' DATE"},
		{call("+", day, integer(3e6)), "DATE overflow: DATE '2024-01-31' + 3000000 is out of range"},
		{call("-", day, text("2024-01-01")), "30 BIGINT"},
		{call("-", stamp, call("*", integer(13), month)), "TIMESTAMP '2022-12-01 00:00:01.5' TIMESTAMP(6)"},
		{call("-", literal("00:30", types.Of(types.Time)), call("*", micros("0 01:00"), d)), "TIME '23:15:00' TIME(6)"},
		{call("EXTRACT", text("DOW"), day), "4 BIGINT"},
		{call("EXTRACT", text("WEEK"), literal("2021-01-03", dateType)), "53 BIGINT"},
		{call("EXTRACT", text("SECOND"), stamp), "1 BIGINT"},
		{call("EXTRACT", text("MILLISECOND"), stamp), "500 BIGINT"},
		{call("EXTRACT", text("MONTH"), instant), "7 BIGINT"},
		{call("CURRENT_DATE"), "DATE '2024-07-01' DATE"},
		{call("NOW"), "TIMESTAMP_LTZ '2024-06-30 23:00:00.123' TIMESTAMP_LTZ(3)"},
		{cast(text("2024-06-30 23:00:00"), dateType), "DATE '2024-06-30' DATE"},
		{call("NULLIF", literal("1.25", types.DecimalOf(3, 2)), integer(0)), "1.25 DECIMAL(3,2)"},
	} {
		typ := jobgraph.Type(c.e.GetType())
		value, err := Fold(c.e, Env{Config: cfg, Start: time.Date(2024, 6, 30, 23, 0, 0, 123456789, time.UTC)})
		got := lexical.Format(value, typ) + " " + typ.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("case %d, %s: got %s, want %s", i, c.e.GetCall().GetFunction(), got, c.want)
		}
	}
}

func TestMalformedExpressionsAreRefused(t *testing.T) {
	deep := jobgraph.Column(0, intType)
	for range MaxDepth + 1 {
		deep = jobgraph.Call("-", intType, deep)
	}
	for want, e := range map[string]*pb.Expr{
		"has no type":                nil,
		"neither a column":           {Type: jobgraph.TypeProto(intType)},
		"unknown type number 260":    {Type: &pb.Type{Kind: 260}},
		"reads column 1":             jobgraph.Column(1, intType),
		"column 0 is INT, not DATE":  jobgraph.Column(0, dateType),
		"out of range for BOOLEAN":   jobgraph.Literal(types.Value{Int: 2}, boolType),
		"cannot apply CASE to ()":    jobgraph.Call("CASE", intType),
		"must be cast to DOUBLE":     jobgraph.Call("+", doubleType, integer(1), literal("1", doubleType)),
		"gives INT, not STRING":      jobgraph.Call("+", stringType, integer(1), integer(1)),
		"cannot cast INT to DATE":    cast(integer(1), dateType),
		"nests more than 2000":       deep,
		"a condition must be a BOOL": integer(1),
	} {
		if _, err := CompileFilter(e, []types.Type{intType}, Env{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func ints(values ...int64) *vector.Vector {
	v := vector.New(intType)
	v.Reset(len(values))
	copy(v.Ints, values)
	return v
}

func TestErrorsNameTheirPlace(t *testing.T) {
	division := call("/", integer(1), jobgraph.Column(0, intType))
	division.Line, division.Character = 1, 12
	e, err := Compile(call("+", division, integer(1)), []types.Type{intType}, Env{})
	if err == nil {
		_, err = e.Eval(&vector.Batch{Cols: []*vector.Vector{ints(0)}, Len: 1})
	}
	if want := "line 1, column 12: division by zero"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestListSharesEqualExpressions(t *testing.T) {
	double := func() *pb.Expr { return call("*", jobgraph.Column(0, intType), integer(2)) }
	list, err := CompileAll([]*pb.Expr{double(), call("*", jobgraph.Column(0, intType), integer(3)), double()}, []types.Type{intType}, Env{})
	if err != nil {
		t.Fatal(err)
	}
	out, err := list.Eval(&vector.Batch{Cols: []*vector.Vector{ints(1, 5)}, Len: 2, Sel: []int32{1}})
	if err != nil || out.Len != 1 || out.Cols[0] != out.Cols[2] || out.Cols[0].Ints[0] != 10 || out.Cols[1].Ints[0] != 15 {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestVolatileCallsAreEvaluatedOnceEach(t *testing.T) {
	coin := func() *pb.Expr { return cast(call("*", call("RAND"), integer(2)), intType) }
	list, err := CompileAll([]*pb.Expr{
		call("RAND"), call("RAND"), call("SWITCH", coin(), integer(0), integer(1), integer(1), integer(1), integer(0)), call("IN", coin(), integer(0), integer(1)),
	}, nil, Env{})
	if err != nil {
		t.Fatal(err)
	}
	out, err := list.Eval(&vector.Batch{Len: 200})
	if err != nil {
		t.Fatal(err)
	}
	if a, b := out.Cols[0].Floats, out.Cols[1].Floats; a[0] == a[1] || a[0] == b[0] {
		t.Errorf("random numbers repeat: %v and %v", a[:2], b[:2])
	}
	if slices.Contains(out.Cols[2].Ints, 0) || slices.Contains(out.Cols[3].Ints, 0) {
		t.Error("a coin was neither 0 nor 1")
	}
}

func TestLongInList(t *testing.T) {
	args := []*pb.Expr{jobgraph.Column(0, intType)}
	for i := range int64(100_000) {
		args = append(args, integer(2*i))
	}
	filter, err := CompileFilter(call("IN", args...), []types.Type{intType}, Env{})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := filter.Select(&vector.Batch{Cols: []*vector.Vector{ints(7, 199_998, 200_000)}, Len: 3})
	if err != nil || len(rows) != 1 || rows[0] != 1 {
		t.Errorf("got %v, %v", rows, err)
	}
}
