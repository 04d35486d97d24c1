package csv

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/flottdb/flott/internal/data/vector"
)

// record is one record as the general parser found it. It is valid until the window slides.
type record struct {
	// at is where it starts in the window's text.
	at     int
	fields []vector.Span
	// escaped lists the fields whose text holds an escape or a doubled quote.
	escaped []int
	// stray is the position of text that follows a closing quote, or 0.
	stray int
	// doubt, if set, is why the fields may not be what their writer meant.
	doubt error
}

// maxFields bounds the fields that are kept of a record.
const maxFields = 1 << 16

var (
	errUnclosedQuote = errors.New("a quoted field is never closed; if quotes are ordinary text in this file, set '" + optionNoQuote + "' = 'true'")
	errStrayText     = errors.New("text follows a closing quote; a quote within a quoted field must be doubled, or follow the '" + optionEscape + "'")
	errManyFields    = errors.New("the record has more than 65536 fields")
	errLongRecord    = errors.New("the record is longer than the limit of 32 MiB; is a quote left open?")

	errSpacedQuote = errors.New("a space stands before a quote; set '" + optionTrim + "' to 'true' if it is padding, or to 'false' if both are part of the value")
	errBackslashes = errors.New("the file escapes its quotes with a backslash, so two of them may stand for one; if they do, set '" + optionEscape + "' to a backslash")
)

// isSyntaxError tells a fault of the text from a failure to read it.
func isSyntaxError(err error) bool {
	return errors.Is(err, errUnclosedQuote) || errors.Is(err, errManyFields) || errors.Is(err, errLongRecord)
}

// nextRecord parses the next record that is not blank, sliding the window as far as it must. It reports false at the end.
func (w *window) nextRecord(r *record) (bool, error) {
	for {
		if found, err := w.parseRecord(r, false); found || err != nil || w.last() {
			return found, err
		}
		if err := w.slide(); err != nil {
			return false, err
		}
	}
}

// parseRecord parses the next record and removes its escapes in place. It reports false if the window does not hold all of one.
func (w *window) parseRecord(r *record, keepBlank bool) (bool, error) {
	if !w.skipToRecord(keepBlank) {
		return false, nil
	}
	*r = record{at: w.at, fields: r.fields[:0], escaped: r.escaped[:0]}
	for at := w.at; ; at++ {
		if len(r.fields) == maxFields {
			return false, w.errorAt(r.at, errManyFields)
		}
		at = w.skipPadding(at)
		start, end, escaped := at, 0, false
		if at < len(w.text) && w.text[at] == w.quote && w.quote != 0 {
			if end, escaped = w.closingQuote(at + 1); end == len(w.text) {
				if w.last() {
					return false, w.errorAt(at, errUnclosedQuote)
				}
				return false, nil
			}
			start++
			if at, _ = w.fieldEnd(end + 1); at > w.skipPadding(end+1) && r.stray == 0 {
				r.stray = end + 1
			}
		} else {
			at, escaped = w.fieldEnd(at)
			if field := w.text[start:at]; w.trim == auto && len(field) > 1 && field[0] == ' ' && w.opensQuote(field) {
				r.doubt = errSpacedQuote
			}
			for end = at; w.trim == yes && end > start && w.text[end-1] == ' '; {
				end--
			}
		}
		if escaped {
			r.escaped = append(r.escaped, len(r.fields))
		}
		r.fields = append(r.fields, vector.Span{Off: uint32(start), Len: uint32(end - start)})
		if at < len(w.text) && w.text[at] == w.delimiter {
			continue
		}
		if !w.endLine(at) {
			return false, nil
		}
		for _, f := range r.escaped {
			if !w.unescape(&r.fields[f]) {
				r.doubt = errBackslashes
			}
		}
		return true, nil
	}
}

func (w *window) skipPadding(at int) int {
	for w.trim == yes && w.delimiter != ' ' && at < len(w.text) && w.text[at] == ' ' {
		at++
	}
	return at
}

// opensQuote reports whether a quote comes first in text, after any spaces.
func (f *Format) opensQuote(text []byte) bool {
	text = bytes.TrimLeft(text, " ")
	return len(text) > 0 && text[0] == f.quote && f.quote != 0
}

