package fs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds what the braces of a pattern may expand to.
const maxAlternatives = 10_000

const escapeHint = `a backslash escapes a bracket or brace that is part of a name, as in \[`

// Pattern selects the files below a directory, one name at a time, so every store selects the same ones.
// A name that listings skip matches only a segment that spells out what hides it.
type Pattern struct {
	// rests are the ways in which the names further down may still match.
	rests [][]segment
	// all is set at and below a match: a pattern that matches a directory takes all below it.
	all bool
}

// segment is the alternatives for one name. It is nil for **.
type segment []string

// Everything is the pattern of a directory that is named as it is.
var Everything = Pattern{all: true}

// IsGlob reports whether a location has a character that is special in a pattern.
func IsGlob(location string) bool { return strings.ContainsAny(location, "*?[{") }

// SplitPattern divides a glob into the directory that it starts from and the rest.
// Brackets and braces stand for themselves in the name of a directory that exists.
func SplitPattern(glob string, exists func(directory string) bool) (base, rest string) {
	wildcard := strings.IndexAny(glob+"*", "*?")
	for base = ParentOf(glob[:wildcard]); IsGlob(base); base = ParentOf(base) {
		if exists(base) {
			return base, glob[len(base)+1:]
		}
	}
	return doublestar.SplitPattern(glob)
}

// ParsePattern reads the part of a glob that follows its base.
func ParsePattern(text string) (p Pattern, err error) {
	if !doublestar.ValidatePattern(text) {
		return p, fmt.Errorf("%w; %s", doublestar.ErrBadPattern, escapeHint)
	}
	paths, err := expandBraces(text, true)
	for _, path := range paths {
		var segments []segment
		for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' }) {
			var s segment
			if name != "**" {
				if s, err = expandBraces(name, false); err != nil {
					return p, err
				}
			}
			segments = append(segments, s)
		}
		p.add(segments)
	}
	return p, err
}

// ErrNoMatch is the cause in a NoMatchError.
var ErrNoMatch = errors.New("no file matches the pattern")

// NoMatchError says that a glob selects no file.
func NoMatchError(glob string) error {
	if strings.ContainsAny(glob, "[{") {
		return fmt.Errorf("%s: %w; %s", glob, ErrNoMatch, escapeHint)
	}
	return fmt.Errorf("%s: %w", glob, ErrNoMatch)
}

// expandBraces writes out the alternatives of a valid pattern: all of them, or those of the braces that hold a slash or **.
func expandBraces(text string, onlyAcrossNames bool) (expanded []string, err error) {
	for todo := []string{text}; len(todo) > 0; {
		text, todo = todo[len(todo)-1], todo[:len(todo)-1]
		cuts := findBraces(text, onlyAcrossNames)
		if cuts == nil {
			expanded = append(expanded, text)
		}
		for i := 1; i < len(cuts); i++ {
			todo = append(todo, text[:cuts[0]]+text[cuts[i-1]+1:cuts[i]]+text[cuts[len(cuts)-1]+1:])
		}
		if len(expanded)+len(todo) > maxAlternatives {
			return nil, errors.New("the pattern has too many alternatives")
		}
	}
	return expanded, nil
}

// findBraces returns the positions of the first outermost pair of braces, and of its commas.
func findBraces(text string, acrossNames bool) (cuts []int) {
	depth, inClass := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			if depth++; depth == 1 {
				cuts = []int{i}
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 && (!acrossNames || strings.Contains(text[cuts[0]:i], "/") || strings.Contains(text[cuts[0]:i], "**")) {
				return append(cuts, i)
			}
		}
	}
	return nil
}

func (p *Pattern) add(rest []segment) {
	switch {
	case len(rest) == 0:
		p.all = true
	case rest[0] != nil:
		p.rests = append(p.rests, rest)
	case !slices.ContainsFunc(p.rests, func(r []segment) bool { return &r[0] == &rest[0] }):
		p.rests = append(p.rests, rest)
		p.add(rest[1:])
	}
}

// Step returns the pattern that applies at and below a name in p's directory.
func (p Pattern) Step(name string, directory bool) (next Pattern) {
	hidden, backup := isHidden(name, directory), isBackup(name, directory)
	next.all = p.all && !hidden && !backup
	if name == workDirectory {
		return next
	}
	for _, rest := range p.rests {
		if rest[0] == nil && !hidden && !backup {
			next.add(rest)
		} else if slices.ContainsFunc(rest[0], func(s string) bool {
			return (!hidden || strings.HasPrefix(strings.TrimLeft(s, `[\`), name[:1])) &&
				(!backup || strings.HasSuffix(s, name[len(name)-1:])) && doublestar.MatchUnvalidated(s, name)
		}) {
			next.add(rest[1:])
		}
	}
	return next
}

// mayLeadOn reports whether a directory at p can hold a file that is selected.
func (p Pattern) mayLeadOn() bool { return p.all || len(p.rests) > 0 }

// isEndless reports whether p can select files at any depth.
func (p Pattern) isEndless() bool {
	return p.all || slices.ContainsFunc(p.rests, func(rest []segment) bool { return rest[0] == nil })
}

// Selects reports whether the file with a path below p's directory is selected.
func (p Pattern) Selects(path string) bool {
	for more := true; more && p.mayLeadOn(); {
		var name string
		name, path, more = strings.Cut(path, "/")
		p = p.Step(name, more)
	}
	return p.all
}

// Covers reports whether a listing of an absolute location would have the file at a path. It goes by their text alone.
func Covers(location, path string) bool {
	if Within(path, location) {
		return path == location || Everything.Selects(pathBelow(location, path))
	}
	base, rest := SplitPattern(location, func(directory string) bool { return Within(path, directory) })
	pattern, err := ParsePattern(rest)
	return err == nil && Within(path, base) && pattern.Selects(pathBelow(base, path))
}

// MarkIn returns a path below p's directory up to the mark of a table in it, if p leads to the directory with that mark.
func (p Pattern) MarkIn(path string) string {
	for rest := path; rest != "" && p.mayLeadOn(); {
		name, below, _ := strings.Cut(rest, "/")
		if isMark(name) {
			return path[:len(path)-len(rest)+len(name)]
		}
		p, rest = p.Step(name, true), below
	}
	return ""
}

// isHidden reports whether a name is that of a program's own file or directory, as _SUCCESS is and _day=1 is not.
func isHidden(name string, directory bool) bool {
	return name != "" && (name[0] == '.' || name[0] == '_' && (!directory || !isPartition(name)))
}

// isBackup reports whether a name is one that editors give to the earlier version of a file.
func isBackup(name string, directory bool) bool {
	const suffix = ".bak"
	return (strings.HasSuffix(name, "~") || strings.EqualFold(name[max(len(name)-len(suffix), 0):], suffix)) && (!directory || !isPartition(name))
}

// isPartition reports whether a directory's name has the form column=value, in which the value may end in anything.
func isPartition(name string) bool { return strings.IndexByte(name, '=') > 0 }
