package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"

	"github.com/flottdb/flott/internal/config"
)

// Submit starts the job of a serialized graph, by the route that cfg selects, and returns its id.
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
	var answer struct {
		ID string `json:"jobid"`
	}
	if err := c.call(ctx, r, &answer); err != nil {
		return "", err
	}
	if answer.ID == "" {
		return "", errors.New("the JobManager's answer has no job id")
	}
	return answer.ID, nil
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
