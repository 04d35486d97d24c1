package config

import (
	"strings"
	"time"
	_ "time/tzdata" // every machine of a cluster must know the zones, whatever it has installed
)

// LocalTimeZone is the zone in which TIMESTAMP_LTZ values are read and shown.
var LocalTimeZone = register(zoneKind(), spec{
	name: "table.local-time-zone", scope: ScopeJob, fallback: "UTC",
	description: "The time zone in which TIMESTAMP_LTZ values are read, shown and converted.",
})

func zoneKind() kind[*time.Location] {
	return kind[*time.Location]{"a time zone such as UTC, Europe/Berlin or GMT+08:00", ParseZone}
}

// ParseZone reads a zone's name, or a fixed offset such as +08:00 or GMT+08:00.
// It refuses the machine's own zone, on which the members of a cluster may disagree.
func ParseZone(text string) (*time.Location, bool) {
	offset := strings.TrimPrefix(strings.TrimPrefix(text, "GMT"), "UTC")
	if strings.HasPrefix(offset, "+") || strings.HasPrefix(offset, "-") {
		t, err := time.Parse("-07:00", offset)
		_, seconds := t.Zone()
		return time.FixedZone(text, seconds), err == nil
	}
	zone, err := time.LoadLocation(text)
	return zone, err == nil && text != "" && text != "Local"
}
