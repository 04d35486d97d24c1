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

// ParseZone reads a zone's name, or a fixed offset such as +08:00, GMT+0800 or GMT+8.
// It refuses the machine's own zone, on which the members of a cluster may disagree.
func ParseZone(text string) (*time.Location, bool) {
	offset := strings.TrimPrefix(strings.TrimPrefix(text, "GMT"), "UTC")
	if strings.HasPrefix(offset, "+") || strings.HasPrefix(offset, "-") {
		if len(offset) == len("+8") {
			offset = offset[:1] + "0" + offset[1:]
		}
		for _, layout := range []string{"-07:00", "-0700", "-07"} {
			if t, err := time.Parse(layout, offset); err == nil {
				_, seconds := t.Zone()
				return time.FixedZone(text, seconds), true
			}
		}
		return nil, false
	}
	zone, err := time.LoadLocation(text)
	return zone, err == nil && text != "" && text != "Local"
}
