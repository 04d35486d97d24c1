package function

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func jsonFunctions() []definition {
	const text = types.String
	check := compiles(1, compileJSONPath)
	return []definition{
		{
			name: "JSON_VALUE", traits: Traits{MayFail: true}, resolve: resolveJSONValue, check: check, kernel: jsonValueKernel,
			manual: Manual{
				"JSON_VALUE(string, path [RETURNING type] [NULL | ERROR | DEFAULT value ON EMPTY] [NULL | ERROR | DEFAULT value ON ERROR])",
				"Gives the scalar at a path, by default as a STRING; where there is none, a lax path is empty and a strict one an error, and both give NULL by default.",
				`JSON_VALUE('{"a": [1, 2]}', '$.a[1]')`, "2",
			},
		},
		{
			name: "JSON_QUERY", traits: fallible, resolve: takes(text, 2, text, text), check: check,
			kernel: func(c *Call) Kernel {
				search := newJSONSearch()
				return textKernel(c, func(dst []byte, r row) ([]byte, error) {
					value, _, err := search(r)
					if err != nil {
						return nil, err
					}
					compact := bytes.NewBuffer(dst)
					if value == nil || !isJSONContainer(value) || json.Compact(compact, value) != nil {
						return nil, errNull
					}
					return compact.Bytes(), nil
				})
			},
			manual: Manual{"JSON_QUERY(string, path)", "Gives the object or array at a path, or NULL.", `JSON_QUERY('[{"c": 1}, {"c": 2}]', '$[*].c')`, "[1,2]"},
		},
		{
			name: "JSON_EXISTS", traits: fallible, resolve: takes(types.Boolean, 2, text, text), check: check,
			kernel: func(c *Call) Kernel {
				paths, finder := compiled[*jsonPath]{compile: compileJSONPath}, jsonFinder{}
				return intKernel(c, func(r row) (int64, error) {
					path, err := paths.of(r.text(1))
					return bit(err == nil && finder.follow(r.text(0), path) && len(finder.values) > 0), err
				})
			},
			manual: Manual{"JSON_EXISTS(string, path)", "Tests whether a path finds a value, even a null.", `JSON_EXISTS('{"a": 1}', '$.b')`, "FALSE"},
		},
		{
			name: "JSON_VALID", traits: strict, resolve: takes(types.Boolean, 1, text),
			kernel: makesInt(func(r row) (int64, error) { return bit(json.Valid(r.text(0))), nil }),
			manual: Manual{"JSON_VALID(string)", "Tests whether a string is JSON.", "JSON_VALID('[1,')", "FALSE"},
		},
	}
}

// newJSONSearch returns a function that follows a row's path in its document.
// A fault of the document is for ON ERROR to handle. A bad path is an error whatever that says.
func newJSONSearch() func(r row) (value []byte, fault, err error) {
	paths, finder := compiled[*jsonPath]{compile: compileJSONPath}, jsonFinder{}
	return func(r row) (value []byte, fault, err error) {
		path, err := paths.of(r.text(1))
		if err != nil {
			return nil, nil, err
		}
		value, fault = finder.find(r.text(0), path)
		if value != nil && isJSONContainer(value) && !path.lax {
			fault = errNotScalar
		}
		return value, fault, nil
	}
}

var errNotScalar = errors.New("the path finds an object or array; use JSON_QUERY")

// After its document and path, JSON_VALUE may have an action and a default for each of these cases.
// A last, odd argument is a NULL of the type to return.
const (
	onEmpty          = 2
	onError          = 4
	withJSONHandlers = 6
)

func resolveJSONValue(args []Arg) ([]types.Type, types.Type, error) {
	count := len(args) &^ 1
	if count != 2 && count != withJSONHandlers {
		return mismatch()
	}
	params, result, err := takes(types.String, 2, types.String, types.String)(args[:2])
	if err != nil {
		return mismatch()
	}
	if len(args) > count {
		result = args[count].Type
	}
	if kind := result.Kind; kind == types.Null || kind == types.Bytes || !CanCast(types.Of(types.String), result) {
		return nil, types.Type{}, fmt.Errorf("JSON_VALUE cannot return %s", result)
	}
	for i := onEmpty; i < count; i += 2 {
		if args[i].Type.Kind != types.String || !CanCast(args[i+1].Type, result) {
			return mismatch()
		}
		params = append(params, args[i].Type, result)
	}
	if len(args) > count {
		params = append(params, result)
	}
	return params, result, nil
}

func jsonValueKernel(c *Call) Kernel {
	search := newJSONSearch()
	var fitted []byte
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		if args[0].IsNull(i) || args[1].IsNull(i) {
			out.SetNull(i)
			return nil
		}
		r := row{args, i}
		value, fault, err := search(r)
		switch {
		case err != nil:
			return err
		case fault != nil:
			return handleJSON(out, r, onError, fault)
		case value == nil || isJSONContainer(value):
			return handleJSON(out, r, onEmpty, errNoJSONValue)
		}
		text := jsonText(value)
		if c.Result.Kind == types.String && isLimited(c.Result) {
			fitted = fit(append(fitted[:0], text...), c.Result)
			text = fitted
		}
		if !lexical.ParseInto(out, i, text, c.Zone) {
			return handleJSON(out, r, onError, lexical.Mismatch(text, c.Result))
		}
		return nil
	})
}

// handleJSON does what ON EMPTY or ON ERROR says.
func handleJSON(out *vector.Vector, r row, handler int, fault error) error {
	switch {
	case len(r.args) < withJSONHandlers:
		out.SetNull(r.i)
	case string(r.text(handler)) == "ERROR":
		return fmt.Errorf("JSON_VALUE of %.100q at %.100q: %w", r.text(0), r.text(1), fault)
	default:
		copyRow(out, r.args[handler+1], r.i)
	}
	return nil
}
