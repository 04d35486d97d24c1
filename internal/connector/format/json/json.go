// Package json reads JSON objects into vectors, one object a row, and infers their columns. The objects may stand
// one to a line, spread over lines, or in an array. A file of other values is a table of one column.
//
// A batch is read in two steps. The first checks the syntax of each record and notes where its fields are. The second
// decodes one column, and is taken only for the columns and rows that a query needs.
package json

import (
	stdjson "encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
)

const (
	optionIgnoreErrors  = "json.ignore-parse-errors"
	optionFailOnMissing = "json.fail-on-missing-field"
	optionTimestamps    = "json.timestamp-format.standard"
	optionEncoding      = "json.encoding"
	optionSample        = "json.sample-records"
	optionInferred      = "json.inferred"
	optionUntyped       = "json.untyped-fields"
	optionNullKeyMode   = "json.map-null-key.mode"
	optionNullKey       = "json.map-null-key.literal"
)

// Options lists the options that a table may have. Those from json.timestamp-format.standard on are Flink's,
// and reading takes every form that they choose between.
var Options = []string{
	optionIgnoreErrors, optionFailOnMissing, optionEncoding, optionSample, optionInferred, optionUntyped,
	optionTimestamps, optionNullKeyMode, optionNullKey,
	"json.encode.decimal-as-plain-number", "json.encode.ignore-null-fields", "json.decode.json-parser.enabled",
}

// Format is the JSON format with a table's options.
type Format struct {
	ignoreErrors, failOnMissing bool
	encoding                    text.Encoding
	// sampleRecords is 0 where the sample is measured in bytes.
	sampleRecords int64
	// inferred marks columns that came from a sample, which the rest of the data must not silently contradict.
	inferred bool
	// untyped has the paths of the fields that are STRING only because the sample showed no better type.
	untyped []string
}

// New checks a table's options and applies them.
func New(options map[string]string) (format.Format, error) {
	if err := format.CheckOptions("json", options, Options); err != nil {
		return nil, err
	}
	f := &Format{}
	for _, name := range Options {
		if value, given := options[name]; given {
			if err := f.set(name, value); err != nil {
				return nil, fmt.Errorf("option '%s': %w", name, err)
			}
		}
	}
	if f.ignoreErrors && f.failOnMissing {
		return nil, fmt.Errorf("options '%s' and '%s' contradict each other", optionIgnoreErrors, optionFailOnMissing)
	}
	if len(f.untyped) > 0 && !f.inferred {
		return nil, fmt.Errorf("option '%s' needs '%s' = 'true'", optionUntyped, optionInferred)
	}
	return f, nil
}

func (f *Format) set(name, value string) (err error) {
	switch name {
	case optionIgnoreErrors:
		f.ignoreErrors, err = format.ParseSwitch(value)
	case optionFailOnMissing:
		f.failOnMissing, err = format.ParseSwitch(value)
	case optionInferred:
		f.inferred, err = format.ParseSwitch(value)
	case optionUntyped:
		if stdjson.Unmarshal([]byte(value), &f.untyped) != nil {
			err = fmt.Errorf("%q is not a JSON array of strings", value)
		}
	case optionEncoding:
		f.encoding, err = text.ParseEncoding(value)
	case optionSample:
		f.sampleRecords, err = parseSampleRecords(value)
	case optionTimestamps:
		err = format.CheckChoice(value, "SQL", "ISO-8601")
	case optionNullKeyMode:
		err = format.CheckChoice(value, "FAIL", "DROP", "LITERAL")
	case optionNullKey:
	default:
		_, err = format.ParseSwitch(value)
	}
	return err
}

func parseSampleRecords(value string) (int64, error) {
	if strings.EqualFold(value, "all") {
		return math.MaxInt64, nil
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a positive number or 'all'", value)
	}
	return n, nil
}

// widenAdvice is the remedy for data that contradicts the inferred columns.
const widenAdvice = "use CREATE TABLE to declare the columns, or to infer them with '" + optionSample + "' = 'all'"
