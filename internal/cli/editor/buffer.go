package editor

import (
	"strings"
	"unicode"

	"github.com/flottdb/flott/internal/cli/display"
)

// buffer is the text being edited. Its methods that return a number return a place in it, in bytes like the cursor.
type buffer struct {
	text   string
	cursor int
}

func atEnd(text string) buffer { return buffer{text, len(text)} }

// replace puts text between two places, and the cursor after it.
func (b *buffer) replace(from, to int, text string) {
	b.text, b.cursor = b.text[:from]+text+b.text[to:], from+len(text)
}

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

func (b *buffer) lineStart() int { return strings.LastIndexByte(b.text[:b.cursor], '\n') + 1 }

func (b *buffer) lineEnd() int {
	line, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return b.cursor + len(line)
}

func (b *buffer) left() int {
	start, place := b.lineStart(), max(b.cursor-1, 0)
	for at := range display.Characters(b.text[start:b.cursor]) {
		place = start + at
	}
	return place
}

func (b *buffer) right() int {
	for _, character := range display.Characters(b.text[b.cursor:]) {
		return b.cursor + len(character)
	}
	return b.cursor
}

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func betweenWords(r rune) bool { return !inWord(r) }

func (b *buffer) wordLeft() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(b.text[:b.cursor], betweenWords), inWord))
}

func (b *buffer) wordRight() int {
	return len(b.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(b.text[b.cursor:], betweenWords), inWord))
}

// fieldLeft is wordLeft for words that only spaces separate.
func (b *buffer) fieldLeft() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(b.text[:b.cursor], unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) }))
}
