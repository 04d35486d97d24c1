package function

import (
	"bytes"
	"errors"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func stringSearchFunctions() []definition {
	const text, integer = types.String, types.BigInt
	return []definition{
		{
			name: "TRIM", aliases: []string{"BTRIM"}, traits: strict, resolve: takes(text, 1, text, text), kernel: trimKernel(true, true),
			manual: Manual{
				"TRIM([BOTH | LEADING | TRAILING] [characters] FROM string), or TRIM(string [, characters])",
				"Removes any of the characters, by default spaces, from the ends.", "TRIM(BOTH 'xy' FROM 'xyaxy')", "a",
			},
		},
		{
			name: "LTRIM", traits: strict, resolve: takes(text, 1, text, text), kernel: trimKernel(true, false),
			manual: Manual{"LTRIM(string [, characters])", "Trims the start.", "LTRIM('0070', '0')", "70"},
		},
		{
			name: "RTRIM", traits: strict, resolve: takes(text, 1, text, text), kernel: trimKernel(false, true),
			manual: Manual{"RTRIM(string [, characters])", "Trims the end.", "RTRIM('0070', '0')", "007"},
		},
		{
			name: "LEFT", traits: strict, resolve: takes(text, 2, text, integer),
			kernel: cutsText(func(s []byte, r row) (int, int) { return 0, skipChars(s, keptChars(s, r.integer(1))) }),
			manual: Manual{"LEFT(string, integer)", "Gives the first characters; a negative count leaves out so many at the end.", "LEFT('hello', 2)", "he"},
		},
		{
			name: "RIGHT", traits: strict, resolve: takes(text, 2, text, integer),
			kernel: cutsText(func(s []byte, r row) (int, int) {
				return skipChars(s, countChars(s)-keptChars(s, r.integer(1))), len(s)
			}),
			manual: Manual{"RIGHT(string, integer)", "Gives the last characters; a negative count leaves out so many at the start.", "RIGHT('hello', 2)", "lo"},
		},
		{
			name: "SPLIT_INDEX", traits: strict, resolve: takes(text, 3, text, text, integer),
			kernel: cutsText(func(s []byte, r row) (int, int) {
				if len(s) == 0 {
					return -1, -1
				}
				return piece(s, r.text(1), r.integer(2))
			}),
			manual: Manual{"SPLIT_INDEX(string, separator, integer)", "Gives a piece, counted from 0, or NULL if there is none.", "SPLIT_INDEX('a,b,c', ',', 1)", "b"},
		},
		{
			name: "SPLIT_PART", traits: strict, resolve: takes(text, 3, text, text, integer), kernel: cutsText(splitPart),
			manual: Manual{
				"SPLIT_PART(string, separator, integer)", "Gives a piece, counted from 1 or from the end if negative, or the empty string if there is none.",
				"SPLIT_PART('a,b,c', ',', -1)", "c",
			},
		},
		{
			name: "POSITION", aliases: []string{"LOCATE"}, traits: strict, resolve: takes(types.Int, 2, text, text, integer),
			kernel: makesInt(func(r row) (int64, error) { return position(r.text(1), r.text(0), r.integerOr(2, 1), 1), nil }),
			manual: Manual{
				"POSITION(part IN string [FROM integer]), or LOCATE(part, string [, integer])", "Gives the place of the first occurrence, from 1, or 0 if there is none.",
				"POSITION('l' IN 'hello')", "3",
			},
		},
		{
			name: "INSTR", aliases: []string{"STRPOS"}, traits: fallible, resolve: takes(types.Int, 2, text, text, integer, integer), kernel: instrKernel,
			manual: Manual{
				"INSTR(string, part [, start integer [, occurrence integer]])", "Gives the place of an occurrence, or 0; a negative start searches backwards.",
				"INSTR('hello', 'l', -1)", "4",
			},
		},
		textTest("STARTSWITH", bytes.HasPrefix, "Tests whether a string starts with another.", "he", "STARTS_WITH"),
		textTest("ENDSWITH", bytes.HasSuffix, "Tests whether a string ends with another.", "lo", "ENDS_WITH"),
		textTest("CONTAINS", bytes.Contains, "Tests whether a string holds another.", "ell"),
		{
			name: "ASCII", aliases: []string{"UNICODE"}, traits: strict, resolve: takes(types.Int, 1, text),
			kernel: makesInt(func(r row) (int64, error) {
				char, size := utf8.DecodeRune(r.text(0))
				return int64(char) * bit(size > 0), nil
			}),
			manual: Manual{"ASCII(string)", "Gives the code point of the first character, or 0 for the empty string.", "ASCII('abc')", "97"},
		},
		{
			name: "OCTET_LENGTH", traits: strict, resolve: orBytes(takes(types.Int, 1, text)),
			kernel: makesInt(func(r row) (int64, error) { return int64(len(r.text(0))), nil }),
			manual: Manual{"OCTET_LENGTH(string or bytes)", "Counts the bytes.", "OCTET_LENGTH('café')", "5"},
		},
		classTest("IS_DIGIT", allChars(unicode.IsDigit), "Tests whether a string is one or more digits; NULL gives FALSE.", "42"),
		classTest("IS_ALPHA", allChars(unicode.IsLetter), "Tests whether a string is one or more letters; NULL gives FALSE.", "café"),
		classTest("IS_DECIMAL", func(s []byte) bool {
			_, ok := lexical.ParseFloat(s, 64)
			return ok && bytes.ContainsAny(s, "0123456789") // which NaN and Infinity lack
		}, "Tests whether a string is a number; NULL gives FALSE.", "-1.5e3"),
	}
}

// orBytes lets the first argument be BYTES where a resolver takes a STRING.
func orBytes(resolve resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		if len(args) == 0 || args[0].Type.Kind != types.Bytes {
			return resolve(args)
		}
		params, result, err := resolve(append([]Arg{{Type: types.Of(types.String)}}, args[1:]...))
		if err == nil {
			params[0] = args[0].Type
		}
		return params, result, err
	}
}

