package json

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("the text is not valid UTF-8; name the file's encoding with '" + optionEncoding + "', such as 'windows-1252'")

// appendUnescaped decodes what stands between the quotes of a well-formed string. The result is never longer, so dst
// may be src[:0].
func appendUnescaped(dst, src []byte) ([]byte, error) {
	if !utf8.Valid(src) {
		return nil, errNotUTF8
	}
	for {
		at := bytes.IndexByte(src, '\\')
		if at < 0 {
			return append(dst, src...), nil
		}
		dst, src = append(dst, src[:at]...), src[at:]
		if src[1] != 'u' {
			dst, src = append(dst, unescapeByte(src[1])), src[2:]
			continue
		}
		r, size := codeUnit(src), len(`\u0000`)
		if utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, codeUnit(src[size:])); r == utf8.RuneError {
				return nil, fmt.Errorf("%s is half of a surrogate pair, and no character; set '%s' = 'true' to read such text as NULL",
					src[:size], optionIgnoreErrors)
			}
			size *= 2
		}
		dst, src = utf8.AppendRune(dst, r), src[size:]
	}
}

func unescapeByte(c byte) byte {
	switch c {
	case 'b':
		return '\b'
	case 'f':
		return '\f'
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	case 't':
		return '\t'
	default:
		return c
	}
}

// codeUnit returns the value of the \u escape at the start of src, or 0 if there is none.
func codeUnit(src []byte) (unit rune) {
	if !bytes.HasPrefix(src, []byte(`\u`)) {
		return 0
	}
	for _, c := range src[2:6] {
		unit = unit<<4 | rune(c&0xf+c>>6*9)
	}
	return unit
}
