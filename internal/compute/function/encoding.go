package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/flottdb/flott/internal/data/types"
)

func encodingFunctions() []definition {
	const text = types.String
	return []definition{
		{
			name: "TO_BASE64", traits: fallible, resolve: orBytes(takes(text, 1, text)),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) { return base64.StdEncoding.AppendEncode(dst, r.text(0)), nil }),
			manual: Manual{"TO_BASE64(string or bytes)", "Encodes as base 64.", "TO_BASE64('hello')", "aGVsbG8="},
		},
		{
			name: "FROM_BASE64", traits: fallible, resolve: orBytes(takes(text, 1, text)), kernel: makesText(fromBase64),
			manual: Manual{"FROM_BASE64(string)", "Decodes base 64 to a string, which must be UTF-8.", "FROM_BASE64('aGVsbG8=')", "hello"},
		},
		{
			name: "HEX", traits: fallible, resolve: either(orBytes(takes(text, 1, text)), takes(text, 1, types.BigInt)), kernel: makesText(toHex),
			manual: Manual{"HEX(integer, string or bytes)", "Spells a 64-bit integer, or each byte, in base 16.", "HEX(255)", "FF"},
		},
		{
			name: "UNHEX", traits: fallible, resolve: takes(types.Bytes, 1, text), kernel: makesText(fromHex),
			manual: Manual{
				"UNHEX(string)", "Reads pairs of digits in base 16 as BYTES, or gives NULL; an odd number of digits gets a leading 0.",
				"UNHEX('6869')", "hi",
			},
		},
		{
			name: "BIN", traits: fallible, resolve: takes(text, 1, types.BigInt),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) { return strconv.AppendUint(dst, uint64(r.integer(0)), 2), nil }),
			manual: Manual{"BIN(integer)", "Spells a 64-bit integer in base 2.", "BIN(12)", "1100"},
		},
		{
			name: "ENCODE", traits: fallible, resolve: takes(types.Bytes, 2, text, text), check: compiles(1, charsetNamed), kernel: charsetKernel(charset.encode),
			manual: Manual{
				"ENCODE(string, charset)", "Gives BYTES in " + charsetNames + "; a character that the set lacks is an error.",
				"HEX(ENCODE('é', 'ISO-8859-1'))", "E9",
			},
		},
		{
			name: "DECODE", traits: fallible, resolve: takes(text, 2, types.Bytes, text), check: compiles(1, charsetNamed), kernel: charsetKernel(charset.decode),
			manual: Manual{"DECODE(bytes, charset)", "Undoes ENCODE; bytes that are no character are an error.", "DECODE(UNHEX('00E9'), 'UTF-16BE')", "é"},
		},
	}
}

// either resolves with the first resolver that takes the arguments.
func either(resolvers ...resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		for _, resolve := range resolvers {
			if params, result, err := resolve(args); !errors.Is(err, errMismatch) {
				return params, result, err
			}
		}
		return mismatch()
	}
}

func fromBase64(dst []byte, r row) ([]byte, error) {
	dst, err := base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(r.text(0), "="))
	if err != nil || !utf8.Valid(dst) {
		return nil, fmt.Errorf("%.100q is not the base 64 of UTF-8 text", r.text(0))
	}
	return dst, nil
}

func toHex(dst []byte, r row) ([]byte, error) {
	if r.args[0].Type.Kind.IsText() {
		dst = hex.AppendEncode(dst, r.text(0))
	} else {
		dst = strconv.AppendUint(dst, uint64(r.integer(0)), 16)
	}
	return appendUpper(dst[:0], dst), nil
}

func fromHex(dst []byte, r row) ([]byte, error) {
	s := r.text(0)
	if len(s)%2 == 1 {
		s = append([]byte{'0'}, s...)
	}
	dst, err := hex.AppendDecode(dst, s)
	if err != nil {
		return nil, errNull
	}
	return dst, nil
}

const charsetNames = "UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or US-ASCII"

// charset is an encoding of the characters up to last.
type charset struct {
	encoding encoding.Encoding
	last     rune
}

func charsetNamed(name string) (charset, error) {
	switch strings.ToUpper(name) {
	case "UTF-8", "UTF8":
		return charset{unicode.UTF8, utf8.MaxRune}, nil
	case "UTF-16":
		return charset{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), utf8.MaxRune}, nil
	case "UTF-16BE":
		return charset{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), utf8.MaxRune}, nil
	case "UTF-16LE":
		return charset{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), utf8.MaxRune}, nil
	case "ISO-8859-1":
		return charset{charmap.ISO8859_1, 0xFF}, nil
	case "US-ASCII":
		return charset{charmap.ISO8859_1, 0x7F}, nil
	}
	return charset{}, fmt.Errorf("no character set %.100q; use %s", name, charsetNames)
}

func (c charset) lacks(char rune) bool { return char > c.last }

func (c charset) encode(s []byte) ([]byte, error) {
	if at := bytes.IndexFunc(s, c.lacks); at >= 0 {
		return nil, fmt.Errorf("the character set lacks the %.1q of %.100q; use UTF-8", s[at:], s)
	}
	return c.encoding.NewEncoder().Bytes(s)
}

func (c charset) decode(s []byte) ([]byte, error) {
	text, err := c.encoding.NewDecoder().Bytes(s)
	if err == nil && bytes.ContainsRune(text, utf8.RuneError) {
		// A decoder puts U+FFFD for bad bytes, but the text may hold one of its own.
		if back, _ := c.encode(text); !bytes.HasSuffix(back, s) {
			err = encoding.ErrInvalidUTF8
		}
	}
	if err != nil || bytes.ContainsFunc(text, c.lacks) {
		return nil, fmt.Errorf("the bytes %.50X are not text in that character set", s)
	}
	return text, nil
}

func charsetKernel(convert func(charset, []byte) ([]byte, error)) func(*Call) Kernel {
	return func(c *Call) Kernel {
		charsets := compiled[charset]{compile: charsetNamed}
		return textKernel(c, func(dst []byte, r row) ([]byte, error) {
			set, err := charsets.of(r.text(1))
			if err != nil || len(r.text(0)) == 0 {
				return dst, err
			}
			return convert(set, r.text(0))
		})
	}
}
