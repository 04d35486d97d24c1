package config

import (
	"testing"
	"time"
)

func TestZoneOffsets(t *testing.T) {
	for text, want := range map[string]int{"GMT+9": 540, "UTC-03": -180, "+0530": 330, "GMT-03:30": -210, "GMT-0": 0} {
		zone, ok := ParseZone(text)
		if !ok {
			t.Fatalf("%s was refused", text)
		}
		if _, seconds := time.Unix(0, 0).In(zone).Zone(); seconds != want*60 {
			t.Errorf("%s is %d seconds east", text, seconds)
		}
	}
	for _, text := range []string{"GMT+", "GMT+x", "+530", "+99", "Local"} {
		if _, ok := ParseZone(text); ok {
			t.Errorf("%s was taken", text)
		}
	}
}
