package function

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/types"
)

var space = []byte(" ")

func stringBuildFunctions() []definition {
	const text, integer = types.String, types.BigInt
	return []definition{
		{
			name: "CONCAT", traits: fallible, resolve: resolveConcatAll, kernel: makesText(concat),
			manual: Manual{"CONCAT(value, ...)", "Joins values as strings, and gives NULL if any is NULL.", "CONCAT('a', 1, 'b')", "a1b"},
		},
		{
			name: "CONCAT_WS", traits: Traits{MayFail: true}, resolve: resolveConcatAll, kernel: makesText(concatSeparated),
			manual: Manual{"CONCAT_WS(separator, value, ...)", "Joins the values that are not NULL, with a separator.", "CONCAT_WS('-', 'a', NULL, 'b')", "a-b"},
		},
		{
			name: "LPAD", traits: fallible, resolve: takes(text, 2, text, integer, text), kernel: makesText(padder(true)),
			manual: Manual{
				"LPAD(string, length integer [, padding string])", "Pads on the left, or cuts, to a length; empty padding adds nothing.",
				"LPAD('7', 3, '0')", "007",
			},
		},
		{
			name: "RPAD", traits: fallible, resolve: takes(text, 2, text, integer, text), kernel: makesText(padder(false)),
			manual: Manual{"RPAD(string, length integer [, padding string])", "Is LPAD on the right.", "RPAD('a', 4, 'xy')", "axyx"},
		},
		{
			name: "REPEAT", traits: fallible, resolve: takes(text, 2, text, integer),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) { return appendRepeated(dst, r.text(0), r.integer(1)) }),
			manual: Manual{"REPEAT(string, integer)", "Repeats a string.", "REPEAT('ab', 2)", "abab"},
		},
		{
			name: "REPLACE", traits: fallible, resolve: takes(text, 3, text, text, text), kernel: makesText(replace),
			manual: Manual{
				"REPLACE(string, old string, new string)", "Replaces every occurrence; an empty old string changes nothing.",
				"REPLACE('ababab', 'abab', 'z')", "zab",
			},
		},
		{
			name: "REVERSE", traits: fallible, resolve: takes(text, 1, text),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) { return appendReversed(dst, r.text(0)), nil }),
			manual: Manual{"REVERSE(string)", "Reverses the characters.", "REVERSE('café')", "éfac"},
		},
		{
			name: "OVERLAY", traits: fallible, resolve: takes(text, 3, text, text, integer, integer), kernel: makesText(overlay),
			manual: Manual{
				"OVERLAY(string PLACING string FROM integer [FOR integer])",
				"Replaces so many characters, by default as many as it places; a start past the end appends, and one below 1 is an error.",
				"OVERLAY('abcdef' PLACING 'X' FROM 2 FOR 3)", "aXef",
			},
		},
		{
			name: "INITCAP", traits: fallible, resolve: takes(text, 1, text), kernel: makesText(initCap),
			manual: Manual{"INITCAP(string)", "Starts each run of letters and digits with a capital, and lowers the rest.", "INITCAP('new YORK-city')", "New York-City"},
		},
		{
			name: "TRANSLATE", traits: fallible, resolve: takes(text, 3, text, text, text), kernel: makesText(translate),
			manual: Manual{
				"TRANSLATE(string, from string, to string)", "Replaces each character of from by the one at its place in to, or drops it if there is none.",
				"TRANSLATE('a-b.c', '-.', '_')", "a_bc",
			},
		},
		{
			name: "CHR", traits: fallible, resolve: takes(text, 1, integer),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) {
				code := r.integer(0)
				if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
					return nil, fmt.Errorf("%d is not the code point of a character", code)
				}
				return utf8.AppendRune(dst, rune(code)), nil
			}),
			manual: Manual{"CHR(integer)", "Gives the character with a Unicode code point; any other number is an error.", "CHR(8364)", "€"},
		},
		{
			name: "ELT", traits: Traits{MayFail: true}, resolve: resolveElt,
			kernel: makesText(func(dst []byte, r row) ([]byte, error) {
				n := r.integer(0)
				if r.args[0].IsNull(r.i) || n < 1 || n >= int64(len(r.args)) || r.args[n].IsNull(r.i) {
					return nil, errNull
				}
				return append(dst, r.text(int(n))...), nil
			}),
			manual: Manual{"ELT(integer, value, ...)", "Gives the value at a place, from 1, as a string, or NULL if there is none.", "ELT(2, 'a', 'b')", "b"},
		},
	}
}

