package cli

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/sql/syntax"
)

// dealParams gives each statement as many of the values of --param as it has ?, before any statement runs.
func dealParams(text script, statements []syntax.Piece, params []string) ([][]json.RawMessage, error) {
	dealt := make([][]json.RawMessage, len(statements))
	if len(params) == 0 {
		return dealt, nil
	}
	values := make([]json.RawMessage, len(params))
	for i, param := range params {
		if !utf8.ValidString(param) {
			return nil, usagef("--param %q is not valid UTF-8", param)
		}
		if values[i] = json.RawMessage(param); !json.Valid(values[i]) {
			values[i], _ = json.Marshal(param) // a string always encodes
		}
	}
	wanted := 0
	for i, statement := range statements {
		parsed, err := syntax.Parse(statement.Text)
		if err != nil {
			return nil, text.place(err, statement)
		}
		first := wanted
		if wanted += syntax.CountParams(parsed); wanted <= len(values) {
			dealt[i] = values[first:wanted]
		}
	}
	if wanted != len(values) {
		return nil, usagef("wrong number of parameters: the SQL has %d and --param gives %d", wanted, len(values))
	}
	return dealt, nil
}
