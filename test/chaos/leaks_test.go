//go:build chaos && linux

package chaos

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// idleGauges are zero while no job runs.
var idleGauges = map[role][]string{
	leader: {"flott_jobs_running", "flott_jobs_queued", "flott_queue_bytes", "flott_memory_granted_bytes", "flott_result_buffer_bytes"},
	taskManager: {
		"flott_taskmanager_slots_used", "flott_taskmanager_cpu_tokens_used", "flott_taskmanager_memory_used_bytes", "flott_taskmanager_spill_files",
	},
}

// checkQuiet waits for everything to come back, while the clients that vanished still have their connections.
func (r *run) checkQuiet(usual map[role]usage) {
	r.note("quiet spell")
	r.awaitWhole()
	r.await("the slots and the memory to come back", r.idle)
	r.auditQuietly(r.books.current())
	r.await("the files to be removed", r.tidy)
	r.await("the plans and manifests to be removed", r.storesEmpty)
	r.abandoned.close()
	r.await("the goroutines and descriptors to come back", func() (excess error) {
		r.http.CloseIdleConnections()
		for _, n := range r.nodes() {
			role := r.roleOf(n)
			now, err := r.usageOf(n)
			excess = errors.Join(excess, err, wantTrue(now.goroutines <= usual[role].goroutines && now.descriptors <= usual[role].descriptors,
				"%s has %+v, and a %s had %+v at the start", n.name, now, role, usual[role]))
		}
		return excess
	})
}

func (r *run) idle() (busy error) {
	led := false
	for _, n := range r.nodes() {
		role := r.roleOf(n)
		metrics, err := r.get(n, "/metrics")
		sample := func(name string) string {
			_, rest, _ := strings.Cut(string(metrics), "\n"+name+" ")
			value, _, _ := strings.Cut(rest, "\n")
			return value
		}
		busy = errors.Join(busy, err, wantTrue(role != "", "%s is not ready", n.name))
		for _, gauge := range idleGauges[role] {
			busy = errors.Join(busy, wantTrue(sample(gauge) == "0", "%s has %s %s", n.name, gauge, sample(gauge)))
		}
		if role == leader {
			led = true
			free, all := sample("flott_slots_free"), sample("flott_slots")
			busy = errors.Join(busy, wantTrue(free == all, "%s of %s slots are free", free, all))
		}
	}
	return errors.Join(busy, wantTrue(led, "nobody leads"))
}

// tidy looks for spill files, checkpoints and staged files.
func (r *run) tidy() error {
	used, left := r.disk.used()
	left = errors.Join(left, wantTrue(used == 0, "%d bytes of the spill disk are in use", used))
	for _, pattern := range []string{r.disk.dir + "/*spill*", r.checkpoints + "/*"} {
		paths, err := filepath.Glob(pattern)
		left = errors.Join(left, err, wantTrue(len(paths) == 0, "left over: %s", paths))
	}
	for _, l := range r.books {
		entries := l.snapshot()
		// A TaskManager that wakes after its job has ended may leave an empty directory, which a write removes a day later.
		staged, err := filepath.Glob(filepath.Join(l.dir, "_flott", "*", "*"))
		left = errors.Join(left, err)
		for _, path := range staged {
			left = errors.Join(left, wantTrue(entries[filepath.Base(filepath.Dir(path))].mayLeaveFiles, "left over: %s", path))
		}
	}
	return left
}

// strays are the files of plans and manifests that a leader wrote as it was deposed. They stay until the next change of leader.
type strays struct {
	epoch int64
	paths []string
}

func (r *run) storesEmpty() error {
	var paths []string
	for _, shelf := range []string{"plans", "checkpoints"} {
		keys, err := r.etcd.Client.Get(r.t.Context(), "/flott/default/stores/"+shelf+"/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
		if err != nil {
			return err
		} else if len(keys.Kvs) > 0 {
			return fmt.Errorf("left over in etcd: %s", keys.Kvs[0].Key)
		}
		found, err := filepath.Glob(filepath.Join(r.dir, "storage", "default", "etcd", shelf, "*"))
		if paths = append(paths, found...); err != nil {
			return err
		}
	}
	epoch := r.viewOf(r.jobManagers[0]).Epoch
	if epoch == 0 {
		return errors.New("nobody leads")
	}
	for _, path := range paths {
		if old, newTerm := slices.Contains(r.strays.paths, path), epoch != r.strays.epoch; old == newTerm {
			return fmt.Errorf("left over: %s", path)
		}
	}
	r.strays = strays{epoch, paths}
	return nil
}

// usage is what a daemon holds, apart from what waits in a bounded pool: HTTP connections, and a TaskManager's idle goroutines.
type usage struct{ goroutines, descriptors int }

var (
	idleServer = regexp.MustCompile(`bufio\.\(\*Reader\)\.Peek.*\n#\s+\S+\s+net/http\.\(\*conn\)\.serve`)
	idleReader = regexp.MustCompile(`bufio\.\(\*Reader\)\.Peek.*\n#\s+\S+\s+net/http\.\(\*persistConn\)\.readLoop`)
	idleWorker = regexp.MustCompile(`^.*\n#\s+\S+\s+\S+/taskmanager\.\(\*goroutinePool\)\.serve`)
)

func (c *cluster) usageOf(n *node) (usage, error) {
	profile, err := c.get(n, "/debug/pprof/goroutine?debug=1")
	if err != nil {
		return usage{}, err
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", n.daemon.Load().Pid()))
	u := usage{descriptors: len(descriptors)}
	_, stacks, _ := strings.Cut(string(profile), "\n")
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		first, _, _ := strings.Cut(stack, " ")
		count, _ := strconv.Atoi(first)
		switch {
		case idleWorker.MatchString(stack):
		case idleServer.MatchString(stack):
			u.descriptors -= count
		case idleReader.MatchString(stack):
			// A writer goes with each reader.
			u.descriptors, u.goroutines = u.descriptors-count, u.goroutines-count
		default:
			u.goroutines += count
		}
	}
	return u, err
}

// measureUsage returns what an idle daemon holds in each role, once that has stopped changing.
func (r *run) measureUsage() (usual map[role]usage) {
	r.await("the daemons to come to rest", func() error {
		time.Sleep(5 * breath)
		err, earlier := r.idle(), usual
		usual = map[role]usage{}
		for _, n := range r.nodes() {
			role := r.roleOf(n)
			now, failure := r.usageOf(n)
			usual[role] = usage{max(usual[role].goroutines, now.goroutines), max(usual[role].descriptors, now.descriptors)}
			err = errors.Join(err, failure)
		}
		return errors.Join(err, wantTrue(len(usual) == 3 && maps.Equal(usual, earlier), "%+v became %+v", earlier, usual))
	})
	r.note("at rest: %+v", usual)
	return usual
}