func resolveConcatAll(args []Arg) ([]types.Type, types.Type, error) {
	result := types.Of(types.Bytes)
	if slices.ContainsFunc(args, func(a Arg) bool { return a.Type.Kind != types.Bytes }) {
		result = types.Of(types.String)
	}
	if len(args) == 0 || slices.ContainsFunc(args, func(a Arg) bool { return !concatenates(a.Type, result) }) {
		return mismatch()
	}
	return slices.Repeat([]types.Type{result}, len(args)), result, nil
}

func resolveElt(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) < 2 {
		return mismatch()
	}
	place, _, err := takes(types.String, 1, types.BigInt)(args[:1])
	if err != nil {
		return mismatch()
	}
	values, result, err := resolveConcatAll(args[1:])
	return append(place, values...), result, err
}

func concat(dst []byte, r row) ([]byte, error) {
	for arg := range r.args {
		text := r.text(arg)
		if len(dst)+len(text) > MaxValueBytes {
			return nil, errValueTooLong
		}
		dst = append(dst, text...)
	}
	return dst, nil
}

func concatSeparated(dst []byte, r row) ([]byte, error) {
	if r.args[0].IsNull(r.i) {
		return nil, errNull
	}
	var separator []byte
	for _, arg := range r.args[1:] {
		if arg.IsNull(r.i) {
			continue
		}
		if dst = append(append(dst, separator...), arg.Bytes(r.i)...); len(dst) > MaxValueBytes {
			return nil, errValueTooLong
		}
		separator = r.text(0)
	}
	return dst, nil
}

func appendRepeated(dst, s []byte, times int64) ([]byte, error) {
	if len(s) == 0 || times <= 0 {
		return dst, nil
	}
	if times > int64(MaxValueBytes/len(s)) {
		return nil, errValueTooLong
	}
	start, size := len(dst), len(s)*int(times)
	dst = append(slices.Grow(dst, size), s...)
	for done := len(s); done < size; done *= 2 {
		dst = append(dst, dst[start:start+min(done, size-done)]...)
	}
	return dst, nil
}

func padder(left bool) textFunc {
	return func(dst []byte, r row) ([]byte, error) {
		s, length, padding := r.text(0), max(r.integer(1), 0), r.textOr(2, space)
		if s = s[:skipChars(s, int(length))]; len(padding) == 0 {
			return append(dst, s...), nil
		}
		missing, cycle := length-int64(countChars(s)), int64(countChars(padding))
		if !left {
			dst, s = append(dst, s...), nil
		}
		dst, err := appendRepeated(dst, padding, missing/cycle)
		return append(append(dst, padding[:skipChars(padding, int(missing%cycle))]...), s...), err
	}
}

func replace(dst []byte, r row) ([]byte, error) {
	s, old, with := r.text(0), r.text(1), r.text(2)
	for len(old) > 0 {
		at := bytes.Index(s, old)
		if at < 0 {
			break
		}
		if dst = append(append(dst, s[:at]...), with...); len(dst) > MaxValueBytes {
			return nil, errValueTooLong
		}
		s = s[at+len(old):]
	}
	return append(dst, s...), nil
}

func appendReversed(dst, s []byte) []byte {
	for len(s) > 0 {
		_, size := utf8.DecodeLastRune(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst
}

func overlay(dst []byte, r row) ([]byte, error) {
	s, with, start := r.text(0), r.text(1), r.integer(2)
	if start < 1 {
		return nil, fmt.Errorf("the start counts from 1, and cannot be %d", start)
	}
	from := skipChars(s, int(start-1))
	to := from + skipChars(s[from:], int(r.integerOr(3, int64(countChars(with)))))
	return append(append(append(dst, s[:from]...), with...), s[to:]...), nil
}

func initCap(dst []byte, r row) ([]byte, error) {
	inWord := false
	for s := r.text(0); len(s) > 0; {
		char, size := utf8.DecodeRune(s)
		switch {
		case !unicode.IsLetter(char):
			dst = append(dst, s[:size]...)
		case inWord:
			dst = utf8.AppendRune(dst, unicode.ToLower(char))
		default:
			dst = utf8.AppendRune(dst, unicode.ToUpper(char))
		}
		inWord, s = unicode.In(char, unicode.Letter, unicode.Digit, unicode.Mark), s[size:]
	}
	return dst, nil
}

func translate(dst []byte, r row) ([]byte, error) {
	from, to := r.text(1), r.text(2)
	for s := r.text(0); len(s) > 0; {
		char := s[:skipChars(s, 1)]
		s = s[len(char):]
		if at := bytes.Index(from, char); at >= 0 {
			char = to[skipChars(to, countChars(from[:at])):]
			char = char[:skipChars(char, 1)]
		}
		dst = append(dst, char...)
	}
	return dst, nil
}
