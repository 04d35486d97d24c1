package binder

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Param is the value of a ?.
type Param struct {
	// Type is spelled as in SQL. Without one, Text is a number and has the type that it would have as a literal.
	Type string
	// Text is spelled as in a result, so BYTES are base64.
	Text string
	Null bool
	// Interval, if it is the kind of an interval, stands in for Type, which cannot spell one.
	Interval types.Kind `json:",omitempty"`
}

// UnmarshalJSON reads null, a boolean, a number, a string, or {"type": ..., "value": ...} with one of those.
func (p *Param) UnmarshalJSON(text []byte) error {
	const expected = `a parameter must be null, a boolean, a number, a string or {"type": "...", "value": ...}`
	switch *p = (Param{}); text[0] {
	case 'n':
		p.Null = true
	case 't', 'f':
		p.Type, p.Text = "BOOLEAN", string(text)
	case '"':
		p.Type = "STRING"
		return json.Unmarshal(text, &p.Text)
	case '[':
		return errors.New(expected)
	case '{':
		var pair map[string]json.RawMessage
		if json.Unmarshal(text, &pair) != nil || len(pair) != 2 || pair["value"] == nil || pair["value"][0] == '{' {
			return errors.New(expected)
		}
		if err := p.UnmarshalJSON(pair["value"]); err != nil {
			return err
		}
		if p.Type = ""; json.Unmarshal(pair["type"], &p.Type) != nil || p.Type == "" {
			return errors.New(expected)
		}
	default:
		p.Text = string(text)
	}
	return nil
}

func (b *binder) param(at *syntax.Param) (*plan.Expr, error) {
	if at.Index >= len(b.env.Params) {
		return nil, errorAt(at, "parameter %d has no value", at.Index+1)
	}
	e, err := b.paramValue(b.env.Params[at.Index])
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errorAt(at, "parameter %d: %s", at.Index+1, placed.Message)
	} else if err != nil {
		return nil, errorAt(at, "parameter %d: %v", at.Index+1, err)
	}
	if t, ok := b.assigned[at.Index]; ok {
		e = b.written.asFineAs(e, t)
		b.env.placeholders.assigned(at.Index, t)
	}
	b.env.placeholders.bound(at, e)
	return e, nil
}

func (b *binder) paramValue(p Param) (*plan.Expr, error) {
	if p.Type == "" && p.Interval == types.Null {
		return b.literal(&syntax.Literal{Kind: p.literalKind(), Text: p.Text})
	}
	t, err := p.declaredType()
	if err != nil {
		return nil, err
	}
	var value types.Value
	switch {
	case p.Null:
		return plan.Null(t), nil
	case t.Kind == types.Bytes:
		raw, err := base64.StdEncoding.DecodeString(p.Text)
		if err != nil {
			return nil, fmt.Errorf("%.100q is not base64", p.Text)
		}
		value.Text = string(raw)
	case t.Kind.HasClock():
		return b.timeParam(p, t)
	default:
		value, err = lexical.Parse(p.Text, t)
	}
	return plan.Literal(value, t), err
}

// timeParam binds a time or timestamp. Clocks give nanoseconds that nobody asked for, so unless the type states a
// precision, the value has those only where it meets a type that holds them.
func (b *binder) timeParam(p Param, t types.Type) (*plan.Expr, error) {
	e, err := b.timeLiteral(p.Text, t)
	if err == nil && !strings.Contains(p.Type, "(") && lexical.FractionDigits(p.Text) > types.MicroPrecision {
		var form writtenForm
		form.nanos, err = b.timeLiteral(p.Text, types.Type{Kind: t.Kind, Precision: types.NanoPrecision})
		b.written.note(e, form)
	}
	return e, err
}

func (p Param) literalKind() syntax.LiteralKind {
	switch {
	case p.Null:
		return syntax.NullLiteral
	case strings.ContainsAny(p.Text, "eE"):
		return syntax.FloatLiteral
	case strings.Contains(p.Text, "."):
		return syntax.DecimalLiteral
	default:
		return syntax.IntegerLiteral
	}
}

// declaredType loses nothing where the type is left open: text has no length, and a bare DECIMAL fits the value.
func (p Param) declaredType() (types.Type, error) {
	if p.Interval != types.Null {
		return types.Of(p.Interval), nil
	}
	name, err := syntax.ParseType(p.Type)
	if err != nil {
		return types.Type{}, err
	}
	t, err := bindType(name)
	switch {
	case err != nil:
		return t, err
	case t.Kind.IsNested():
		return t, Unsupported(name, "a parameter of type "+t.Kind.String())
	case t.Kind.IsText():
		return types.Of(t.Kind), nil
	case isOpenDecimal(name) && !p.Null:
		if t = decimalType(strings.TrimSpace(p.Text)); t.Kind != types.Decimal || strings.ContainsAny(p.Text, "eE") {
			return t, fmt.Errorf("%.100q is not a DECIMAL of up to 38 plain digits", p.Text)
		}
	}
	return t, nil
}
