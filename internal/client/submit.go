package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/jobid"
)

// Submission is a job graph to run.
type Submission struct {
	// Graph is a serialized JobGraph.
	Graph []byte
	// JobID may be empty. If the cluster remembers a job with this id, nothing runs.
	JobID string
	// ReadOnly says that the graph writes no table, so that running it a second time would do no harm.
	ReadOnly bool
}

// Submit starts a job, by the route and with the bundles that cfg selects, and returns its id.
func (c *Client) Submit(ctx context.Context, s Submission, cfg *config.Config) (string, error) {
	id := s.JobID
	if id == "" {
		id = jobid.New()
	}
	if !s.ReadOnly {
		if err := c.findLeader(ctx); err != nil {
			return "", err
		}
	}
	r := request{method: http.MethodPost, path: "/v1/jobs?jobid=" + url.QueryEscape(id), contentType: "application/x-protobuf", body: bytesBody(s.Graph)}
	if config.JobGraphLocalFile.Get(cfg) {
		file, err := os.CreateTemp(config.TmpDir(cfg), "flott-upload-*")
		if err != nil {
			return "", fileRouteError(err)
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if r.contentType, r.body, err = writeUpload(file, s.Graph); err != nil {
			return "", fileRouteError(err)
		}
	}
	for attempt := 1; ; attempt++ {
		body, cause := c.sendWithJars(ctx, r, cfg)
		if cause == nil {
			if _, cause = readJobID(body); cause == nil {
				return id, nil
			}
		}
		if ctx.Err() != nil {
			c.abandon(ctx, id)
		}
		if !c.inDoubt(ctx, cause) {
			return "", cause
		}
		switch _, err := c.jobState(ctx, id); {
		case err == nil:
			return id, nil
		case !s.ReadOnly:
			return "", unknownEffect(cause, err, id)
		case !refusedWith(err, http.StatusNotFound):
			return "", fmt.Errorf("%w; %w", cause, err)
		case attempt == maxAttempts:
			return "", cause
		}
	}
}

// readJobID reads and closes the answer that accepts a job.
func readJobID(body io.ReadCloser) (string, error) {
	defer body.Close()
	var answer struct{ JobID string }
	text, err := io.ReadAll(body)
	if err != nil {
		return "", &brokenError{err}
	}
	if json.Unmarshal(text, &answer) != nil || answer.JobID == "" {
		return "", errors.New("the JobManager's answer has no job id")
	}
	return answer.JobID, nil
}

func fileRouteError(err error) error {
	return fmt.Errorf("cannot write the job graph to a temporary file (%s=false needs none): %w", config.JobGraphLocalFile.Name(), err)
}

func writeUpload(file *os.File, graph []byte) (contentType string, body *io.SectionReader, err error) {
	form := multipart.NewWriter(file)
	part, err := form.CreateFormFile("jobgraph", "job.graph")
	if err != nil {
		return "", nil, err
	}
	if _, err := part.Write(graph); err != nil {
		return "", nil, err
	}
	if err := form.Close(); err != nil {
		return "", nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return form.FormDataContentType(), io.NewSectionReader(file, 0, size), err
}
