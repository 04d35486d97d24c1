package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// uploadJar keeps a bundle for one statement or job.
func (s *server) uploadJar(w *response, r call) error {
	return s.receiveArchive(w, r, func(name string, archive []byte) error {
		id, err := s.Bundles.Upload(name, archive)
		if err != nil {
			return bundleError(err)
		}
		return w.json(http.StatusCreated, object{"upload": id})
	})
}

// bindJars adds the bundles that the request's URL names as its own to a scope.
func bindJars(scope *sharing.Scope, r call) error {
	if r.URL.RawQuery != "" {
		if err := addJars(scope, r); err != nil {
			return bundleError(err)
		}
	}
	return nil
}

// addJars uses up every upload even if it fails, so that none waits to expire.
func addJars(scope *sharing.Scope, r call) (err error) {
	query := r.URL.Query()
	for _, id := range query["upload"] {
		err = cmp.Or(err, scope.AddUpload(id))
	}
	addAll := func(values []string, add func(string, bundle.Hash) error) error {
		for _, value := range values {
			text, name, _ := strings.Cut(value, ":")
			hash, err := bundle.ParseHash(text)
			if err != nil {
				return fmt.Errorf("a bundle in the URL is written HASH:NAME: %w", err)
			}
			if err := add(name, hash); err != nil {
				return err
			}
		}
		return nil
	}
	return cmp.Or(err, addAll(query["shared"], scope.AddShared), addAll(query["installed"], scope.AddInstalled))
}
