package cli

import (
	"fmt"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
)

// compileBundles finds the manifests for planning on this machine: in pipeline.jars, and then in this machine's
// bundle directory or among a cluster's shared bundles.
type compileBundles struct {
	files  *disk.Files
	shared []client.SharedBundle
}

// Find implements bundle.Finder.
func (c *compileBundles) Find(name string, cfg *config.Config) (bundle.Reference, error) {
	if err := bundle.CheckName(name); err != nil {
		return bundle.Reference{}, err
	}
	jars, err := disk.Jars(config.Jars.Get(cfg))
	if err != nil {
		return bundle.Reference{}, err
	}
	if path, ok := jars[name]; ok {
		return c.files.Describe(path)
	}
	if config.JarUploadsDisabled.Get(cfg) {
		return c.files.Installed(name, bundle.Hash{}, cfg, "the client")
	}
	for _, b := range c.shared {
		if b.Name == name {
			return bundle.Reference{Name: name, Hash: b.Hash, Manifest: b.Manifest}, nil
		}
	}
	return bundle.Reference{}, fmt.Errorf("no bundle %q; name its file in %s, or with -m a cluster that shares it", name, config.Jars.Name())
}
