package taskmanager

import (
	"context"
	"errors"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
	"github.com/flottdb/flott/internal/udf/loader"
)

// acquire points the graph at the archives that its job was bound to, and takes the run's lease on their loader.
func (r *run) acquire(graph *pb.JobGraph, bound []*pb.BoundBundle) error {
	defer r.watch.Lap("loader")
	tm := r.registration.tm
	matches := func(b *pb.BoundBundle, ref *pb.BundleRef) bool {
		return b.Name == ref.Name && len(b.Hash) == len(bundle.Hash{})
	}
	if !slices.EqualFunc(bound, graph.Bundles, matches) {
		return fault.Errorf("the deployment's bundles are not those of its graph")
	}
	bundles, shareable := make([]loader.Bundle, len(bound)), config.LoaderSharing.Get(tm.cfg)
	for i, b := range bound {
		graph.Bundles[i].Hash = b.Hash
		shareable = shareable && b.Origin != pb.BoundBundle_PRIVATE
		bundles[i] = loader.Bundle{Name: b.Name, Hash: bundle.Hash(b.Hash), Read: func(ctx context.Context) ([]byte, error) { return r.registration.read(ctx, b) }}
		// Checked even if the archive is loaded, so that a job's fate does not depend on the jobs before it.
		if b.Origin == pb.BoundBundle_INSTALLED {
			if _, err := tm.installed.Installed(b.Name, bundles[i].Hash, tm.cfg, "TaskManager "+tm.identity.Id); err != nil {
				return err
			}
		}
	}
	lease, err := tm.loaders.Acquire(r.ctx, bundles, shareable)
	if err == nil {
		r.functions, r.release = lease, lease.Release
	}
	return err
}

// read returns an archive from the bundle directory, the cache or the JobManager.
func (s *registration) read(ctx context.Context, b *pb.BoundBundle) (archive []byte, err error) {
	if b.Origin != pb.BoundBundle_INSTALLED {
		archive, err = s.tm.blobs.Get(ctx, bundle.Hash(b.Hash), b.Origin == pb.BoundBundle_SHARED, s.download)
	} else if path, unplaced := disk.InstalledPath(b.Name, s.tm.cfg); unplaced != nil {
		err = unplaced
	} else {
		archive, err = disk.Read(path)
	}
	if err != nil {
		return nil, fault.Errorf("TaskManager %s cannot get the bundle %q: %w", s.tm.identity.Id, b.Name, err)
	}
	return archive, nil
}

// download opens a link of its own, so that a large archive delays no other job's messages.
func (s *registration) download(ctx context.Context, hash bundle.Hash) ([]byte, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	out := wire.NewOutbox[*pb.TaskManagerMessage]()
	out.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_BlobRequest{BlobRequest: &pb.BlobRequest{Hash: hash[:]}}}, nil)
	var archive []byte
	err := s.link(ctx, out, func(message *pb.JobManagerMessage, payload []byte) error {
		defer memory.Free(payload)
		if failure := message.GetBlobReply().GetFailure(); failure != "" {
			return errors.New(failure)
		}
		archive = slices.Clone(payload)
		hangUp()
		return nil
	})
	if archive == nil {
		return nil, err
	}
	s.tm.downloaded.Add(int64(len(archive)))
	return archive, nil
}
