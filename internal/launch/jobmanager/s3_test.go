package jobmanager

import (
	"maps"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func TestCheckpointsOnS3(t *testing.T) {
	const sql = `WITH g AS (SELECT i % 50000 AS k, SUM(i) AS s FROM n GROUP BY 1)
		SELECT COUNT(*), SUM(a.s - b.s) FROM g a JOIN g b ON a.k = b.k + 1`
	const want = "200 [[49999,299994]]"
	bucket := s3test.New(t)
	objects := func() (n int) {
		for range bucket.Client.ListObjects(t.Context(), bucket.Name, minio.ListObjectsOptions{Recursive: true}) {
			n++
		}
		return n
	}
	onS3 := func(settings keys) *rig {
		maps.Copy(settings, bucket.Settings)
		settings["execution.checkpointing.dir"] = bucket.URL + "/checkpoints"
		r := newRig(t, settings)
		r.numbers(300_000)
		return r
	}

	r := onS3(shortCuts(false, false))
	held := r.atDeploy(3, 3, errHold)
	r.submit(sql)
	<-held
	if objects() == 0 {
		t.Error("the bucket has no checkpoint")
	}
	bucket.Put("checkpoints/bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb.default/chk-1/edge-0-0", []byte("an orphan"))
	r.restart()
	r.expect(r.query(jobID, sql), want)
	if runs := r.runs(); runs[:6] != "[0 0 1" {
		t.Errorf("the vertices ran %s times", runs)
	}

	r = onS3(shortCuts(true, false))
	r.expect(r.query(jobID, sql), want)
	if r.job().Info().SpilledBytes == 0 {
		t.Error("the blocking edge did not go through the bucket")
	}
	if n := objects(); n > 0 {
		t.Errorf("%d objects are left", n)
	}
}
