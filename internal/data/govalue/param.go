package govalue

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// Param is the value of a ?. It has the fields of the binder's Param, which a client must not link.
type Param struct {
	Type string
	Text string
	Null bool
}

// JSON spells the parameter as the REST API takes it.
func (p Param) JSON() json.RawMessage {
	var value any
	switch {
	case p.Null:
	case p.Type == "":
		value = json.Number(p.Text)
	default:
		value = p.Text
	}
	if p.Type != "" {
		value = map[string]any{"type": p.Type, "value": value}
	}
	text, _ := json.Marshal(value)
	return text
}

// ParamOf returns the parameter that stands for a Go value.
func ParamOf(value any) (Param, error) {
	switch v := value.(type) {
	case nil:
		return Param{Null: true}, nil
	case bool:
		return Param{Type: "BOOLEAN", Text: fmt.Sprint(v)}, nil
	case int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64:
		return Param{Text: fmt.Sprint(v)}, nil
	case float32:
		return floatParam(float64(v), types.Float), nil
	case float64:
		return floatParam(v, types.Double), nil
	case Decimal:
		return Param{Type: "DECIMAL", Text: string(v)}, nil
	case string:
		if !utf8.ValidString(v) {
			return Param{}, errors.New("the string is not valid UTF-8; pass a []byte")
		}
		return Param{Type: "STRING", Text: v}, nil
	case []byte:
		return Param{Type: "BYTES", Text: base64.StdEncoding.EncodeToString(v), Null: v == nil}, nil
	case time.Time:
		return Param{Type: "TIMESTAMP_LTZ", Text: v.UTC().Format("2006-01-02 15:04:05.999999999Z07:00")}, nil
	default:
		return Param{}, fmt.Errorf("a %T has no SQL type", value)
	}
}

func floatParam(value float64, kind types.Kind) Param {
	return Param{Type: kind.String(), Text: lexical.Format(types.Value{Float: value}, types.Of(kind))}
}
