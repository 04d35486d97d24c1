package write

import (
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func intMap(keys ...types.Value) *vector.Vector {
	integer := types.Of(types.Int)
	v := vector.New(types.Nested(types.Map, types.Field{Name: "key", Type: integer}, types.Field{Name: "value", Type: integer}))
	v.Reset(1)
	v.Spans[0] = vector.Span{Len: uint32(len(keys))}
	v.Children = []*vector.Vector{vector.FromValues(integer, keys...), vector.FromValues(integer, keys...)}
	return v
}

func TestJSONOptions(t *testing.T) {
	at := func(kind types.Kind) *vector.Vector {
		nanos := types.Type{Kind: kind, Precision: 9}
		return vector.FromValues(nanos, lexical.Moment{Micros: 1_500_000, Nanos: 1}.Value(nanos))
	}
	type options = map[string]string
	null, one, two := vector.FromValues(types.Of(types.Int), types.Value{Null: true}), types.Value{Int: 1}, types.Value{Int: 2}
	for _, c := range []struct {
		with options
		v    *vector.Vector
		want string
	}{
		{nil, at(types.TimestampLTZ), `{"v":"1970-01-01 00:00:01.500000001+00"}`},
		{options{optionTimestamps: "SQL"}, at(types.TimestampLTZ), `{"v":"1970-01-01 00:00:01.500000001Z"}`},
		{options{optionTimestamps: "iso-8601"}, at(types.TimestampLTZ), `{"v":"1970-01-01T00:00:01.500000001Z"}`},
		{options{optionTimestamps: "ISO-8601"}, at(types.Timestamp), `{"v":"1970-01-01T00:00:01.500000001"}`},
		{nil, vector.FromValues(types.Of(types.Timestamp), types.Value{Int: lexical.MaxTimestamp + 1}), "outside the years"},
		{nil, null, `{"v":null}`},
		{options{optionOmitNulls: "true", optionNullKeyMode: "DROP"}, null, `{}`},
		{options{optionOmitNulls: "true", optionFailOnMissing: "true"}, null, "remove one of them"},
		{nil, intMap(two, one), `{"v":{"2":2,"1":1}}`},
		{nil, intMap(), `{"v":{}}`},
		{nil, intMap(one, two, one), `the key "1" twice`},
		{options{optionNullKeyMode: "DROP"}, intMap(one), "must be 'FAIL'"},
	} {
		content, err := encodeColumn("json", c.with, c.v)
		if err == nil && string(content) != c.want+"\n" || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %s, %v; want %s", c.with, content, err, c.want)
		}
	}
}
