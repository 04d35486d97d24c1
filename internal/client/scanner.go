package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The scanner's buffer starts small, for the sake of small results, and grows while reads fill it.
const (
	firstReadBytes  = 2 << 10
	steadyReadBytes = 256 << 10
)

// scanner cuts a stream of JSON into values without decoding them, which json.Decoder does several times slower.
// After the first error every method does nothing.
type scanner struct {
	source io.Reader
	buffer []byte
	at     int
	err    error
}

// fill reads more, keeping what has not been consumed.
func (s *scanner) fill() bool {
	room := firstReadBytes
	if len(s.buffer) == cap(s.buffer) {
		room = max(room, min(2*cap(s.buffer), steadyReadBytes), len(s.buffer)-s.at)
	}
	s.buffer = slices.Grow(s.buffer[:copy(s.buffer, s.buffer[s.at:])], room)
	s.at = 0
	n, err := io.ReadAtLeast(s.source, s.buffer[len(s.buffer):cap(s.buffer)], 1)
	s.buffer = s.buffer[:len(s.buffer)+n]
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	s.err = err
	return err == nil
}

// peek returns the next byte that is not white space, or 0 after an error.
func (s *scanner) peek() byte {
	for s.err == nil && (s.at < len(s.buffer) || s.fill()) {
		if c := s.buffer[s.at]; c > ' ' {
			return c
		}
		s.at++
	}
	return 0
}

func (s *scanner) expect(want byte) {
	if c := s.peek(); c == want {
		s.at++
	} else if s.err == nil {
		s.err = fmt.Errorf("found %q where JSON has %q", c, want)
	}
}

// more reports whether the array or object has another element, and otherwise consumes its closing bracket.
func (s *scanner) more(closing byte) bool {
	c := s.peek()
	if c == closing || c == ',' {
		s.at++
	}
	return s.err == nil && c != closing
}

// value returns the text of the next value, which is valid until the next call.
func (s *scanner) value() []byte {
	var end valueEnd
	for s.peek(); s.err == nil; s.fill() {
		if end.find(s.buffer[s.at:]) {
			if end.at == 0 {
				s.err = fmt.Errorf("found %q where JSON has a value", s.buffer[s.at])
			}
			s.at += end.at
			return s.buffer[s.at-end.at : s.at]
		}
	}
	return nil
}

func (s *scanner) decode(target any) {
	if text := s.value(); s.err == nil {
		s.err = json.Unmarshal(text, target)
	}
}

// valueEnd searches for the delimiter that follows a value, and can go on when more text has arrived.
type valueEnd struct {
	at, depth int
	quoted    bool
}

func (e *valueEnd) find(text []byte) bool {
	at, depth, quoted := e.at, e.depth, e.quoted
	for ; at < len(text); at++ {
		c := text[at]
		if quoted {
			if c == '\\' {
				at++
			}
			quoted = c != '"'
			continue
		}
		switch c {
		case '"':
			quoted = true
		case '[', '{':
			depth++
		case ']', '}', ',', ':':
			if depth == 0 {
				e.at = at
				return true
			}
			if c == ']' || c == '}' {
				depth--
			}
		}
	}
	e.at, e.depth, e.quoted = at, depth, quoted
	return false
}

// splitArray appends the elements of a JSON array to cells.
func splitArray(cells [][]byte, array []byte) [][]byte {
	for len(array) > 1 {
		array = array[1:]
		var end valueEnd
		if !end.find(array) {
			break
		}
		if cell := bytes.TrimSpace(array[:end.at]); len(cell) > 0 {
			cells = append(cells, cell)
		}
		array = array[end.at:]
	}
	return cells
}
