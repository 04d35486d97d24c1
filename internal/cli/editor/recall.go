package editor

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// recall moves through the history by step entries. Changes to an entry last until the input ends.
func (e *edit) recall(step int) {
	if to := e.entry + step; 0 <= to && to < len(e.entries) {
		e.entries[e.entry] = e.text
		e.entry, e.buffer = to, atEnd(e.entries[to])
	}
}

// search is the state of Ctrl-R.
type search struct {
	query  string
	failed bool
	// from is the entry at which the search began.
	from int
}

func (s *search) String() string {
	if s.failed {
		return "no match: " + s.query
	}
	return "search: " + s.query
}

// searchKey reports whether the search took the event. Any key that it has no use for ends it at the match.
func (e *edit) searchKey(ev event) bool {
	s := e.search
	switch ev.key {
	case keyText:
		s.query += strings.ToValidUTF8(ev.text, "")
		e.find(e.entry, false)
	case keyBackspace:
		_, size := utf8.DecodeLastRuneInString(s.query)
		s.query = s.query[:len(s.query)-size]
		e.find(s.from, false)
	case ctrlR:
		e.find(e.entry-1, true)
	case ctrlG:
		e.recall(s.from - e.entry)
		e.search = nil
	case keyEscape, keyTab:
		e.search = nil
	default:
		e.search = nil
		return false
	}
	return true
}

// find goes to the latest entry, from the given one back, that has the query in any case.
func (e *edit) find(from int, other bool) {
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(e.search.query))
	e.entries[e.entry], e.search.failed = e.text, true
	for at := from; at >= 0 && err == nil; at-- {
		if match := pattern.FindStringIndex(e.entries[at]); match != nil && (!other || e.entries[at] != e.text) {
			e.recall(at - e.entry)
			e.cursor, e.search.failed = match[0], false
			return
		}
	}
}
