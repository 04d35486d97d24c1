//go:build chaos && linux

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

var errBroken = errors.New("the connection failed")

func broken(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errBroken, err)
}

// refusal is an error that a daemon has answered with.
type refusal struct {
	Status int
	Errors []string
	// leaderless is set if no leader had a say in it.
	leaderless bool
}

func (e *refusal) Error() string { return fmt.Sprint(e.Status, " ", strings.Join(e.Errors, "; ")) }

// excusable tells the errors of a cluster in trouble from those that blame a sound query, or Flott itself.
func (e *refusal) excusable() bool {
	switch e.Status {
	case http.StatusNotFound, http.StatusConflict, http.StatusBadGateway, http.StatusServiceUnavailable:
		return len(e.Errors) > 0
	}
	return false
}

func newRequest(ctx context.Context, n *node, method, path string, body []byte) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+n.address+path, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header.Set("Content-Type", "application/json")
	// This gives a status to a failure after the first rows.
	request.Header.Set("Flott-Exact", "true")
	return request
}

// open returns the body of an answer that begins well.
func (c *cluster) open(request *http.Request) (io.ReadCloser, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, broken(err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, broken(err)
	}
	refused := &refusal{Status: response.StatusCode}
	refused.leaderless = response.StatusCode == http.StatusBadGateway || response.Header.Get("Retry-After") != ""
	if json.Unmarshal(body, refused) != nil {
		return nil, fmt.Errorf("%d %.500q", response.StatusCode, body)
	}
	return nil, refused
}

func (c *cluster) call(ctx context.Context, n *node, method, path string, body []byte) ([]byte, error) {
	content, err := c.open(newRequest(ctx, n, method, path, body))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	answer, err := io.ReadAll(content)
	return answer, broken(err)
}
