package jobmanager

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/udf/sharing"
)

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
