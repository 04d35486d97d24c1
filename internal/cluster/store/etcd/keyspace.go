package etcd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/keylock"
	"github.com/flottdb/flott/internal/cluster/store"
)

// maxInline is the size up to which a result or a counter is kept in etcd itself.
const maxInline = 4 << 10

// fileName matches the name of a record followed by a random suffix.
var fileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/]+)\.[A-Z2-7]{26,}$`) })

// keyspace is a store.Keyspace whose keys hold small records, and pointers to the files of the others.
//
// A file is written once, under a name that is never used again, before its pointer. It is removed only after etcd
// has confirmed that the pointer has moved on. Whatever a deposed leader still does thus touches no file in use.
type keyspace struct {
	term *term
	// prefix starts the keys.
	prefix string
	files  store.Directory
	// kind is that of the records in files.
	kind     store.Kind
	changing keylock.Locks
	// doubtful has, for a name, the files that failed changes wrote or may have replaced.
	doubtful sync.Map
}

func (s *keyspace) Put(ctx context.Context, name string, record []byte) error {
	return s.change(ctx, name, func(key string) (clientv3.Op, string, error) {
		if kind := store.KindOf(record); len(record) <= maxInline && (kind == store.KindResult || kind == store.KindCounter) {
			return clientv3.OpPut(key, string(record)), "", nil
		}
		file := name + "." + rand.Text()
		return clientv3.OpPut(key, string(store.KindPointer.Seal([]byte(file)))), file, s.files.Put(ctx, file, record)
	})
}

func (s *keyspace) Remove(ctx context.Context, name string) error {
	return s.change(ctx, name, func(key string) (clientv3.Op, string, error) { return clientv3.OpDelete(key), "", nil })
}

// change applies the operation that prepare returns, with the file that it points to, if any.
// After a failure that file stays, since etcd may have applied the operation, until the next change or the next leader.
func (s *keyspace) change(ctx context.Context, name string, prepare func(key string) (op clientv3.Op, file string, err error)) error {
	if err := s.changing.Take(ctx, name); err != nil {
		return err
	}
	defer s.changing.End(name)
	key := s.prefix + name
	seen, err := s.term.get(ctx, key)
	if err != nil {
		return err
	}
	op, file, err := prepare(key)
	if err != nil {
		return err
	}
	earlier, _ := s.doubtful.LoadAndDelete(name)
	obsolete, _ := earlier.([]string)
	replaced, err := s.term.change(ctx, key, seen, op)
	for _, value := range replaced {
		if old, _ := s.target(name, value); old != "" && old != file {
			obsolete = append(obsolete, old)
		}
	}
	if err != nil {
		if file != "" {
			obsolete = append(obsolete, file)
		}
		if len(obsolete) > 0 {
			s.doubtful.Store(name, obsolete)
		}
		return err
	}
	for _, old := range obsolete {
		_ = s.files.Remove(ctx, old) // the change is made, and the next leader's sweep tries again
	}
	return nil
}

// target returns the file that a key's value points to, or "" if it is no pointer.
func (s *keyspace) target(name string, value []byte) (string, error) {
	if store.KindOf(value) != store.KindPointer {
		return "", nil
	}
	file, err := store.KindPointer.Unseal(value, s.place(name))
	if err != nil {
		return "", err
	}
	if ownerOf(string(file)) != name {
		return "", store.KindPointer.Damaged(s.place(name), "it names a file of another record")
	}
	return string(file), nil
}

// ownerOf returns the name of the record that a file was written for, or "" if a keyspace did not write it.
func ownerOf(file string) string {
	if match := fileName().FindStringSubmatch(file); match != nil {
		return match[1]
	}
	return ""
}

func (s *keyspace) place(name string) string { return "etcd key " + s.prefix + name }

func (s *keyspace) Get(ctx context.Context, name string) ([]byte, string, error) {
	// The record may be replaced between the reads of its pointer and of its file.
	for missing := ""; ; {
		kv, err := s.term.get(ctx, s.prefix+name)
		if err != nil {
			return nil, "", err
		} else if kv == nil {
			return nil, "", fmt.Errorf("%s: %w", s.place(name), fs.ErrNotExist)
		}
		file, err := s.target(name, kv.Value)
		if file == "" {
			return kv.Value, s.place(name), err
		}
		if file == missing {
			return nil, "", fmt.Errorf("%s points to %s, which is missing (every JobManager needs the same %s); %w",
				s.place(name), s.files.Path(file), config.HAStorageDir.Name(), store.ErrUnreadable)
		}
		if record, place, err := s.files.Get(ctx, file); !errors.Is(err, fs.ErrNotExist) {
			return record, place, err
		}
		missing = file
	}
}

func (s *keyspace) List(ctx context.Context, prefix string) ([]string, error) {
	names, err := s.term.keys(ctx, s.prefix+prefix)
	for i, key := range names {
		names[i] = strings.TrimPrefix(key, s.prefix)
	}
	return names, err
}
