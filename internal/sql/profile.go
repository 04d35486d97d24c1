package sql

import (
	"fmt"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/jobstats"
	"github.com/flottdb/flott/internal/base/xslices"
)

// Profile is what the job of an EXPLAIN ANALYZE or a CREATE TABLE AS did.
type Profile struct {
	Elapsed                                  time.Duration
	TaskManagers                             int
	PeakMemory, ExchangedBytes, SpilledBytes int64
	WrittenRows                              int64
	Phases                                   []jobstats.Phase
	TaskManagerPhases                        []jobstats.TaskManagerPhases
	// Steps has, for each vertex of the graph, its source and then its operators.
	Steps [][]jobstats.Step
}

func (p Profile) note(vertex, step int) string {
	s := p.Steps[vertex][step]
	text := fmt.Sprintf("  (rows: %d, bytes: %s, time: %s", s.Rows, formatBytes(s.Bytes), formatDuration(s.Busy))
	if s.FilteredRows > 0 {
		text += fmt.Sprintf(", dropped by join filters: %d", s.FilteredRows)
	}
	if s.SpilledBytes > 0 {
		text += ", spilled: " + formatBytes(s.SpilledBytes)
	}
	if len(s.Sorters) > 0 {
		text += ", sorter: " + strings.Join(s.Sorters, " and ")
	}
	return text + ")"
}

func formatPhases(phases []jobstats.Phase) string {
	parts := xslices.Map(phases, func(phase jobstats.Phase) string { return phase.Name + " " + formatDuration(phase.Duration) })
	return strings.Join(parts, ", ")
}

func (p Profile) summary() string {
	var hosts strings.Builder
	for _, host := range p.TaskManagerPhases {
		fmt.Fprintf(&hosts, "Phases on %s: %s\n", host.ID, formatPhases(host.Phases))
	}
	return fmt.Sprintf("Elapsed: %s\nPhases: %s\n%sTaskManagers: %d\nPeak memory: %s\nExchanged: %s\nSpilled: %s\n",
		formatDuration(p.Elapsed), formatPhases(p.Phases), hosts.String(), p.TaskManagers,
		formatBytes(p.PeakMemory), formatBytes(p.ExchangedBytes), formatBytes(p.SpilledBytes))
}

func formatDuration(d time.Duration) string {
	return fmt.Sprintf("%.3f ms", d.Round(time.Microsecond).Seconds()*1000)
}

func formatBytes(n int64) string {
	for i, unit := range []string{"TiB", "GiB", "MiB", "KiB"} {
		if size := int64(1) << (40 - 10*i); n >= size {
			return fmt.Sprintf("%.1f %s", float64(n)/float64(size), unit)
		}
	}
	return fmt.Sprintf("%d B", n)
}
