package rest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/exec/pipeline"
)

// submit starts the job of a graph. Its result waits to be polled or pushed.
func (s *server) submit(w *response, r call) error {
	watch := telemetry.StartStopwatch()
	bundles := s.Bundles.Scope()
	defer bundles.Close()
	unbound := bindJars(bundles, r)
	if err := s.boundBody(w, r); err != nil {
		return err
	}
	serialized, unmarshal, err := s.readGraph(r)
	if err != nil {
		return err
	}
	watch.Lap("receive")
	graph := &pb.JobGraph{}
	if err := unmarshal(serialized, graph); err != nil {
		return BadBody("job graph", err)
	}
	digest, err := dispatcher.GraphDigest(graph)
	if err != nil {
		return BadBody("job graph", err)
	}
	var id string
	if given, ok := r.URL.Query()["jobid"]; ok {
		var earlier *dispatcher.Job
		if id, earlier, err = s.Earlier(r.Context(), r.caller, given[0], digest); err != nil {
			return err
		} else if earlier != nil {
			return accepted(w, earlier)
		}
	}
	if unbound != nil {
		return unbound
	}
	if err := pipeline.Validate(graph); err != nil {
		return BadBody("job graph", err)
	}
	watch.Lap("deserialise")
	tables, err := s.Engine.SystemTables(r.Context(), r.caller, graph, bundles)
	if errors.Is(err, auth.ErrForbidden) {
		return err
	} else if err != nil {
		return BadBody("job graph", err)
	}
	job, err := s.Dispatcher.Submit(r.Context(), r.caller, dispatcher.Submission{ID: id, Digest: digest, Graph: graph, System: tables, Bundles: bundles, Stopwatch: watch})
	if err != nil && !errors.Is(err, dispatcher.ErrDuplicate) {
		return err
	}
	return accepted(w, job)
}

// accepted answers that a job's result waits to be polled or pushed.
func accepted(w *response, job *dispatcher.Job) error {
	w.body = fmt.Appendf(w.body, `{"jobid":%q,"jobUrl":"/jobs/%s"}`+"\n", job.ID, job.ID)
	return w.finish(http.StatusAccepted)
}

// readGraph returns the bytes of the graph and the way to decode them.
func (s *server) readGraph(r call) (serialized []byte, unmarshal func([]byte, proto.Message) error, err error) {
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "multipart/form-data":
		s.fileSubmissions.Inc()
		if serialized, err = s.readUpload(r); bytes.HasPrefix(serialized, []byte("{")) {
			return serialized, protojson.Unmarshal, err
		}
		return serialized, proto.Unmarshal, err
	case "application/x-protobuf":
		unmarshal = proto.Unmarshal
	case "application/json":
		unmarshal = protojson.Unmarshal
	default:
		return nil, nil, Errorf(http.StatusUnsupportedMediaType,
			"a job graph is sent as application/x-protobuf, application/json or multipart/form-data, not as %.100q", mediaType)
	}
	s.byteSubmissions.Inc()
	if serialized, err = io.ReadAll(r.Body); err != nil {
		return nil, nil, BadBody("job graph", err)
	}
	return serialized, unmarshal, nil
}

// readUpload returns the first file of a multipart body, by way of a temporary file.
func (s *server) readUpload(r call) ([]byte, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, BadBody("upload", err)
	}
	_, content, err := firstFile(form)
	if err != nil {
		return nil, BadBody("upload", err)
	}
	serialized, err := throughFile(config.TmpDir(s.Config), content)
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return nil, fmt.Errorf("cannot store the uploaded job graph (%s=false needs no file): %w", config.JobGraphLocalFile.Name(), err)
	} else if err != nil {
		return nil, BadBody("upload", err)
	}
	return serialized, nil
}

func throughFile(dir string, content io.Reader) ([]byte, error) {
	file, err := spill.Unnamed(dir, "flott-graph-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Without its ReadFrom method the file does not report the reader's errors as its own.
	size, err := io.Copy(struct{ io.Writer }{file}, content)
	if err != nil {
		return nil, err
	}
	serialized := make([]byte, size)
	_, err = file.ReadAt(serialized, 0)
	return serialized, err
}
