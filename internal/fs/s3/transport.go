package s3

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/flottdb/flott/internal/fs"
)

const (
	maxIdleConnections = 128
	// maxDocumentBytes is far above a page of 1000 long keys.
	maxDocumentBytes = 32 << 20
)

type transport struct {
	*http.Transport
	// patience is how long a throttled request pauses in all, by calls of sleep.
	patience time.Duration
	sleep    func(context.Context, time.Duration) error
}

func newTransport(timeout, patience time.Duration) *transport {
	dialer := net.Dialer{Timeout: timeout}
	return &transport{patience: patience, sleep: fs.Pause, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxIdleConnections,
		// An object that is stored with a content encoding must arrive as it is.
		DisableCompression: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, timeout}, nil
		},
	}}
}

// send receives all of an answer that is not a range of an object. The client repeats a request that fails here,
// but not one whose body breaks off later, as a page of a listing may.
func (t *transport) send(request *http.Request) (response *http.Response, document []byte, err error) {
	response, err = t.Transport.RoundTrip(request)
	if err != nil || request.Header.Get("Range") != "" && response.StatusCode < http.StatusMultipleChoices {
		return response, nil, err
	}
	body := response.Body
	defer body.Close()
	document, err = io.ReadAll(io.LimitReader(body, maxDocumentBytes))
	if err != nil {
		return nil, nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(document))
	return response, document, nil
}

// watchedConn fails once no byte has passed either way for some time. A limit on a whole request would fail large ones.
type watchedConn struct {
	net.Conn
	timeout time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
