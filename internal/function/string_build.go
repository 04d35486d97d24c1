package function

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/types"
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
				"LPAD(string, length integer [, padding string])", "Pads on the left, or cuts, to a length; a negative length or empty padding gives NULL.",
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
				"REPLACE(string, old string, new string)", "Replaces every occurrence; an empty one is found around every character.",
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
				"Replaces so many characters, by default as many as it places; a start outside the string changes nothing.",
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
				if code := r.integer(0); code >= 0 {
					dst = utf8.AppendRune(dst, rune(code&0xFF))
				}
				return dst, nil
			}),
			manual: Manual{"CHR(integer)", "Gives the character whose code is the number modulo 256, or nothing for a negative one.", "CHR(97)", "a"},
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
		s, length, padding := r.text(0), r.integer(1), r.textOr(2, space)
		if length < 0 || len(padding) == 0 {
			return nil, errNull
		}
		s = s[:skipChars(s, int(length))]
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
	if len(old) == 0 {
		dst = append(dst, with...)
	}
	for len(s) > 0 {
		at := bytes.Index(s, old)
		if at < 0 {
			break
		}
		if len(old) == 0 {
			at = skipChars(s, 1)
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
	if start < 1 || start > int64(countChars(s)) {
		return append(dst, s...), nil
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
