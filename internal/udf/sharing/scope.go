package sharing

import (
	"errors"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
)

// Scope is the bundles that one request sees: its own, and then the shared or the pre-installed ones.
// A name keeps the archive that it was first found with, so the job runs what was planned.
// It is a bundle.Finder, is not safe for concurrent use, and must be closed.
type Scope struct {
	manager *SharedJarManager
	// opensJars lets pipeline.jars name files, which only a caller in this process may do.
	opensJars bool
	// found holds a blob reference for each bundle that is not pre-installed.
	found map[string]found
}

type found struct {
	bundle.Reference
	origin pb.BoundBundle_Origin
}

// Scope returns a scope that has no bundles of its own yet.
func (m *SharedJarManager) Scope() *Scope { return &Scope{manager: m} }

// LocalScope is Scope for a caller in this process, whose own bundles are the files of pipeline.jars.
func (m *SharedJarManager) LocalScope() *Scope { return &Scope{manager: m, opensJars: true} }

// Close releases the bundles. A Binding keeps its own.
func (s *Scope) Close() {
	for _, f := range s.found {
		s.release(f)
	}
	s.found = nil
}

func (s *Scope) release(f found) {
	if f.origin != pb.BoundBundle_INSTALLED {
		s.manager.Blobs.Release(f.Hash)
	}
}

func (s *Scope) add(reference bundle.Reference, origin pb.BoundBundle_Origin) error {
	if _, taken := s.found[reference.Name]; taken {
		s.release(found{reference, origin})
		return fmt.Errorf("the request has two bundles named %q", reference.Name)
	}
	if s.found == nil {
		s.found = map[string]found{}
	}
	s.found[reference.Name] = found{reference, origin}
	return nil
}

// AddUpload uses up an upload.
func (s *Scope) AddUpload(id string) error {
	claimed, ok := s.manager.claim(id)
	if !ok {
		return fmt.Errorf("the upload %.40q is unknown, used up, or older than %s; %w", id, config.UploadTimeout.Name(), ErrGone)
	}
	return s.add(claimed, pb.BoundBundle_PRIVATE)
}

// AddShared gives a name to the archive with a hash, which must be shared under some name.
func (s *Scope) AddShared(name string, hash bundle.Hash) error {
	if err := bundle.CheckName(name); err != nil {
		return err
	}
	m := s.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, b := range m.shared {
		if b.Hash == hash {
			m.Blobs.Retain(hash)
			return s.add(bundle.Reference{Name: name, Hash: hash, Manifest: b.Manifest}, pb.BoundBundle_SHARED)
		}
	}
	return fmt.Errorf("%q, with the hash %.12s, is not shared; %w", name, hash, ErrGone)
}

// AddInstalled adds a pre-installed bundle, which must have the hash unless that is zero.
func (s *Scope) AddInstalled(name string, hash bundle.Hash) error {
	installed, err := s.manager.files.Installed(name, hash, s.manager.cfg, "the JobManager")
	if err != nil {
		return err
	}
	return s.add(installed, pb.BoundBundle_INSTALLED)
}

// Find implements bundle.Finder.
func (s *Scope) Find(name string, cfg *config.Config) (bundle.Reference, error) {
	if _, ok := s.found[name]; !ok {
		if err := s.addByName(name, cfg); err != nil {
			return bundle.Reference{}, err
		}
	}
	return s.found[name].Reference, nil
}

func (s *Scope) addByName(name string, cfg *config.Config) error {
	if err := bundle.CheckName(name); err != nil {
		return err
	}
	if config.JarUploadsDisabled.Get(cfg) {
		return s.AddInstalled(name, bundle.Hash{})
	}
	if s.opensJars {
		jars, err := disk.Jars(config.Jars.Get(cfg))
		if err != nil {
			return err
		}
		if path, ok := jars[name]; ok {
			return s.addFile(path, cfg)
		}
	}
	m := s.manager
	m.mu.RLock()
	defer m.mu.RUnlock()
	b, err := m.lookUp(name)
	if err != nil {
		return fmt.Errorf("%w ('client bundle add' shares one, and the client sends those of %s)", err, config.Jars.Name())
	}
	m.Blobs.Retain(b.Hash)
	return s.add(bundle.Reference{Name: name, Hash: b.Hash, Manifest: b.Manifest}, pb.BoundBundle_SHARED)
}

// addFile does for a caller in this process what the client does over REST.
func (s *Scope) addFile(path string, cfg *config.Config) error {
	m := s.manager
	file, err := m.files.Describe(path)
	if err != nil {
		return fmt.Errorf("%s: %w", config.Jars.Name(), err)
	}
	sharable, err := disk.Sharable(file.Name, config.SharableJarPatterns.Get(cfg))
	if err != nil {
		return err
	}
	if sharable = sharable && config.JarSharing.Get(m.cfg); sharable && s.AddShared(file.Name, file.Hash) == nil {
		return nil
	}
	archive, err := disk.Read(path)
	if err != nil {
		return err
	}
	if sharable {
		added, _, err := m.Add(file.Name, archive, true)
		if err == nil {
			err = s.AddShared(added.Name, added.Hash)
		}
		if !errors.Is(err, ErrGone) {
			return err
		}
	}
	id, err := m.Upload(file.Name, archive)
	if err != nil {
		return err
	}
	return s.AddUpload(id)
}

// Binding is the archives of one job, which are not collected before it is released.
type Binding struct {
	// Bundles are in the order of the graph's.
	Bundles []*pb.BoundBundle
	manager *SharedJarManager
}

// Bind finds each bundle of a graph by its name. The hashes in the graph do not count.
func (s *Scope) Bind(bundles []*pb.BundleRef, cfg *config.Config) (Binding, error) {
	binding := Binding{manager: s.manager}
	for _, b := range bundles {
		reference, err := s.Find(b.Name, cfg)
		if err != nil {
			binding.Release()
			return Binding{}, err
		}
		bound := &pb.BoundBundle{Name: b.Name, Hash: reference.Hash[:], Origin: s.found[b.Name].origin}
		if bound.Origin != pb.BoundBundle_INSTALLED {
			s.manager.Blobs.Retain(reference.Hash)
		}
		binding.Bundles = append(binding.Bundles, bound)
	}
	return binding, nil
}

// Adopt returns the binding of a stored job, whose bundles were given to Open.
func (m *SharedJarManager) Adopt(bundles []*pb.BoundBundle) Binding {
	return Binding{Bundles: bundles, manager: m}
}

// Release must be called once. It never waits for a store.
func (b Binding) Release() {
	for _, bound := range b.Bundles {
		if bound.Origin != pb.BoundBundle_INSTALLED {
			b.manager.Blobs.Release(bundle.Hash(bound.Hash))
		}
	}
}
