// Package s3test gives a test a bucket on the server that .ci/with-s3 starts, behind a proxy that can misbehave.
package s3test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/signer"

	"github.com/flottdb/flott/internal/base/config"
)

// The server's credentials.
const (
	AccessKey = "test-access"
	SecretKey = "test-secret"
	region    = "us-east-1"
)

// Fault answers a request in the proxy's place. It may pass the request on to the server.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Bucket is a new, empty bucket.
type Bucket struct {
	// URL is s3://name, and Settings are the keys that lead to it through the proxy.
	URL      string
	Settings map[string]string
	// Client bypasses the proxy.
	Client *minio.Client
	Name   string

	t     testing.TB
	fault atomic.Pointer[Fault]
}

// New makes a bucket, or skips the test if there is no server.
func New(t testing.TB) *Bucket {
	t.Helper()
	endpoint, ok := config.ParseEndpoint(os.Getenv("S3_TEST_ENDPOINT"))
	if !ok {
		t.Skip("there is no S3 server; run the test under .ci/with-s3")
	}
	if endpoint.Hostname() != "127.0.0.1" {
		t.Fatal("S3_TEST_ENDPOINT must be on 127.0.0.1")
	}
	direct := &http.Transport{}
	t.Cleanup(direct.CloseIdleConnections)
	b := &Bucket{Name: strings.ToLower(rand.Text()), t: t}
	var err error
	b.Client, err = minio.New(endpoint.Host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: region, Transport: direct})
	if err == nil {
		err = b.Client.MakeBucket(t.Context(), b.Name, minio.MakeBucketOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	server := &httputil.ReverseProxy{
		Transport: direct,
		// The Host header is signed, and so stays the proxy's.
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = endpoint.Scheme, endpoint.Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := b.fault.Load(); fault != nil && *fault != nil {
			(*fault)(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	b.URL, b.Settings = "s3://"+b.Name, map[string]string{
		config.S3Endpoint.Name(): proxy.URL, config.S3Region.Name(): region,
		config.S3AccessKey.Name(): AccessKey, config.S3SecretKey.Name(): SecretKey,
	}
	return b
}

// Put stores an object.
func (b *Bucket) Put(key string, content []byte) {
	b.t.Helper()
	if _, err := b.Client.PutObject(b.t.Context(), b.Name, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{}); err != nil {
		b.t.Fatal(err)
	}
}

// Inject makes a Fault answer the requests from now on. With nil the proxy behaves again.
func (b *Bucket) Inject(fault Fault) { b.fault.Store(&fault) }

// WithParameter returns a request with another value in its query, signed anew.
func WithParameter(r *http.Request, name, value string) *http.Request {
	query := r.URL.Query()
	query.Set(name, value)
	r.URL.RawQuery = query.Encode()
	return signer.SignV4(*r, AccessKey, SecretKey, "", region)
}

// Refuse answers with one of S3's errors.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s, says the proxy</Message></Error>", code)
}

// RefuseDeletes denies the removal of the keys that have a part. The status may be 200.
func RefuseDeletes(part string, status int) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, part) {
			Refuse(w, status, "AccessDenied")
		} else {
			server.ServeHTTP(w, r)
		}
	}
}

// Drop passes requests on without a header, signed anew.
func Drop(header string) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del(header)
		server.ServeHTTP(w, signer.SignV4(*r, AccessKey, SecretKey, "", region))
	}
}

// Keys returns the keys of the objects.
func (b *Bucket) Keys() (keys []string) {
	b.t.Helper()
	for info := range b.Client.ListObjectsIter(b.t.Context(), b.Name, minio.ListObjectsOptions{Recursive: true}) {
		if info.Err != nil {
			b.t.Fatal(info.Err)
		}
		if !strings.HasSuffix(info.Key, "/") {
			keys = append(keys, info.Key)
		}
	}
	return keys
}

// BreakOff sends the first half of the server's answer, and hangs up.
func BreakOff(w http.ResponseWriter, r *http.Request, server http.Handler) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}
