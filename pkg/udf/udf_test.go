package udf

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/udf/abi"
)

func TestStatesSurviveSerialising(t *testing.T) {
	type node struct {
		name     string
		children []node
	}
	type state struct {
		time.Time
		count   int
		pair    [2]string
		numbers []float64
		seen    map[string][]int32
		none    map[int]bool
		tree    node
	}
	want := state{
		Time: time.Unix(5, 6).UTC(), count: -3, pair: [2]string{"a", ""}, numbers: []float64{}, none: nil,
		seen: map[string][]int32{"x": {1, 2}, "y": nil}, tree: node{"root", []node{{name: "leaf"}}},
	}
	c := new(function).codecOf(reflect.TypeOf(want), map[reflect.Type]*codec{})
	data, err := c.encode(nil, pointerTo(&want))
	if err != nil {
		t.Fatal(err)
	}
	var got state
	if rest, err := c.decode(data, pointerTo(&got)); err != nil || len(rest) > 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with %d bytes left (%v)", got, len(rest), err)
	}
}

func same[T any](x T) (T, error) { return x, nil }

func TestRegistrationRefuses(t *testing.T) {
	t.Cleanup(func() { functions = nil })
	for want, register := range map[string]func(){
		"uint64 has no SQL type": func() { Scalar("f", same[uint64]) },
		"*int32 has no SQL type": func() { Scalar("f", same[*int32]) },
		"needs the option":       func() { Scalar("f", same[Decimal]) },
		"cannot return":          func() { Scalar("f", same[struct{ A, B int }]) },
		"registered twice":       func() { Scalar("g", same[int]); Scalar("G", same[int]) },
		"cannot be serialised":   func() { Aggregate[struct{ p *int }, int, int]("f", nil, nil, nil) },
	} {
		func() {
			defer func() {
				if got := panicText(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			register()
		}()
	}
}

func TestFunctionMayReuseItsBuffer(t *testing.T) {
	t.Cleanup(func() { functions = nil })
	buffer := make([]byte, 1)
	Scalar3("f", func(a, b, c int8) ([]byte, error) {
		buffer[0] = byte(a + b - c)
		return buffer, nil
	})
	body := abi.AppendHeader(nil, 2, 3)
	for _, slots := range [][]uint64{{'a', 'x'}, {3, 5}, {2, 4}} {
		body = abi.AppendColumn(body, &abi.Column{Slots: slots})
	}
	got, _ := readSingle(dispatch(0, request{op: abi.OpScalar, body: body})[abi.HeaderSize:])
	if string(got.Text) != "by" {
		t.Errorf("got %q", got.Text)
	}
}
