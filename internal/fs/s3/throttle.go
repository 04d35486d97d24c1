package s3

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
)

const firstThrottlePause, maxThrottlePause = 100 * time.Millisecond, 5 * time.Second

type (
	patienceKey struct{}
	bodyKey     struct{}
)

// withPatience returns a context whose requests wait out throttling until one has done so in vain.
// Each of the client's own repetitions would otherwise wait as long again.
func withPatience(ctx context.Context) context.Context {
	return context.WithValue(ctx, patienceKey{}, new(atomic.Bool))
}

// withBody spares the transport a copy of a request's body, which the client gives it to read only once.
func withBody(ctx context.Context, body []byte) context.Context {
	return context.WithValue(ctx, bodyKey{}, body)
}

// RoundTrip repeats a request while the service throttles it. The client's own pauses cannot grow beyond a second.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	body, err := bodyOf(request)
	if err != nil {
		return nil, err
	}
	spent, patient := ctx.Value(patienceKey{}).(*atomic.Bool)
	for left, backoff := t.patience, firstThrottlePause; ; backoff = min(2*backoff, maxThrottlePause) {
		attempt := *request
		if request.Body != nil {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, document, err := t.send(&attempt)
		if err != nil || !patient || spent.Load() || !isThrottled(request, response, document) {
			return response, err
		}
		if left <= 0 {
			spent.Store(true)
			return response, nil
		}
		pause := min(jitter(backoff), left)
		if err := t.sleep(ctx, pause); err != nil {
			return nil, err
		}
		left -= pause
	}
}

func bodyOf(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	if body, ok := request.Context().Value(bodyKey{}).([]byte); ok && int64(len(body)) == request.ContentLength {
		return body, nil
	}
	return io.ReadAll(request.Body)
}

// isThrottled looks into a 200 too, since a copy or the end of an upload can fail after that status has been sent.
func isThrottled(request *http.Request, response *http.Response, document []byte) bool {
	var answer minio.ErrorResponse
	if len(document) > 0 && (response.StatusCode >= http.StatusBadRequest || request.Method != http.MethodGet) {
		_ = xml.Unmarshal(document, &answer) // any other document has no code
	}
	return isThrottling(response.StatusCode, answer.Code)
}

// isThrottling takes any 503 for SlowDown, since the answer to a HEAD has no code.
func isThrottling(status int, code string) bool {
	return status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests ||
		strings.HasPrefix(code, "SlowDown") || strings.Contains(code, "Throttl") || code == "RequestLimitExceeded"
}

// jitter keeps the tasks that were turned away together from coming back together.
func jitter(backoff time.Duration) time.Duration { return backoff/2 + rand.N(backoff/2) }