// areBlank reports whether fields hold nothing but spaces.
func (w *window) areBlank(fields []vector.Span) bool {
	for _, s := range fields {
		if len(bytes.Trim(w.bytes(s), " ")) > 0 {
			return false
		}
	}
	return true
}

// skipToRecord passes over comments, blank lines and the byte order marks of joined files, and reports whether a record starts within the window.
func (w *window) skipToRecord(keepBlank bool) bool {
	for w.at < len(w.text) {
		end := w.at
		if bytes.HasPrefix(w.text[end:], []byte(byteOrderMark)) {
			w.at += len(byteOrderMark)
			continue
		}
		if c := w.text[end]; w.comments && c == '#' {
			for end < len(w.text) && !isLineEnd(w.text[end]) {
				end = w.nextMark(end + 1)
			}
		} else if keepBlank || !isLineEnd(c) {
			return true
		}
		if !w.endLine(end) {
			break
		}
	}
	return false
}

// endLine moves past the line break at a position, unless the line or its break may go on beyond the window.
func (w *window) endLine(at int) bool {
	rest := w.text[at:]
	if !w.last() && len(rest) <= 2 && string(rest) == "\r\r"[:len(rest)] {
		return false
	}
	w.at = at + breakLength(rest)
	return true
}

// nextMark returns the first structural byte from a position, or the text's length.
func (w *window) nextMark(at int) int {
	if at >= len(w.text) {
		return len(w.text)
	}
	if word := w.marks[at>>6] >> (at & 63); word != 0 {
		return at + bits.TrailingZeros64(word)
	}
	for i := at>>6 + 1; i < len(w.marks); i++ {
		if w.marks[i] != 0 {
			return i<<6 + bits.TrailingZeros64(w.marks[i])
		}
	}
	return len(w.text)
}

// fieldEnd returns where unquoted text ends.
func (w *window) fieldEnd(at int) (end int, escaped bool) {
	for at = w.nextMark(at); at < len(w.text); at = w.nextMark(at + 1) {
		if c := w.text[at]; c == w.escape && !w.escapesQuotes {
			at, escaped = at+1, true
		} else if c != w.quote && c != w.escape {
			break
		}
	}
	return at, escaped
}

// closingQuote returns the quote that ends quoted text, or the text's length.
func (w *window) closingQuote(at int) (end int, escaped bool) {
	for at = w.nextMark(at); at < len(w.text); at = w.nextMark(at + 1) {
		if c := w.text[at]; c == w.escape || c == w.quote && at+1 < len(w.text) && w.text[at+1] == c {
			at, escaped = at+1, true
		} else if c == w.quote {
			break
		}
	}
	return at, escaped
}

func (w *window) bytes(s vector.Span) []byte { return w.text[s.Off : s.Off+s.Len] }

// quoted reports whether a field stood in quotes. Any other field follows a delimiter, padding or a line break.
func (w *window) quoted(s vector.Span) bool {
	return s.Off > 0 && w.quote != 0 && w.text[s.Off-1] == w.quote
}

// isNull reports whether a field is unquoted, and either empty or the null literal.
func (w *window) isNull(s vector.Span) bool {
	return (s.Len == 0 || int(s.Len) == len(w.null) && string(w.bytes(s)) == w.null) && !w.quoted(s)
}

// unescape reports false if the field's meaning is in doubt.
func (w *window) unescape(s *vector.Span) (sure bool) {
	if w.isNull(*s) {
		return true // a null literal such as \N is matched as it is written
	}
	text, quoted, n := w.bytes(*s), w.quoted(*s), 0
	sure = !w.escapesQuotes || !bytes.Contains(text, []byte{w.escape, w.escape})
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == w.quote && quoted {
			i++
		} else if c == w.escape && c != 0 && i+1 < len(text) && (!w.escapesQuotes || text[i+1] == w.quote) {
			i++
			c = text[i]
			if letter := bytes.IndexByte([]byte("0nrt"), c); letter >= 0 {
				c = "\x00\n\r\t"[letter]
			}
		}
		text[n] = c
		n++
	}
	s.Len = uint32(n)
	return sure
}

// cells copies a record's fields.
func (w *window) cells(r *record) []string {
	line, cells := string(w.text[r.at:w.at]), make([]string, len(r.fields))
	for i, s := range r.fields {
		cells[i] = line[int(s.Off)-r.at:][:s.Len]
	}
	return cells
}
