package console

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
)

func get(t *testing.T, path, etag string) *httptest.ResponseRecorder {
	router := chi.NewRouter()
	Mount(router)
	request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	router.ServeHTTP(answer, request)
	return answer
}

func TestEveryFileIsReachedFromThePageAndServedWithItsGuards(t *testing.T) {
	reference := regexp.MustCompile(`["'](?:console|\.)/([\w.-]+)["']`)
	markup := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
	seen, etags := map[string]bool{}, map[string]bool{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		answer := get(t, path, "")
		header, body := answer.Header(), answer.Body.String()
		if answer.Code != http.StatusOK || strings.HasPrefix(header.Get("Content-Type"), "application/") {
			t.Errorf("%s: status %d, type %s", path, answer.Code, header.Get("Content-Type"))
		}
		if header.Get("Content-Security-Policy") != policy || header.Get("X-Content-Type-Options") != "nosniff" || header.Get("X-Frame-Options") != "DENY" {
			t.Errorf("%s: headers %v", path, header)
		}
		if found := markup.FindString(body); found != "" {
			t.Errorf("%s uses %s", path, found)
		}
		etag := header.Get("ETag")
		if again := get(t, path, etag); again.Code != http.StatusNotModified || again.Body.Len() > 0 || etags[etag] {
			t.Errorf("%s with ETag %s: status %d; another file has it: %t", path, etag, again.Code, etags[etag])
		}
		etags[etag] = true
		for _, match := range reference.FindAllStringSubmatch(body, -1) {
			if name := match[1]; !seen[name] {
				seen[name], queue = true, append(queue, "/console/"+name)
			}
		}
	}
	entries, err := files.ReadDir("static")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !seen[entry.Name()] {
			t.Errorf("nothing refers to %s", entry.Name())
		}
	}
}

func TestOtherNamesAreNotFound(t *testing.T) {
	for _, name := range []string{"missing.js", ".", "..", "..%2Findex.html", "console.go"} {
		if answer := get(t, "/console/"+name, ""); answer.Code != http.StatusNotFound || !strings.HasPrefix(answer.Body.String(), `{"errors":`) {
			t.Errorf("%s: status %d, body %s", name, answer.Code, answer.Body)
		}
	}
}
