package function

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/types"
)

func urlFunctions() []definition {
	const text = types.String
	// Forms are encoded as in Java, which differs from Go in two characters.
	asForm := strings.NewReplacer("%2A", "*", "~", "%7E")
	return []definition{
		{
			name: "URL_ENCODE", traits: fallible, resolve: takes(text, 1, text),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) {
				return append(dst, asForm.Replace(url.QueryEscape(string(r.text(0))))...), nil
			}),
			manual: Manual{"URL_ENCODE(string)", "Encodes as a web form does.", "URL_ENCODE('a b/é')", "a+b%2F%C3%A9"},
		},
		{
			name: "URL_DECODE", traits: fallible, resolve: takes(text, 1, text),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) {
				s, err := url.QueryUnescape(string(r.text(0)))
				if err != nil || !utf8.ValidString(s) {
					return nil, errNull
				}
				return append(dst, s...), nil
			}),
			manual: Manual{"URL_DECODE(string)", "Undoes URL_ENCODE, or gives NULL if the escapes are malformed or not UTF-8.", "URL_DECODE('a+b%2F')", "a b/"},
		},
		{
			name: "PARSE_URL", traits: fallible, resolve: takes(text, 2, text, text, text), check: compiles(1, urlPartNamed), kernel: parseURLKernel,
			manual: Manual{
				"PARSE_URL(string, part [, key])",
				"Gives the " + urlPartNames + " as written, or one key's value in the QUERY; NULL if there is none. The part may be in any letter case.",
				"PARSE_URL('https://example.com/a?k=v#top', 'QUERY', 'k')", "v",
			},
		},
	}
}

const urlPartNames = "PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF"

func urlPartNamed(name string) (string, error) {
	switch upper := strings.ToUpper(name); upper {
	case "PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "FILE", "PATH", "QUERY", "REF":
		return upper, nil
	}
	return "", fmt.Errorf("a URL has no part %.100q; use %s", name, urlPartNames)
}

func parseURLKernel(c *Call) Kernel {
	names := compiled[string]{compile: urlPartNamed}
	return textKernel(c, func(dst []byte, r row) ([]byte, error) {
		name, err := names.of(r.text(1))
		if err != nil {
			return nil, err
		}
		part, ok := urlPart(bytes.TrimSpace(r.text(0)), name)
		if len(r.args) == 3 {
			if name != "QUERY" {
				return nil, fmt.Errorf("only the QUERY has keys, not the %s", name)
			}
			part, ok = queryValue(part, r.text(2))
		}
		if !ok {
			return nil, errNull
		}
		return append(dst, part...), nil
	})
}

// urlPart cuts a URL up itself, since package url decodes the parts and refuses addresses that logs are full of.
func urlPart(s []byte, name string) ([]byte, bool) {
	scheme, rest, ok := bytes.Cut(s, []byte(":"))
	if !ok || len(scheme) == 0 || scheme[0] < 'A' || bytes.ContainsAny(scheme, "/?#@ ") {
		return nil, false
	}
	file, fragment, hasFragment := bytes.Cut(rest, []byte("#"))
	var authority []byte
	if after, ok := bytes.CutPrefix(file, []byte("//")); ok {
		end := bytes.IndexAny(after, "/?")
		if end < 0 {
			end = len(after)
		}
		authority, file = after[:end], after[end:]
	}
	path, query, hasQuery := bytes.Cut(file, []byte("?"))
	at := bytes.LastIndexByte(authority, '@')
	switch name {
	case "PROTOCOL":
		return bytes.ToLower(scheme), true
	case "AUTHORITY":
		return authority, authority != nil
	case "USERINFO":
		return authority[:max(at, 0)], at >= 0
	case "HOST":
		host := authority[at+1:]
		if port := bytes.LastIndexByte(host, ':'); port > bytes.LastIndexByte(host, ']') {
			host = host[:port]
		}
		return host, authority != nil
	case "FILE":
		return file, true
	case "PATH":
		return path, true
	case "QUERY":
		return query, hasQuery
	default:
		return fragment, hasFragment
	}
}

func queryValue(query, key []byte) ([]byte, bool) {
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if name, value, ok := bytes.Cut(pair, []byte("=")); ok && bytes.Equal(name, key) {
			return value, true
		}
	}
	return nil, false
}
