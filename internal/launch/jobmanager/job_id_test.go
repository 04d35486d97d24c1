package jobmanager

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/sql"
)

const idTaken = "was used for another statement"

func (r *rig) postGraph(column string, settings keys) (a answer) {
	r.Helper()
	encoded, err := json.Marshal(settings)
	r.must(err)
	graph := fmt.Sprintf(`{"version": 1, "config": %s, "columns": [{"name": %q, "type": {"kind": "INT"}}],
		"vertices": [{"parallelism": 1, "values": {"types": [{"kind": "INT"}]}}]}`, encoded, column)
	request, recorder := httptest.NewRequest(http.MethodPost, "/v1/jobs?jobid="+jobID, strings.NewReader(graph)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	r.Handler.ServeHTTP(recorder, request)
	r.must(json.Unmarshal(recorder.Body.Bytes(), &a))
	a.status = recorder.Code
	return a
}

func TestJobIDIsRefusedToAnotherStatement(t *testing.T) {
	type fields = map[string]any
	r := newRig(t, keys{"short.cut.checkpoint.on.master": "false", "short.cut.checkpoint.on.slave": "false"})
	r.expect(r.query("", fmt.Sprintf("CREATE TABLE t (i INT) WITH ('format' = 'csv', 'path' = '%s')", r.path("t"))), "200")
	send := func(changes fields) answer {
		body := fields{"sql": "INSERT INTO t VALUES (?)", "params": []int{1}, "jobId": jobID}
		maps.Copy(body, changes)
		return r.call(http.MethodPost, "/v1/query", body)
	}
	refuseOthers := func() {
		t.Helper()
		view := json.RawMessage(`{"databases": {"default_database": {"relations": {"v": {"view": {"query": "SELECT 1"}}}}}}`)
		for _, changes := range []fields{
			{"sql": "INSERT INTO t VALUES (? + 1)"}, {"sql": "DROP TABLE t"}, {"sql": "SELECT ?", "paged": true}, {"params": []int{2}},
			{"session": fields{"database": "other"}}, {"session": fields{"temporary": view}}, {"config": keys{"table.local-time-zone": "Asia/Tokyo"}},
		} {
			r.expect(send(changes), "409", idTaken)
		}
		r.expect(r.postGraph("n", nil), "409", idTaken)
	}
	held := r.atDeploy(1, 1, errHold)
	r.expect(send(fields{"paged": true}), "202")
	<-held
	refuseOthers()
	for range 2 { // the first restart finds the job's plan, and the second its outcome
		r.restart()
		refuseOthers()
		r.expect(send(nil), "200 [[1]]")
		refuseOthers()
	}
	r.expect(send(fields{"sql": " INSERT INTO t VALUES (?);\n", "config": keys{"parallelism.default": "1"}, "session": fields{"database": "default_database"}}), "200 [[1]]")
	r.expect(r.query("", "SELECT i FROM t"), "200 [[1]]")
}

func TestJobIDIsRefusedToAnotherGraph(t *testing.T) {
	r := newRig(t, nil)
	r.expect(r.postGraph("n", nil), "202")
	for range 2 {
		r.expect(r.postGraph("n", keys{"execution.batch-size": "7"}), "202")
		r.expect(r.postGraph("m", nil), "409", idTaken)
		r.expect(r.postGraph("n", keys{"table.local-time-zone": "Asia/Tokyo"}), "409", idTaken)
		r.expect(r.query(jobID, "SELECT 1"), "409", idTaken)
		r.restart()
	}
}

// A changed digest would refuse the repeat of a statement that ran before an upgrade.
func TestDigestOfAStatementIsStable(t *testing.T) {
	request := sql.Request{SQL: "SELECT ?", Params: []sql.Param{{Type: "INT", Text: "1"}}}
	if got := hex.EncodeToString(request.Digest()); got != "12822678a8e76cf3b60237853ac8fde974c3e1941a3358aee9f94de7864188fc" {
		t.Error(got)
	}
}