func textTest(name string, test func(s, part []byte) bool, summary, part string, aliases ...string) definition {
	return definition{
		name: name, aliases: aliases, traits: strict, resolve: takes(types.Boolean, 2, types.String, types.String),
		kernel: makesInt(func(r row) (int64, error) { return bit(test(r.text(0), r.text(1))), nil }),
		manual: Manual{name + "(string, part)", summary, name + "('hello', '" + part + "')", "TRUE"},
	}
}

func classTest(name string, test func(s []byte) bool, summary, example string) definition {
	return definition{
		name: name, resolve: takes(types.Boolean, 1, types.String),
		kernel: always(eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.Ints[i] = bit(!args[0].IsNull(i) && test(args[0].Bytes(i)))
			return nil
		})),
		manual: Manual{name + "(string)", summary, name + "('" + example + "')", "TRUE"},
	}
}

func allChars(is func(rune) bool) func([]byte) bool {
	return func(s []byte) bool { return len(s) > 0 && len(bytes.TrimLeftFunc(s, is)) == 0 }
}

// keptChars returns how many characters LEFT or RIGHT keeps at most.
func keptChars(s []byte, count int64) int {
	if count < 0 {
		count = max(count+int64(countChars(s)), 0)
	}
	return int(count)
}

func trimKernel(start, end bool) func(*Call) Kernel {
	return cutsText(func(s []byte, r row) (from, to int) {
		set := r.textOr(1, space)
		to = len(s)
		for start && from < to {
			size := skipChars(s[from:], 1)
			if !bytes.Contains(set, s[from:from+size]) {
				break
			}
			from += size
		}
		for end && from < to {
			_, size := utf8.DecodeLastRune(s[from:to])
			if !bytes.Contains(set, s[to-size:to]) {
				break
			}
			to -= size
		}
		return from, to
	})
}

// piece returns the range of piece n, from 0, or a negative start. An empty separator parts nothing.
func piece(s, separator []byte, n int64) (from, to int) {
	for ; n >= 0; n-- {
		at := bytes.Index(s[from:], separator)
		last := at < 0 || len(separator) == 0
		switch {
		case n == 0 && last:
			return from, len(s)
		case n == 0:
			return from, from + at
		case last:
			return -1, -1
		}
		from += at + len(separator)
	}
	return -1, -1
}

func splitPart(s []byte, r row) (from, to int) {
	separator, n := r.text(1), r.integer(2)
	if n < 0 {
		n = max(n, math.MinInt64+1) + 2 + int64(bytes.Count(s, separator))*bit(len(separator) > 0)
	}
	from, to = piece(s, separator, n-1)
	return max(from, 0), max(to, 0)
}

// position returns the place of the nth occurrence of part, of those at start or later, or 0. Occurrences may overlap.
func position(s, part []byte, start, nth int64) int64 {
	if len(part) == 0 {
		// The empty string occurs before each character, and at the end.
		start = max(start, 1)
		return (start + nth - 1) * bit(nth <= int64(countChars(s))+2-start)
	}
	for from := skipChars(s, int(max(start, 1)-1)); ; nth-- {
		at := bytes.Index(s[from:], part)
		if at < 0 {
			return 0
		}
		if from += at; nth == 1 {
			return int64(countChars(s[:from])) + 1
		}
		from += skipChars(s[from:], 1)
	}
}

func instrKernel(c *Call) Kernel {
	var reversed []byte
	return intKernel(c, func(r row) (int64, error) {
		s, part, start, nth := r.text(0), r.text(1), r.integerOr(2, 1), r.integerOr(3, 1)
		switch {
		case nth < 1:
			return 0, errors.New("the occurrence must be at least 1")
		case start == 0:
			return 0, nil
		case start > 0:
			return position(s, part, start, nth), nil
		}
		reversed = appendReversed(appendReversed(reversed[:0], s), part)
		at := position(reversed[:len(s)], reversed[len(s):], -max(start, -math.MaxInt64), nth)
		if at == 0 {
			return 0, nil
		}
		return int64(countChars(s)-countChars(part)) + 2 - at, nil
	})
}
