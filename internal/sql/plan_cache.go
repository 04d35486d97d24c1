package sql

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"strings"
	"sync/atomic"
	"syscall"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

const (
	// sightings is about how many statements may lie between two runs of a query for it to count as repeated.
	sightings = 4096
	// A decoded graph takes about this many times its encoded size.
	graphExpansion = 24
	planEntryBytes = 1024
)

// planKey is everything that a plan depends on, except for files and bundles. The clock and random numbers are not among that:
// the planner never evaluates NOW() or RAND().
type planKey struct {
	text string
	// circumstances spells out the parameters, the session and the settings. It is empty if there are none.
	circumstances string
	config        *config.Config
	revision      uint64
	cluster       Cluster
}

type cachedPlan struct {
	graph *pb.JobGraph
	files fs.Listings
	// directory is the one that relative paths started from.
	directory string
}

// planCache keeps the graphs of queries from their third run on, so statements that never repeat push nothing out.
type planCache struct {
	plans   *cache.LRU[planKey, cachedPlan]
	enabled bool
	seed    maphash.Seed
	// seen has the hashes of recent keys, each with a count in its lowest bit. A collision only changes when a plan is kept.
	seen [sightings]atomic.Uint32
}

func newPlanCache(cfg *config.Config) *planCache {
	limits := cache.Limits{Entries: config.PlanCacheEntries.Get(cfg), Bytes: config.PlanCacheSize.Get(cfg)}
	return &planCache{plans: cache.New[planKey, cachedPlan](limits), enabled: limits.Entries > 0 && limits.Bytes > 0, seed: maphash.MakeSeed()}
}

// PlanCacheStats describes the cache of plans. A statement that is not a query counts as a miss.
func (e *Engine) PlanCacheStats() cache.Stats { return e.plans.plans.Stats() }

// planKey returns the statement's key, given the configuration that its session and settings were applied to.
func (r *run) planKey(base *config.Config) (key planKey, ok bool) {
	key = planKey{text: r.request.SQL, config: base, revision: r.env.Catalog.Revision, cluster: r.request.Cluster}
	if len(r.env.Params) == 0 && r.env.Config == base && r.env.Database == "" && r.env.Temporary.Databases.Len()+r.env.Temporary.SystemFunctions.Len() == 0 {
		return key, true
	}
	text, err := json.Marshal([]any{r.env.Params, r.env.Config.JobSettings(), r.env.Database, r.env.Temporary})
	key.circumstances = string(text)
	// JSON spells every byte that is not UTF-8 as this escape, which could make two keys one.
	return key, err == nil && !strings.Contains(key.circumstances, `\ufffd`)
}

// outcome returns a kept plan if that is still right, and otherwise prepares the statement.
func (c *planCache) outcome(r *run, base *config.Config) (Outcome, error) {
	if !c.enabled {
		return r.prepare()
	}
	key, ok := r.planKey(base)
	if !ok {
		return r.prepare()
	}
	if kept, ok := c.plans.GetValid(key, func(p cachedPlan) bool { return p.holds(r) && r.hasBundlesOf(p.graph) }); ok {
		return Outcome{Graph: kept.graph}, nil
	}
	if !c.repeated(key) {
		return r.prepare()
	}
	p := cachedPlan{directory: workingDirectory()}
	outcome, err := r.prepare()
	p.files, ok = r.env.Files.Listings()
	if p.graph = outcome.Graph; err == nil && p.graph != nil && !outcome.HasSummary() && jobgraph.Sink(p.graph) == nil && ok {
		size := planEntryBytes + len(key.text) + len(key.circumstances) + graphExpansion*proto.Size(p.graph)
		c.plans.Put(key, p, int64(size)+p.files.Bytes())
	}
	return outcome, err
}

// repeated notes a run of a statement, and reports whether two others came shortly before it. One would not do:
// among thousands of random literals a second, some recur by chance.
func (c *planCache) repeated(key planKey) bool {
	hash := maphash.Comparable(c.seed, key)
	slot, once := &c.seen[hash%sightings], uint32(hash>>32)&^1
	twice := once | 1
	if slot.Load() == twice {
		return true
	}
	if !slot.CompareAndSwap(once, twice) {
		slot.Store(once)
	}
	return false
}

func (p cachedPlan) holds(r *run) bool {
	return p.directory == workingDirectory() && p.files.HoldIn(r.ctx, r.env.Files)
}

// hasBundlesOf reports whether the names of a graph's bundles still stand for the archives that it was planned with.
func (r *run) hasBundlesOf(g *pb.JobGraph) bool {
	for _, planned := range g.GetBundles() {
		if r.env.Bundles == nil {
			return false
		}
		found, err := r.env.Bundles.Find(planned.GetName(), r.env.Config)
		if err != nil || !bytes.Equal(found.Hash[:], planned.GetHash()) {
			return false
		}
	}
	return true
}

// workingDirectory is empty if the directory is gone, and then no relative path can be planned.
func workingDirectory() string {
	directory, _ := syscall.Getwd()
	return directory
}
