package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"

	"github.com/flottdb/flott/internal/config"
)

// Submit starts the job of a serialized graph, by the route and with the bundles that cfg selects, and returns its id.
func (c *Client) Submit(ctx context.Context, graph []byte, cfg *config.Config) (string, error) {
	r := request{method: http.MethodPost, path: "/v1/jobs", contentType: "application/x-protobuf", body: bytesBody(graph)}
	if config.JobGraphLocalFile.Get(cfg) {
		file, err := os.CreateTemp(config.TmpDir(cfg), "flott-upload-*")
		if err != nil {
			return "", fileRouteError(err)
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if r.contentType, r.body, err = writeUpload(file, graph); err != nil {
			return "", fileRouteError(err)
		}
	}
	body, err := c.sendWithJars(ctx, r, cfg)
	if err != nil {
		return "", err
	}
	return readJobID(body)
}

// readJobID reads and closes the answer that accepts a job.
func readJobID(body io.ReadCloser) (string, error) {
	defer body.Close()
	var answer struct{ JobID string }
	text, err := io.ReadAll(body)
	if err != nil {
		return "", fmt.Errorf("reading the job's id: %w", err)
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
