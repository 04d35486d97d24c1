// Package redact keeps credentials out of text that is shown or logged.
package redact

import (
	"slices"
	"strings"
)

// Mask stands for what is hidden.
const Mask = "******"

var sensitiveWords = [...]string{"password", "secret", "token", "credential", "signature", "access-key", "access.key", "api-key", "apikey"}

// Sensitive reports whether a key's name, or any text, has a word that marks a credential.
func Sensitive(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(sensitiveWords[:], func(word string) bool { return strings.Contains(text, word) })
}

// Value returns what may be shown of a key's value.
func Value(key, value string) string {
	if Sensitive(key) {
		return Mask
	}
	return URLs(value)
}

// URLs masks the user and password of each URL in a text, and its query if that holds a credential.
func URLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "://")
		if out.WriteString(before); !found {
			return out.String()
		}
		end := strings.IndexAny(rest, " \t\n'\"`")
		if end < 0 {
			end = len(rest)
		}
		// Another URL of a list is not part of this one.
		if next := strings.Index(rest[:end], "://"); next >= 0 {
			end = next
		}
		out.WriteString("://" + afterScheme(rest[:end]))
		text = rest[end:]
	}
}

func afterScheme(url string) string {
	// A password may hold a slash, as Amazon's secret keys do.
	authority, _, _ := strings.Cut(url, "/")
	if at := strings.LastIndexByte(url, '@'); at >= 0 && strings.ContainsAny(authority, ":@") {
		url = Mask + url[at:]
	}
	if place, query, _ := strings.Cut(url, "?"); isSigned(query) {
		return place + "?" + Mask
	}
	return url
}

// isSigned tells a query with a credential from what follows a wildcard, as in day=0?/token=a.
func isSigned(query string) bool {
	name, _, found := strings.Cut(query, "=")
	return found && name != "" && !strings.Contains(name, "/") && (Sensitive(query) || strings.Contains(query, "sig="))
}
