package text

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is a character encoding. The zero value is UTF-8, which a Stream passes on unchecked.
type Encoding struct {
	name  string
	codec encoding.Encoding
}

// ParseEncoding finds an encoding by one of its WHATWG labels, such as windows-1252, latin1, utf-16le or shift_jis.
func ParseEncoding(label string) (Encoding, error) {
	codec, err := htmlindex.Get(label)
	if err != nil || codec == encoding.Replacement {
		return Encoding{}, fmt.Errorf("%q is not a known encoding, such as 'utf-8', 'utf-16le' or 'windows-1252'", label)
	}
	if codec == unicode.UTF8 {
		return Encoding{}, nil
	}
	name, err := htmlindex.Name(codec)
	return Encoding{name, codec}, err
}

// IsUTF8 reports whether text in the encoding needs no decoding.
func (e Encoding) IsUTF8() bool { return e.codec == nil }

// String returns a name that ParseEncoding takes.
func (e Encoding) String() string {
	if e.IsUTF8() {
		return "utf-8"
	}
	return e.name
}

// overruledBy returns the encoding of text that starts with head, and the length of its byte order mark.
func (e Encoding) overruledBy(head []byte) (Encoding, int) {
	switch {
	case bytes.HasPrefix(head, []byte(byteOrderMark)):
		return Encoding{}, len(byteOrderMark)
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return Encoding{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}, 2
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return Encoding{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}, 2
	default:
		return e, 0
	}
}

const replacement = "\uFFFD"

func (e Encoding) decode(r io.Reader) io.Reader {
	// Most encodings cannot spell the replacement character, which leaves this empty.
	spelled, _ := e.codec.NewEncoder().Bytes([]byte(replacement))
	return transform.NewReader(r, &strictDecoder{Transformer: e.codec.NewDecoder(), name: e.name, spelled: spelled})
}

// strictDecoder fails where a decoder would silently put the replacement character.
type strictDecoder struct {
	transform.Transformer
	name string
	// spelled is a replacement character that the text really has.
	spelled []byte
	lines   int
}

func (d *strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	if at := bytes.Index(dst[:written], []byte(replacement)); at >= 0 && (len(d.spelled) == 0 || !bytes.Contains(src[:read], d.spelled)) {
		return at, read, &undecodableError{d.name, d.lines + bytes.Count(dst[:at], []byte("\n")) + 1}
	}
	d.lines += bytes.Count(dst[:written], []byte("\n"))
	return written, read, err
}

type undecodableError struct {
	encoding string
	line     int
}

func (e *undecodableError) Error() string {
	return fmt.Sprintf("line %d: the text is not valid %s; the file is damaged, or in another encoding", e.line, e.encoding)
}
