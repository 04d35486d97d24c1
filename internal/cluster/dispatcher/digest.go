package dispatcher

import (
	"bytes"
	"crypto/sha256"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// GraphDigest is the Digest of a job that came as a graph. It covers what the job computes, so it leaves out the name
// and every key but the time zone. Digests are stored: that of a given graph must not change between releases.
func GraphDigest(g *pb.JobGraph) ([]byte, error) {
	// The copy shares the vertices, which are only read.
	bare := &pb.JobGraph{}
	g.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		bare.ProtoReflect().Set(field, value)
		return true
	})
	bare.ProtoReflect().SetUnknown(g.ProtoReflect().GetUnknown())
	bare.Name, bare.Config = "", map[string]string{config.LocalTimeZone.Name(): g.Config[config.LocalTimeZone.Name()]}
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(bare)
	sum := sha256.Sum256(encoded)
	return sum[:], err
}

// CheckRepeat refuses a submission that has the job's id and is not the one that made the job.
func (j *Job) CheckRepeat(digest []byte) error {
	if len(j.digest) == 0 || bytes.Equal(j.digest, digest) {
		return nil
	}
	return errorf(lifecycle.KindConflict, "job id %s was used for another statement or job graph, or with other parameters, database, time zone or temporary objects; "+
		"nothing was run, and a new id runs this one", j.ID)
}
