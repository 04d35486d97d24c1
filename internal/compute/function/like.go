package function

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func likeFunctions() []definition {
	resolve := takes(types.Boolean, 2, types.String, types.String, types.String)
	return []definition{
		{
			name: "LIKE", traits: fallible, resolve: resolve, kernel: likeKernel,
			manual: Manual{
				"string LIKE string [ESCAPE string]", "Matches a pattern in which % is any text and _ is one character; there is no escape unless one is named.",
				"'special requests' LIKE 'sp_c%req%'", "TRUE",
			},
		},
		{
			name: "ILIKE", traits: fallible, resolve: resolve, kernel: likeKernel,
			manual: Manual{"string ILIKE string [ESCAPE string]", "Is LIKE without regard to letter case.", "'Green' ILIKE 'gr%'", "TRUE"},
		},
	}
}

// pattern is the segments between the % signs of a LIKE pattern. The first must match at the start of a string and
// the last at its end. Each one between matches as early as it can, which is never wrong, so nothing backtracks.
type pattern []segment

// segment matches a fixed number of characters: its text, and then each step in turn.
type segment struct {
	text  []byte
	steps []step
}

// step is a _ and the text that follows it.
type step []byte

func compilePattern(source, escape []byte, fold bool) (pattern, error) {
	p := pattern{{}}
	for rest := source; len(rest) > 0; {
		char := rest[:skipChars(rest, 1)]
		rest = rest[len(char):]
		last := &p[len(p)-1]
		switch {
		case bytes.Equal(char, escape):
			if len(rest) == 0 {
				return nil, fmt.Errorf("the LIKE pattern %.100q ends with its escape character", source)
			}
			char = rest[:skipChars(rest, 1)]
			rest = rest[len(char):]
		case char[0] == '%':
			p = append(p, segment{})
			continue
		case char[0] == '_':
			last.steps = append(last.steps, nil)
			continue
		}
		if fold {
			char = appendLower(nil, char)
		}
		if n := len(last.steps); n > 0 {
			last.steps[n-1] = append(last.steps[n-1], char...)
		} else {
			last.text = append(last.text, char...)
		}
	}
	return p, nil
}

// cutPrefix returns what follows the segment, if s starts with it.
func (g *segment) cutPrefix(s []byte) ([]byte, bool) {
	s, ok := bytes.CutPrefix(s, g.text)
	for _, text := range g.steps {
		if !ok || len(s) == 0 {
			return nil, false
		}
		s, ok = bytes.CutPrefix(s[skipChars(s, 1):], text)
	}
	return s, ok
}

// cutSuffix returns what precedes the segment, if s ends with it.
func (g *segment) cutSuffix(s []byte) ([]byte, bool) {
	for i := len(g.steps) - 1; i >= 0; i-- {
		rest, ok := bytes.CutSuffix(s, g.steps[i])
		if !ok || len(rest) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeLastRune(rest)
		s = rest[:len(rest)-size]
	}
	return bytes.CutSuffix(s, g.text)
}

// find returns what follows the segment's first match in s.
func (g *segment) find(s []byte) ([]byte, bool) {
	for {
		at := bytes.Index(s, g.text)
		switch {
		case at < 0:
			return nil, false
		case len(g.steps) == 0:
			return s[at+len(g.text):], true
		}
		s = s[at:]
		if rest, ok := g.cutPrefix(s); ok || len(s) == 0 {
			return rest, ok
		}
		s = s[skipChars(s, 1):]
	}
}

func (g *segment) empty() bool { return len(g.text)+len(g.steps) == 0 }

// retried returns the most bytes that match may compare anew at each place in a string.
func (p pattern) retried() (most int) {
	for i := 1; i < len(p)-1; i++ {
		size := len(p[i].text)
		for _, text := range p[i].steps {
			size += 1 + len(text)
			most = max(most, size)
		}
	}
	return most
}

func (p pattern) match(s []byte) bool {
	ok, last := true, len(p)-1
	if !p[0].empty() {
		s, ok = p[0].cutPrefix(s)
	}
	if last == 0 {
		return ok && len(s) == 0
	}
	if ok && !p[last].empty() {
		s, ok = p[last].cutSuffix(s)
	}
	for i := 1; ok && i < last; i++ {
		s, ok = p[i].find(s)
	}
	return ok
}

// likeMatcher keeps the pattern that it compiled last, which is nearly always the one that the next row wants.
type likeMatcher struct {
	fold           bool
	pattern        pattern
	retried        int
	source, escape string
	folded         []byte
}

func (m *likeMatcher) prepare(args []*vector.Vector, i int) (err error) {
	source, escape := args[1].Bytes(i), []byte(nil)
	if len(args) == 3 {
		if escape = args[2].Bytes(i); countChars(escape) > 1 {
			return fmt.Errorf("the ESCAPE of LIKE must be one character, not %.100q", escape)
		}
	}
	if m.pattern == nil || string(source) != m.source || string(escape) != m.escape {
		m.source, m.escape = string(source), string(escape)
		m.pattern, err = compilePattern(source, escape, m.fold)
		m.retried = m.pattern.retried()
	}
	return err
}

func likeKernel(c *Call) Kernel {
	m := &likeMatcher{fold: c.Name == "ILIKE"}
	constant := c.Args[1].Const != nil && c.Args[len(c.Args)-1].Const != nil
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		if !constant || m.pattern == nil {
			if err := m.prepare(args, i); err != nil {
				return err
			}
		}
		s := args[0].Bytes(i)
		if m.retried > 0 {
			if err := checkMatchSteps(s, m.retried); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
		}
		if m.fold {
			m.folded = appendLower(m.folded[:0], s)
			s = m.folded
		}
		out.Ints[i] = bit(m.pattern.match(s))
		return nil
	})
}
