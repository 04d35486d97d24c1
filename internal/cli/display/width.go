package display

import (
	"iter"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

// Ellipsis stands for text that was left out.
const Ellipsis = "…"

// Characters yields what a reader takes for the characters of s, each with its offset: a letter with its accents is one, and so is an emoji.
func Characters(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for all := graphemes.FromString(s); all.Next(); {
			if !yield(all.Start(), all.Value()) {
				return
			}
		}
	}
}

// Width returns how many columns of a terminal a printable text takes.
func Width(s string) int { return runewidth.StringWidth(s) }

// head returns the longest start of s that fits the width.
func head(s string, width int) string {
	for at, character := range Characters(s) {
		if width -= Width(character); width < 0 {
			return s[:at]
		}
	}
	return s
}

// Truncate cuts the end off a printable text that is wider than width.
func Truncate(s string, width int) string {
	if len(head(s, width)) == len(s) {
		return s
	}
	return head(s, width-Width(Ellipsis)) + Ellipsis
}

// TruncateStart cuts the start off a printable text that is wider than width.
func TruncateStart(s string, width int) string {
	excess := Width(s) - width
	if excess <= 0 {
		return s
	}
	excess += Width(Ellipsis)
	for at, character := range Characters(s) {
		if excess <= 0 {
			return Ellipsis + s[at:]
		}
		excess -= Width(character)
	}
	return Ellipsis
}

// wrap breaks a printable text into lines of at most the width, at spaces where that wastes little.
func wrap(s string, width int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range strings.SplitSeq(s, "\n") {
			for {
				line := head(rest, width)
				if line == "" || len(line) == len(rest) {
					break
				}
				next := len(line)
				if space := strings.LastIndexByte(rest[:next+1], ' '); space > next/3 {
					line, next = rest[:space], space+1
				}
				if !yield(line) {
					return
				}
				rest = rest[next:]
			}
			if !yield(rest) {
				return
			}
		}
	}
}

// Pad fills a printable text with spaces to the width.
func Pad(s string, width int) string { return s + spaces(width-Width(s)) }

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }
