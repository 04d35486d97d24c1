package jobmanager

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/data/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type keys = map[string]string

const jobID = "0123456789abcdef0123456789abcdef"

// rig is a JobManager with file stores, which can be replaced by the next, and one TaskManager whose deploys pass a gate.
type rig struct {
	*testing.T
	*JobManager
	dir  string
	cfg  *config.Config
	stop func()

	mu   sync.Mutex
	gate func(*pb.Deploy) error
}

// A gate returns errLose to end the TaskManager's session, and errHold to keep the deploy from it.
var errLose, errHold = errors.New("the test broke the link"), errors.New("held")

func newRig(t *testing.T, settings keys) *rig {
	r := &rig{T: t, dir: t.TempDir()}
	all := keys{
		"cluster.data-dir": r.path("data"), "execution.checkpointing.dir": r.path("checkpoints"), "parallelism.default": "3",
		"execution-plan-store.type": "file", "job-result-store.type": "file", "taskmanager.memory.managed.size": "256mb",
	}
	maps.Copy(all, settings)
	var err error
	r.cfg, err = config.Default().With(all)
	r.must(err)
	r.start(nil)
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) path(names ...string) string {
	return filepath.Join(append([]string{r.dir}, names...)...)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// start opens the next JobManager, after adjust has seen its home.
func (r *rig) start(adjust func(*Home)) {
	r.Helper()
	home, err := LocalHome(r.Context(), r.cfg)
	r.must(err)
	if adjust != nil {
		adjust(&home)
	}
	m, err := OpenAt(r.Context(), r.cfg, home, zap.NewNop(), prometheus.NewRegistry(), embedded, auth.EveryoneIsAdmin)
	r.must(err)
	link := func(ctx context.Context, out *wire.Outbox[*pb.TaskManagerMessage], handle wire.Handler[*pb.JobManagerMessage]) error {
		return m.Dispatcher.Connect(ctx, out, func(message *pb.JobManagerMessage, payload []byte) error {
			if err := r.pass(message.GetDeploy()); errors.Is(err, errHold) {
				return nil
			} else if err != nil {
				return err
			}
			return handle(message, payload)
		})
	}
	ctx, cancel := context.WithCancel(context.Background())
	var worker sync.WaitGroup
	worker.Go(func() { taskmanager.New(r.cfg, zap.NewNop(), nil).Run(ctx, link) })
	r.JobManager, r.stop = m, sync.OnceFunc(func() { m.Close(); cancel(); worker.Wait() })
	r.must(m.Dispatcher.AwaitTaskManagers(ctx, 1))
}

func (r *rig) restart() {
	r.Helper()
	r.stop()
	r.setGate(nil)
	r.start(nil)
}

func (r *rig) pass(deploy *pb.Deploy) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if deploy == nil || r.gate == nil {
		return nil
	}
	return r.gate(deploy)
}

func (r *rig) setGate(gate func(*pb.Deploy) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gate = gate
}

// atDeploy applies a verdict to the deploys from the first, counted from 1, to the last. The channel tells of the first.
func (r *rig) atDeploy(first, last int, verdict error) <-chan struct{} {
	seen, reached := 0, make(chan struct{})
	r.setGate(func(*pb.Deploy) error {
		if seen++; seen == first {
			close(reached)
		}
		if seen >= first && seen <= last {
			return verdict
		}
		return nil
	})
	return reached
}

type answer struct {
	status    int
	Rows      []json.RawMessage `json:"rows"`
	Errors    []string          `json:"errors"`
	NextToken *int              `json:"nextToken"`
}

func (a answer) String() string {
	return fmt.Sprintf("%d %s%s", a.status, a.Rows, strings.Join(a.Errors, ""))
}

func (r *rig) call(method, path string, body any) (a answer) {
	r.Helper()
	encoded, err := json.Marshal(body)
	r.must(err)
	recorder := httptest.NewRecorder()
	r.Handler.ServeHTTP(recorder, httptest.NewRequest(method, path, bytes.NewReader(encoded)))
	r.must(json.Unmarshal(recorder.Body.Bytes(), &a))
	a.status = recorder.Code
	return a
}

func (r *rig) query(id, sql string) answer {
	r.Helper()
	return r.call(http.MethodPost, "/v1/query", map[string]any{"sql": sql, "jobId": id})
}

// submit leaves the result of the job with jobID unread.
func (r *rig) submit(sql string) {
	r.Helper()
	r.expect(r.call(http.MethodPost, "/v1/query", map[string]any{"sql": sql, "jobId": jobID, "paged": true}), "202")
}

// expect wants an answer that has every part.
func (r *rig) expect(got answer, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(got.String(), part) {
			r.Fatalf("got %.500v, want %q", got, parts)
		}
	}
}

func (r *rig) job() *dispatcher.Job {
	r.Helper()
	j, err := r.Dispatcher.Find(r.Context(), auth.Admin, jobID)
	if j == nil {
		r.Fatal("no job:", err)
	}
	return j
}

// runs returns how often this JobManager deployed each vertex of the job with jobID.
func (r *rig) runs() string {
	r.Helper()
	var runs []int
	for _, vertex := range r.job().Info().Vertices {
		runs = append(runs, vertex.Runs)
	}
	return fmt.Sprint(runs)
}

func (r *rig) await(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for", what)
		}
	}
}

// files returns the paths of the files below a directory of the rig, from there.
func (r *rig) files(names ...string) (files []string) {
	root := r.path(names...)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path[len(root)+1:])
		}
		return nil
	})
	return files
}

func (r *rig) expectNothingLeft() {
	r.Helper()
	r.await("the end of every job", func() bool { return r.Dispatcher.Overview().Running == 0 })
	directories, err := filepath.Glob(r.path("checkpoints", "*"))
	r.must(err)
	if len(directories) > 0 {
		r.Errorf("checkpoints are left: %v", directories)
	}
}

// numbers is a table n of 0 to count-1, which can be read any number of times.
func (r *rig) numbers(count int) {
	r.Helper()
	r.expect(r.query("", fmt.Sprintf(`CREATE TABLE n (i BIGINT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence',
		'fields.i.start' = '0', 'fields.i.end' = '%d')`, count-1)), "200")
}
