package function

import (
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func stringFunctions() []definition {
	return []definition{
		{
			name: "||", traits: fallible, resolve: exactly(2, resolveConcat), kernel: makesText(concat),
			manual: Manual{"string || value, or bytes || bytes", "Joins two strings; a value of another type is cast to STRING.", "'row ' || 7", "row 7"},
		},
		{
			name: "SUBSTRING", aliases: []string{"SUBSTR"}, traits: strict,
			resolve: takes(types.String, 2, types.String, types.BigInt, types.BigInt), kernel: always(eachRow(substring)),
			manual: Manual{
				"SUBSTRING(string, start integer [, length integer])",
				"Gives the characters from start, which counts from 1, or from the end if negative; a negative length gives NULL.",
				"SUBSTRING('hello', 2, 2)", "el",
			},
		},
		{
			name: "UPPER", traits: strict, resolve: takes(types.String, 1, types.String), kernel: caseKernel(appendUpper),
			manual: Manual{"UPPER(string)", "Converts to capitals.", "UPPER('café')", "CAFÉ"},
		},
		{
			name: "LOWER", traits: strict, resolve: takes(types.String, 1, types.String), kernel: caseKernel(appendLower),
			manual: Manual{"LOWER(string)", "Converts to lower case.", "LOWER('CAFÉ')", "café"},
		},
		{
			name: "CHAR_LENGTH", aliases: []string{"CHARACTER_LENGTH", "LENGTH"}, traits: strict, resolve: takes(types.Int, 1, types.String),
			kernel: always(eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
				out.Ints[i] = int64(countChars(args[0].Bytes(i)))
				return nil
			})),
			manual: Manual{"CHAR_LENGTH(string)", "Counts the characters.", "CHAR_LENGTH('café')", "4"},
		},
	}
}

// A character is a code point. In text that is not UTF-8, each stray byte is one.

func countChars(s []byte) int { return utf8.RuneCount(s) }

// skipChars returns the bytes in the first n characters of s, or all its bytes if it has fewer.
func skipChars(s []byte, n int) int {
	at := 0
	for ; n > 0 && at < len(s); n-- {
		_, size := utf8.DecodeRune(s[at:])
		at += size
	}
	return at
}

func resolveConcat(args []Arg) ([]types.Type, types.Type, error) {
	a, b := args[0].Type, args[1].Type
	result := types.Of(types.String)
	if common, ok := commonOfTwo(a, b); ok && common.Kind == types.Bytes {
		result = types.Of(types.Bytes)
	} else if !concatenates(a, result) || !concatenates(b, result) {
		return mismatch()
	}
	return []types.Type{result, result}, result, nil
}

// concatenates leaves out nested values, since || of two arrays means an array elsewhere.
func concatenates(part, result types.Type) bool {
	return !part.Kind.IsNested() && CanCast(part, result)
}

func substring(out *vector.Vector, args []*vector.Vector, i int) error {
	s, start, length := args[0].Bytes(i), args[1].Ints[i], int64(math.MaxInt64)
	if len(args) == 3 {
		length = args[2].Ints[i]
	}
	if length < 0 {
		out.SetNull(i)
		return nil
	}
	if start < 0 {
		if start += int64(countChars(s)) + 1; start <= 0 {
			length = max(length+start-1, 0) // the places before the string hold nothing
		}
	}
	from := skipChars(s, int(max(start, 1)-1))
	out.Data = args[0].Data
	out.Spans[i] = vector.Span{Off: args[0].Spans[i].Off + uint32(from), Len: uint32(skipChars(s[from:], int(length)))}
	return nil
}

func caseKernel(convert func(dst, s []byte) []byte) func(*Call) Kernel {
	return func(*Call) Kernel {
		return buildText(func(dst []byte, args []*vector.Vector, i int) []byte { return convert(dst, args[0].Bytes(i)) })
	}
}

func appendUpper(dst, s []byte) []byte { return appendCase(dst, s, 'a', unicode.UpperCase) }
func appendLower(dst, s []byte) []byte { return appendCase(dst, s, 'A', unicode.LowerCase) }

// appendCase converts s to a case. The ASCII letters that change begin at first.
func appendCase(dst, s []byte, first byte, to int) []byte {
	for i := 0; i < len(s); {
		c, size := s[i], 1
		if c-first < 26 {
			c ^= 'a' - 'A'
		}
		var r rune
		if c >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(s[i:])
		}
		if i += size; size == 1 {
			dst = append(dst, c)
		} else {
			dst = utf8.AppendRune(dst, unicode.To(to, r))
		}
	}
	return dst
}
