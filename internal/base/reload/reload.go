// Package reload keeps what was parsed from small files current, so that a new token or certificate needs no restart.
package reload

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
)

// Interval is the least time between two looks at the files.
const Interval = time.Second

// Value is what some files hold. It looks at them again when it is used, and so needs no goroutine and no closing.
type Value[T any] struct {
	names string
	paths []string
	parse func(contents [][]byte) (*T, error)
	log   *zap.Logger

	current atomic.Pointer[T]
	opened  time.Time
	due     atomic.Int64 // since opened

	mu       sync.Mutex
	contents [][]byte
	reported string
}

// Open reads the files that the keys name. The errors of parse must not quote them.
func Open[T any](cfg *config.Config, log *zap.Logger, parse func(contents [][]byte) (*T, error), keys ...config.Key[string]) (*Value[T], error) {
	v := &Value[T]{parse: parse, log: log, opened: time.Now()}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i], v.paths = key.Name(), append(v.paths, key.Get(cfg))
	}
	v.names = strings.Join(names, ", ")
	if slices.Contains(v.paths, "") {
		return nil, fmt.Errorf("set all of %s, or none", v.names)
	}
	v.due.Store(int64(Interval))
	if _, err := v.load(); err != nil {
		return nil, err
	}
	return v, nil
}

// Get returns the latest value that was good.
func (v *Value[T]) Get() *T {
	if now := time.Since(v.opened); int64(now) >= v.due.Load() && v.mu.TryLock() {
		defer v.mu.Unlock()
		v.due.Store(int64(now + Interval))
		switch changed, err := v.load(); {
		case err != nil && err.Error() != v.reported:
			v.reported = err.Error()
			v.log.Error("cannot reload; going on with what was read before", zap.Error(err))
		case changed:
			v.reported = ""
			v.log.Info("reloaded", zap.String("keys", v.names))
		}
	}
	return v.current.Load()
}

func (v *Value[T]) load() (changed bool, err error) {
	contents := make([][]byte, len(v.paths))
	for i, path := range v.paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return false, fmt.Errorf("%s: %w", v.names, err)
		}
	}
	if slices.EqualFunc(contents, v.contents, bytes.Equal) {
		return false, nil
	}
	value, err := v.parse(contents)
	if err != nil {
		return false, fmt.Errorf("%s (%s): %w", strings.Join(v.paths, ", "), v.names, err)
	}
	v.contents = contents
	v.current.Store(value)
	return true, nil
}
