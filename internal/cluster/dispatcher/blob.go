package dispatcher

import (
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// ServeBlobs lets TaskManagers download from the server. Call it before any connects.
func (d *Dispatcher) ServeBlobs(server *blob.Server) {
	d.blobs, server.Collected = server, d.announceCollected
}

// bind fixes the archive of each of the graph's bundles until the job is released.
func (j *Job) bind(g *pb.JobGraph, scope *sharing.Scope) *lifecycle.Error {
	if len(g.Bundles) == 0 {
		return nil
	}
	if scope == nil {
		return errorf(lifecycle.KindCaller, "the job needs the bundle %.100q, and was submitted with none", g.Bundles[0].Name)
	}
	var err error
	j.plan.bundles, err = scope.Bind(g.Bundles, j.Config)
	return callerError(err)
}

// sendBlob answers the one message of a download's own link. It reads the store, and so runs without the lock.
func (c *connection) sendBlob(request *pb.BlobRequest) error {
	d := c.dispatcher
	if c.peer != nil || c.downloading || d.blobs == nil || len(request.Hash) != len(bundle.Hash{}) {
		return errUnexpected
	}
	c.downloading = true
	reply := &pb.BlobReply{}
	archive, err := d.blobs.Get(bundle.Hash(request.Hash))
	if err != nil {
		reply.Failure = strings.ToValidUTF8(err.Error(), "\uFFFD")
	}
	c.out.Send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_BlobReply{BlobReply: reply}}, append(memory.Alloc[byte](len(archive))[:0], archive...))
	return nil
}

func (d *Dispatcher) announceCollected(hash bundle.Hash) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.registry.members {
		t.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_BlobCollected{BlobCollected: &pb.BlobCollected{Hash: hash[:]}}})
	}
}
