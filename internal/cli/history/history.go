// Package history keeps what was entered in the shell from one run to the next.
//
// The file has one JSON object for each entry, on a line of its own, so that several shells can append to it at once.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flottdb/flott/internal/fs"
)

const (
	version = 1
	// kept is how many entries are loaded. The file is cut back to them once it has twice as many.
	kept = 1000
	// longest is the size in bytes above which an entry is not saved.
	longest = 64 << 10
	private = 0o600
)

type entry struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
}

// Path returns the file's place in the user's state directory.
func Path() (string, error) {
	dir := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "flott", "history.jsonl"), nil
}

// Load returns the latest entries, oldest first. It skips lines that are damaged or of another version.
func Load(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(content))
	latest := lines[max(len(lines)-kept, 0):]
	var texts []string
	for _, line := range latest {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Version == version {
			texts = append(texts, e.Text)
		}
	}
	if len(lines) >= 2*kept {
		err = fs.ReplacePrivate(path, bytes.Join(latest, nil))
	}
	return texts, err
}

// Append saves an entry where only the user can read it, unless it is huge or may hold a secret.
func Append(path, text string) error {
	if len(text) > longest || mayHoldSecret(text) {
		return nil
	}
	line, err := json.Marshal(entry{version, text})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, private)
	if err != nil {
		return err
	}
	// A link to the null device is a customary way to keep no history, and its mode is not ours to change.
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm() != private {
		err = file.Chmod(private)
	}
	if err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	return errors.Join(err, file.Close())
}

var secretPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secret|passw(or)?d|passphrase|token|credential|(access|api|private|account)[-_. ]?key|[?&]sig=|signature=|://[^/\s']*:[^/\s']*@`)
})

// mayHoldSecret reports whether a text names a secret and also gives some value. Reading a column named token gives none.
func mayHoldSecret(text string) bool {
	return strings.ContainsAny(text, `'"=:`) && secretPattern().MatchString(text)
}
