package sharing

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Bounds on the uploads that no request has used yet.
const maxUploads, maxUploadedBytes = 4096, 1 << 30

type upload struct {
	bundle.Reference
	size   int64
	expiry *time.Timer
}

// Upload keeps an archive, which nobody may change afterwards, for the one request that gives the returned id in time.
func (m *SharedJarManager) Upload(name string, archive []byte) (id string, err error) {
	checked, err := check(name, archive)
	if err != nil {
		return "", err
	}
	if err := m.Blobs.Put(checked.Hash, archive); err != nil {
		return "", fmt.Errorf("%w %q: %w", ErrStore, name, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	size := int64(len(archive))
	if len(m.uploads) >= maxUploads || m.uploadedBytes+size > maxUploadedBytes {
		m.Blobs.Release(checked.Hash)
		return "", ErrFull
	}
	key := rand.Text()
	m.uploads[key] = &upload{Reference: checked, size: size, expiry: time.AfterFunc(config.UploadTimeout.Get(m.cfg), func() { m.expire(key) })}
	m.uploadedBytes += size
	return key, nil
}

// claim passes an upload's reference to the caller.
func (m *SharedJarManager) claim(id string) (bundle.Reference, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	u := m.uploads[id]
	if u == nil {
		return bundle.Reference{}, false
	}
	delete(m.uploads, id)
	m.uploadedBytes -= u.size
	u.expiry.Stop()
	return u.Reference, true
}

func (m *SharedJarManager) expire(id string) {
	if claimed, ok := m.claim(id); ok {
		m.Blobs.Release(claimed.Hash)
	}
}
