// Package jobid makes and checks the ids of jobs, which also name their writes and their checkpoint directories.
package jobid

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
)

// Length is the number of hexadecimal digits in an id.
const Length = 32

// New returns a random id.
func New() string {
	var id [Length / 2]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Valid reports whether text is an id as the cluster spells it, in lower case.
func Valid(text string) bool {
	return len(text) == Length && strings.Trim(text, "0123456789abcdef") == ""
}

// Parse takes an id in either case, and returns it as the cluster spells it.
func Parse(text string) (string, error) {
	if id := strings.ToLower(text); Valid(id) {
		return id, nil
	}
	return "", fmt.Errorf("expected %d hexadecimal digits", Length)
}
