// Package console serves the web console, a page that uses the REST API. docs/console.md describes it.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/go-chi/chi/v5"
)

//go:embed index.html static
var files embed.FS

// policy lets the page load and call only its own origin, and makes the browser refuse every API that parses a string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Mount adds the page at / and its files under /console/.
func Mount(router chi.Router) {
	router.Get("/", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "index.html") })
	router.Get("/console/{file}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "static/"+chi.URLParam(r, "file")) })
}

func serve(w http.ResponseWriter, r *http.Request, name string) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "no-referrer")
	content, err := files.ReadFile(name)
	if err != nil {
		header.Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"errors":["the console has no such file"]}`+"\n")
		return
	}
	header.Set("Content-Type", contentType(name))
	// The browser asks each time, so it never mixes the files of two versions.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// contentType leaves package mime alone, whose answers depend on the machine.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".html":
		return "text/html; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	}
	return "application/octet-stream"
}
