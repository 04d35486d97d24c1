//go:build chaos && linux

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// heading is a line of the summary.
type heading string

const (
	answers   heading = "right answers"
	refusals  heading = "errors"
	faults    heading = "faults"
	sightings heading = "seen"

	noLeader    = "no leader reached"
	metFullDisk = "job failed by the full disk"
	spilled     = "job that spilled"
	spread      = "job on every TaskManager"
)

// tally counts what has happened.
type tally struct {
	mu     sync.Mutex
	counts map[heading]map[string]int
}

func (t *tally) add(h heading, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[heading]map[string]int{answers: {}, refusals: {}, faults: {}, sightings: {}}
	}
	t.counts[h][name]++
}

func (t *tally) under(h heading) map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts[h])
}

func (t *tally) count(h heading, name string) int { return t.under(h)[name] }

func (t *tally) total(h heading) (sum int) {
	for _, n := range t.under(h) {
		sum += n
	}
	return sum
}

func (t *tally) String() (text string) {
	for _, h := range []heading{answers, refusals, faults, sightings} {
		var parts []string
		counts := t.under(h)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			parts = append(parts, fmt.Sprint(name, " ", counts[name]))
		}
		text += fmt.Sprintf("  %s (%d): %s\n", h, t.total(h), strings.Join(parts, ", "))
	}
	return text
}
