package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
)

// embeddedResults is the JobResultStore in memory.
type embeddedResults struct {
	mu   sync.Mutex
	kept retention[*pb.JobResult]
}

func (s *embeddedResults) Put(_ context.Context, result *pb.JobResult) error {
	now := time.Now().UnixNano()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept.add(result.JobId, result.Write != nil, s.kept.nextStamp(now), result)
	s.kept.trim(now)
	return nil
}

func (s *embeddedResults) Get(_ context.Context, jobID string) (*pb.JobResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept.get(jobID), nil
}

func (*embeddedResults) Durable() bool { return false }

const (
	queryClass, writeClass = "query", "write"
	evictionTimeout        = time.Minute
)

// ErrNotEvicted is the error of a Put that did store its outcome.
var ErrNotEvicted = errors.New("old outcomes cannot be removed")

// durableResults names each record STAMP.CLASS.JOB. One listing thus tells all that retention needs, a job without
// a result costs no I/O, and no record is ever overwritten.
type durableResults struct {
	keyspace Keyspace

	mu   sync.Mutex
	kept retention[string]
	// evicted has the names that are no longer kept and are still in the keyspace. One goroutine at a time removes them.
	evicted  []string
	removing bool
	// refusal is why a removal failed, until a Put has told it. Only the first of a series is told.
	refusal error
	refused bool
}

// ResultsOn returns the JobResultStore in a keyspace that nobody else adds to. It reads no record.
func ResultsOn(ctx context.Context, keyspace Keyspace, cfg *config.Config) (JobResultStore, error) {
	names, err := keyspace.List(ctx, "")
	if err != nil {
		return nil, err
	}
	s := &durableResults{keyspace: keyspace}
	s.kept = newRetention(cfg, func(name string) { s.evicted = append(s.evicted, name) })
	for _, name := range names {
		digits, rest, _ := strings.Cut(name, ".")
		class, job, _ := strings.Cut(rest, ".")
		stamp, err := strconv.ParseInt(digits, 10, 64)
		if jobID, ok := unescape(job); ok && err == nil && (class == queryClass || class == writeClass) {
			s.kept.add(jobID, class == writeClass, stamp, name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trim(ctx)
	return s, nil
}

func (s *durableResults) Put(ctx context.Context, result *pb.JobResult) error {
	class := queryClass
	if result.Write != nil {
		class = writeClass
	}
	s.mu.Lock()
	stamp := s.kept.nextStamp(time.Now().UnixNano())
	s.mu.Unlock()
	name := fmt.Sprintf("%019d.%s.%s", stamp, class, escape(result.JobId))
	if err := KindResult.putMessage(ctx, s.keyspace, name, encodable(result)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept.add(result.JobId, class == writeClass, stamp, name)
	s.trim(ctx)
	refusal := s.refusal
	s.refusal = nil
	return refusal
}

// encodable mends text that is not UTF-8, such as an error that quotes a file's bytes.
func encodable(result *pb.JobResult) *pb.JobResult {
	result = proto.CloneOf(result)
	result.Name, result.Message = strings.ToValidUTF8(result.Name, "\uFFFD"), strings.ToValidUTF8(result.Message, "\uFFFD")
	return result
}

// trim needs s.mu. No job waits for the removals, which after a long stop may be those of every record.
func (s *durableResults) trim(ctx context.Context) {
	s.kept.trim(time.Now().UnixNano())
	if len(s.evicted) > 0 && !s.removing {
		s.removing = true
		go s.removeEvicted(context.WithoutCancel(ctx))
	}
}

// removeEvicted stops at a failure, and the next Put starts it again.
func (s *durableResults) removeEvicted(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for failed := false; !failed && len(s.evicted) > 0; {
		name := s.evicted[0]
		s.evicted = s.evicted[1:]
		s.mu.Unlock()
		attempt, cancel := context.WithTimeout(ctx, evictionTimeout)
		err := KindResult.Discard(attempt, s.keyspace, name)
		cancel()
		s.mu.Lock()
		if failed = err != nil && !errors.Is(err, ErrUnreadable); failed {
			s.evicted = append(s.evicted, name)
		}
		refused := errors.Is(err, fs.ErrPermission)
		if refused && !s.refused {
			s.refusal = fmt.Errorf("%w: %w", ErrNotEvicted, err)
		}
		s.refused = refused
	}
	s.removing = false
}

func (s *durableResults) Get(ctx context.Context, jobID string) (*pb.JobResult, error) {
	// A record may be replaced between the look-up of its name and the read.
	for missing := ""; ; {
		s.mu.Lock()
		name := s.kept.get(jobID)
		s.mu.Unlock()
		if name == "" || name == missing {
			return nil, nil
		}
		result := &pb.JobResult{}
		err := KindResult.loadMessage(ctx, s.keyspace, name, result, func() bool { return result.JobId == jobID })
		if err == nil {
			return result, nil
		} else if unlessMissing(err) != nil {
			return nil, err
		}
		missing = name
	}
}

func (*durableResults) Durable() bool { return true }
