package sqldriver

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/pkg/client"
)

var errMisplacedToken = errors.New("a token is given as ?client.token=VALUE or &client.token=VALUE, with its value percent-encoded")

// parseDSN refuses whatever it has no meaning for, so that a later release can give it one.
// It cuts the text itself because url.Parse takes no list of hosts. No error quotes what may be part of a token.
func parseDSN(dsn string) (options client.Options, err error) {
	scheme, rest, ok := strings.Cut(dsn, "://")
	if !ok || scheme != "flott" && scheme != "flotts" {
		return options, errors.New("expected flott://HOST:PORT[,HOST:PORT...][/DATABASE][?KEY=VALUE&...], or flotts:// for TLS")
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, database, _ := strings.Cut(rest, "/")
	switch {
	case strings.Contains(rest, "@"):
		return options, errors.New("it takes no user or password, but a token as ?client.token=VALUE")
	case strings.Contains(dsn, "#"):
		return options, errors.New("write # as %23")
	case holdsToken(rest):
		return options, errMisplacedToken
	case strings.Contains(database, "/"):
		return options, errors.New("its path must be the name of one database")
	}
	if scheme == "flotts" {
		hosts = "https://" + hosts
	}
	options.Addresses = strings.Split(hosts, ",")
	if options.Database, err = url.PathUnescape(database); err != nil {
		return options, err
	}
	options.Settings, err = parseSettings(query)
	return options, err
}

func holdsToken(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, config.ClientToken.Name()) || strings.Contains(text, "token=")
}

func parseSettings(query string) (map[string]string, error) {
	settings := map[string]string{}
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		// A plus stands for itself, as in the time zone +08:00.
		key, value, _ := strings.Cut(pair, "=")
		key, keyErr := url.PathUnescape(key)
		value, valueErr := url.PathUnescape(value)
		_, unknown := config.ScopeOf(key)
		_, afterToken := settings[config.ClientToken.Name()]
		_, repeated := settings[key]
		switch {
		case afterToken && unknown != nil:
			return nil, errors.New("an unknown key follows client.token; if it is part of the token, write & as %26")
		case unknown != nil && holdsToken(pair), key != config.ClientTokenFile.Name() && holdsToken(value):
			return nil, errMisplacedToken
		case keyErr != nil || valueErr != nil:
			return nil, errors.New("it has a bad escape; write % as %25")
		case strings.Contains(pair, ";"):
			return nil, errors.New("write a semicolon as %3B")
		case repeated:
			return nil, fmt.Errorf("the key %q is given twice", key)
		}
		settings[key] = value
	}
	return settings, nil
}
