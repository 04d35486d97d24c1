package sqldriver

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/flottdb/flott/pkg/client"
)

// parseDSN refuses whatever it has no meaning for, so that a later release can give it one.
// It cuts the text itself because url.Parse takes no list of hosts.
func parseDSN(dsn string) (options client.Options, err error) {
	rest, ok := strings.CutPrefix(dsn, "flott://")
	if !ok {
		return options, errors.New("expected flott://HOST:PORT[,HOST:PORT...][/DATABASE][?KEY=VALUE&...]")
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, database, _ := strings.Cut(rest, "/")
	switch {
	case strings.Contains(rest, "@"):
		return options, errors.New("it takes no user or password")
	case strings.Contains(dsn, "#"):
		return options, errors.New("write # as %23")
	case strings.Contains(database, "/"):
		return options, errors.New("its path must be the name of one database")
	}
	options.Addresses = strings.Split(hosts, ",")
	if options.Database, err = url.PathUnescape(database); err != nil {
		return options, err
	}
	// A plus stands for itself, as in the time zone +08:00.
	values, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if err != nil {
		return options, err
	}
	options.Settings = make(map[string]string, len(values))
	for key, given := range values {
		if len(given) > 1 {
			return options, fmt.Errorf("the key %q is given twice", key)
		}
		options.Settings[key] = given[0]
	}
	return options, nil
}
