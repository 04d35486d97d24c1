package bundle

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/base/config"
)

// maxFileName is the longest name that file systems take.
const maxFileName = 255

// Reference is what the name of a bundle stands for at one moment.
type Reference struct {
	Name string
	Hash Hash
	// Manifest is shared, and must not be changed.
	Manifest *Manifest
}

// Finder resolves the names of bundles for one statement.
type Finder interface {
	// Find looks for a bundle under the statement's configuration. The error is the user's, and names the bundle.
	// A plan stays right for as long as Find gives the same hashes.
	Find(name string, cfg *config.Config) (Reference, error)
}

// CheckName refuses a name that could not be that of a file in any one directory.
func CheckName(name string) error {
	var cause string
	switch {
	case name == "":
		cause = "it is empty"
	case strings.ContainsAny(name, `/\`):
		cause = "it has a path separator; use the file's name alone"
	case len(name) > maxFileName:
		cause = fmt.Sprintf("it is longer than %d bytes", maxFileName)
	case name[0] == '.':
		cause = "it starts with a dot"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		cause = "it is not printable text"
	default:
		return nil
	}
	return fmt.Errorf("bad bundle name %.100q: %s", name, cause)
}
