package minicluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
)

// handlerTransport answers requests by calling a handler. Bodies stream through a pipe, as they would through a socket.
type handlerTransport struct{ handler http.Handler }

// RoundTrip returns once the handler has sent its status.
func (t handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, hangUp := context.WithCancel(request.Context())
	reader, writer := io.Pipe()
	w := &pipedResponse{PipeWriter: writer, header: http.Header{}, begun: make(chan struct{})}
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	served := request.WithContext(ctx)
	if served.Body == nil {
		served.Body = http.NoBody
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.WroteRequest != nil {
		trace.WroteRequest(httptrace.WroteRequestInfo{})
	}
	go func() {
		defer hangUp()
		defer served.Body.Close()
		defer func() {
			if cause := recover(); cause != nil {
				w.abort(fmt.Errorf("the mini cluster broke off its answer: %v", cause))
			}
		}()
		t.handler.ServeHTTP(w, served)
		w.WriteHeader(http.StatusOK)
		_ = writer.Close()
	}()
	<-w.begun
	if w.err != nil {
		return nil, w.err
	}
	return &http.Response{
		Status: http.StatusText(w.status), StatusCode: w.status, Header: w.header, Request: request,
		Body: responseBody{Reader: reader, hangUp: hangUp}, ContentLength: -1,
	}, nil
}

// pipedResponse closes begun once it has either a status or an error.
type pipedResponse struct {
	*io.PipeWriter
	header http.Header
	begun  chan struct{}
	status int
	err    error
}

func (w *pipedResponse) Header() http.Header { return w.header }

func (w *pipedResponse) WriteHeader(status int) {
	if w.status == 0 {
		w.status = status
		close(w.begun)
	}
}

func (w *pipedResponse) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.PipeWriter.Write(p)
}

func (w *pipedResponse) Flush() { w.WriteHeader(http.StatusOK) }

func (w *pipedResponse) abort(err error) {
	w.CloseWithError(err)
	if w.status == 0 {
		w.err = err
		close(w.begun)
	}
}

type responseBody struct {
	io.Reader
	hangUp context.CancelFunc
}

func (b responseBody) Close() error {
	b.hangUp()
	return nil
}
