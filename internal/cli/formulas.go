package cli

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/resultformat"
)

// appendInertField appends a CSV field that a spreadsheet takes for text or a number, and never for a formula.
func appendInertField(line, field []byte) []byte {
	if readsAsFormula(field) {
		field = append([]byte{'\''}, field...)
	}
	// Some spreadsheets also split at these, and would find a formula in the middle of a bare field.
	if bytes.ContainsAny(field, ";\t") {
		return append(append(append(line, '"'), bytes.ReplaceAll(field, []byte(`"`), []byte(`""`))...), '"')
	}
	return resultformat.AppendCSVField(line, field)
}

func readsAsFormula(field []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeft(field, " "))
	if first == '-' && len(bytes.Trim(field, "0123456789.eE+-")) == 0 {
		_, err := strconv.ParseFloat(string(field), 64)
		return err != nil
	}
	return strings.ContainsRune("=+-@\t\r\n＝＋－＠", first)
}
