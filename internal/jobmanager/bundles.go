package jobmanager

import (
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/bundle/blob"
	"github.com/flottdb/flott/internal/bundle/sharing"
	"github.com/flottdb/flott/internal/config"
)

// openBundles returns the bundles in cluster.data-dir, which the open catalog has locked.
func openBundles(cfg *config.Config, log *zap.Logger) (*sharing.SharedJarManager, error) {
	dir, err := filepath.Abs(config.DataDir.Get(cfg))
	if err != nil {
		return nil, err
	}
	return sharing.Open(sharing.IndexFile(filepath.Join(dir, "shared-jars.json")), blob.DirStore(filepath.Join(dir, "blobs")), cfg, log)
}

func registerBundleMetrics(registerer prometheus.Registerer, bundles *sharing.SharedJarManager) {
	gauge := func(name, help string, read func() float64) {
		promauto.With(registerer).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("flott_shared_bundles", "Names of shared bundles.", func() float64 { return float64(len(bundles.List())) })
	gauge("flott_blobs", "Archives in the blob store.", func() float64 {
		blobs, _ := bundles.Blobs.Usage()
		return float64(blobs)
	})
	gauge("flott_blob_bytes", "The size of the archives in the blob store.", func() float64 {
		_, bytes := bundles.Blobs.Usage()
		return float64(bytes)
	})
}
