package rest

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/sharing"
)

const (
	// maxReceiving bounds the archives that are in memory at once.
	maxReceiving = 8
	// formOverhead is room for the rest of a multipart body.
	formOverhead = 1 << 20
)

// sharedJars also tells the client the cluster's settings that decide what it uploads.
func (s *server) sharedJars(w *response, _ call) error {
	return w.json(http.StatusOK, object{
		"jars":             s.Bundles.List(),
		"sharingEnabled":   config.JarSharing.Get(s.Config),
		"sharablePatterns": append([]string{}, config.SharableJarPatterns.Get(s.Config)...),
		"uploadsDisabled":  config.JarUploadsDisabled.Get(s.Config),
	})
}

func (s *server) sharedJar(w *response, r call) error {
	shared, err := s.Bundles.Get(nameInPath(r))
	if err != nil {
		return bundleError(err)
	}
	return w.json(http.StatusOK, shared)
}

// shareJar serves POST, which keeps a different bundle of the same name, and PUT, which replaces it.
func (s *server) shareJar(w *response, r call) error {
	return s.receiveArchive(w, r, func(name string, archive []byte) error {
		shared, created, err := s.Bundles.Add(name, archive, r.Method == http.MethodPut)
		if err != nil {
			return bundleError(err)
		}
		if created {
			return w.json(http.StatusCreated, shared)
		}
		return w.json(http.StatusOK, shared)
	})
}

func (s *server) removeSharedJar(w *response, r call) error {
	if err := s.Bundles.Remove(nameInPath(r)); err != nil {
		return bundleError(err)
	}
	return w.json(http.StatusOK, object{})
}

// nameInPath returns all that follows the route's own segments, so that a name with separators is refused as such.
func nameInPath(r call) string {
	name := chi.URLParam(r.Request, "*")
	// The router matches the escaped path only if the plain one is ambiguous.
	if unescaped, err := url.PathUnescape(name); err == nil && r.URL.RawPath != "" {
		return unescaped
	}
	return name
}

// receiveArchive passes on the body, or the first file of a multipart body, with the name that the request gives it.
func (s *server) receiveArchive(w *response, r call, use func(name string, archive []byte) error) error {
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "the archive is larger than the limit of %d MiB", bundle.MaxSize>>20)
	if r.ContentLength > bundle.MaxSize+formOverhead {
		return tooLarge
	}
	select {
	case s.receiving <- struct{}{}:
		defer func() { <-s.receiving }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	r.Body = http.MaxBytesReader(w.writer, r.Body, bundle.MaxSize+formOverhead)
	fileName, archive, err := readArchive(r)
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded || len(archive) > bundle.MaxSize {
		return tooLarge
	} else if err != nil {
		return BadBody("upload", err)
	}
	s.uploaded.Add(float64(len(archive)))
	name := cmp.Or(nameInPath(r), r.URL.Query().Get("name"), fileName)
	if name == "" {
		return Errorf(http.StatusBadRequest, "the bundle has no name; add ?name=NAME, or send it as a file of multipart/form-data")
	}
	return use(name, archive)
}

func readArchive(r call) (fileName string, archive []byte, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		archive, err = io.ReadAll(r.Body)
		return "", archive, err
	}
	fileName, content, err := firstFile(form)
	if err == nil {
		archive, err = io.ReadAll(content)
	}
	return fileName, archive, err
}

func firstFile(form *multipart.Reader) (name string, content io.Reader, err error) {
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return "", nil, errors.New("it has no file")
		} else if err != nil {
			return "", nil, err
		}
		// Part.FileName would hide a path.
		if _, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")); disposition["filename"] != "" {
			return disposition["filename"], part, nil
		}
	}
}

func bundleError(err error) error {
	status := http.StatusBadRequest
	switch {
	case errors.Is(err, sharing.ErrStore):
		status = http.StatusInternalServerError
	case errors.Is(err, sharing.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, sharing.ErrExists):
		status = http.StatusConflict
	case errors.Is(err, sharing.ErrFull):
		status = http.StatusTooManyRequests
	case errors.Is(err, sharing.ErrGone):
		status = http.StatusGone
	}
	return Errorf(status, "%v", err)
}
