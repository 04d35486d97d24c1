package json

import (
	"encoding/binary"
	"math/bits"
)

// maxDepth bounds how deeply arrays and objects may nest, the record included.
const maxDepth = 256

// scanner checks the syntax of JSON values. Its methods, like the functions of this file, take the position of
// something and return the position after it, or else the complement of the position of the first wrong byte.
type scanner struct {
	// padded is text followed by at least eight zero bytes. Zero is wrong everywhere, so no loop tests for the end.
	padded  []byte
	tooDeep bool
}

// value skips a value that lies within depth arrays and objects.
func (s *scanner) value(at, depth int) int {
	b := s.padded
	switch b[at] {
	case '"':
		return skipString(b, at)
	case '{', '[':
		return s.container(at, depth)
	case 't':
		return skipWord(b, at, "true")
	case 'f':
		return skipWord(b, at, "false")
	case 'n':
		return skipWord(b, at, "null")
	case 'N':
		return skipWord(b, at, "NaN")
	default:
		return skipNumber(b, at)
	}
}

func (s *scanner) container(at, depth int) int {
	if depth >= maxDepth {
		s.tooDeep = true
		return ^at
	}
	b := s.padded
	closer := closerOf(b[at])
	at, more := enter(b, at)
	for more {
		if closer == '}' {
			if at = skipKey(b, at); at < 0 {
				return at
			}
			if at = skipColon(b, at); at < 0 {
				return at
			}
		}
		if at = s.value(at, depth+1); at < 0 {
			return at
		}
		at, more = advance(b, at, closer)
	}
	return at
}

func closerOf(opener byte) byte { return opener + '}' - '{' }

// enter moves from an opening bracket to the first member, or past the closing bracket if there is none.
func enter(b []byte, at int) (next int, more bool) {
	if next = skipSpace(b, at+1); b[next] == closerOf(b[at]) {
		return next + 1, false
	}
	return next, true
}

// advance moves from the end of a member to the next, or past the closing bracket.
func advance(b []byte, at int, closer byte) (next int, more bool) {
	switch at = skipSpace(b, at); b[at] {
	case ',':
		return skipSpace(b, at+1), true
	case closer:
		return at + 1, false
	default:
		return ^at, false
	}
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func isDigit(c byte) bool { return c-'0' <= 9 }

func startsNumber(c byte) bool { return isDigit(c) || c == '-' || c == 'N' || c == 'I' }

func skipSpace(b []byte, at int) int {
	for isSpace(b[at]) {
		at++
	}
	return at
}

func skipKey(b []byte, at int) int {
	if b[at] != '"' {
		return ^at
	}
	return skipString(b, at)
}

func skipColon(b []byte, at int) int {
	if at = skipSpace(b, at); b[at] != ':' {
		return ^at
	}
	return skipSpace(b, at+1)
}

func skipWord(b []byte, at int, word string) int {
	for i := range len(word) {
		if b[at+i] != word[i] {
			return ^(at + i)
		}
	}
	return at + len(word)
}

// skipNumber also takes Infinity, which Python writes bare, as it does NaN.
func skipNumber(b []byte, at int) int {
	if b[at] == '-' {
		at++
	}
	switch b[at] {
	case 'I':
		return skipWord(b, at, "Infinity")
	case '0':
		at++
	default:
		at = skipDigits(b, at)
	}
	if at >= 0 && b[at] == '.' {
		at = skipDigits(b, at+1)
	}
	if at >= 0 && b[at]|0x20 == 'e' {
		if at++; b[at] == '+' || b[at] == '-' {
			at++
		}
		return skipDigits(b, at)
	}
	return at
}

func skipDigits(b []byte, at int) int {
	if !isDigit(b[at]) {
		return ^at
	}
	for at++; isDigit(b[at]); at++ {
	}
	return at
}

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// specialBytes marks the first quote, backslash or control character in a word. Later marks may be false.
func specialBytes(word uint64) uint64 {
	return ((word ^ '"'*lowBits - lowBits) | (word ^ '\\'*lowBits - lowBits) | (word - ' '*lowBits)) &^ word & highBits
}

func skipString(b []byte, at int) int {
	for at++; ; {
		marks := specialBytes(binary.LittleEndian.Uint64(b[at:]))
		if marks == 0 {
			at += 8
			continue
		}
		switch at += bits.TrailingZeros64(marks) / 8; b[at] {
		case '"':
			return at + 1
		case '\\':
			if at = skipEscape(b, at); at < 0 {
				return at
			}
		default:
			return ^at
		}
	}
}

func skipEscape(b []byte, at int) int {
	switch b[at+1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 2
	case 'u':
		for i := at + 2; i < at+6; i++ {
			if !isDigit(b[i]) && b[i]|0x20-'a' > 5 {
				return ^i
			}
		}
		return at + 6
	default:
		return ^(at + 1)
	}
}

// skipSimpleString succeeds only for a string of ASCII without escapes, which needs no decoding.
func skipSimpleString(b []byte, at int) int {
	for at++; ; at += 8 {
		word := binary.LittleEndian.Uint64(b[at:])
		if marks := specialBytes(word) | word&highBits; marks != 0 {
			if at += bits.TrailingZeros64(marks) / 8; b[at] != '"' {
				return ^at
			}
			return at + 1
		}
	}
}
