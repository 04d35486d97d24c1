package format

import "bytes"

// MeansMissing reports whether text is blank, or what some program writes for a missing value. It is NULL in a column
// that is not text.
func MeansMissing(text []byte) bool {
	switch string(bytes.TrimSpace(text)) {
	case "", "NA", "na", "N/A", "n/a", "N/a", "#N/A", "#NA", "<NA>", "NULL", "Null", "null", `\N`, "None", "NaT":
		return true
	default:
		return false
	}
}
