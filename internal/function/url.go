package function

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/flottdb/flott/internal/types"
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
				if err != nil {
					return nil, errNull
				}
				return append(dst, strings.ToValidUTF8(s, "\uFFFD")...), nil
			}),
			manual: Manual{"URL_DECODE(string)", "Undoes URL_ENCODE, or gives NULL for a malformed escape.", "URL_DECODE('a+b%2F')", "a b/"},
		},
		{
			name: "PARSE_URL", traits: fallible, resolve: takes(text, 2, text, text, text), kernel: makesText(parseURL),
			manual: Manual{
				"PARSE_URL(string, part [, key])",
				"Gives the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF as written, or one key's value in the QUERY; NULL if there is none.",
				"PARSE_URL('https://example.com/a?k=v#top', 'QUERY', 'k')", "v",
			},
		},
	}
}

func parseURL(dst []byte, r row) ([]byte, error) {
	part, ok := urlPart(bytes.TrimSpace(r.text(0)), r.text(1))
	if len(r.args) == 3 {
		if ok = ok && string(r.text(1)) == "QUERY"; ok {
			part, ok = queryValue(part, r.text(2))
		}
	}
	if !ok {
		return nil, errNull
	}
	return append(dst, part...), nil
}

// urlPart cuts a URL up itself, since package url decodes the parts and refuses addresses that logs are full of.
func urlPart(s, name []byte) ([]byte, bool) {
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
	switch string(name) {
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
		return host, true
	case "FILE":
		return file, true
	case "PATH":
		return path, true
	case "QUERY":
		return query, hasQuery
	case "REF":
		return fragment, hasFragment
	}
	return nil, false
}

func queryValue(query, key []byte) ([]byte, bool) {
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if name, value, ok := bytes.Cut(pair, []byte("=")); ok && bytes.Equal(name, key) {
			return value, true
		}
	}
	return nil, false
}
