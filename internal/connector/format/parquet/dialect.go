package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
)

// dialect is what a file's writer means by its dates and timestamps, beyond what the schema says.
type dialect struct {
	// int96IsInstant is false where an INT96 is the reading of a clock.
	int96IsInstant bool
	// spark marks a file as Spark wrote it, whose timestamps count microseconds.
	spark bool
	// nanosHaveInfinity tells that the extreme counts of nanoseconds are not the dates in 1677 and 2262 that they spell.
	nanosHaveInfinity bool
	// These are the calendars of DATE, of instants in an INT64, and of INT96.
	dates, instants, int96s calendar
}

// calendar says how days before 1582-10-15 are counted.
type calendar uint8

const (
	gregorian calendar = iota
	// julian is the hybrid calendar of old Java, which is Julian before that day.
	julian
	// julianZoneless is julian in a zone that the file does not name. Old Java also gave zones other offsets before 1900.
	julianZoneless
	// doubtful is perhaps julian, or julian in a zone other than UTC.
	doubtful
)

func (d *dialect) int96Type() types.Type {
	t := types.Type{Kind: types.Timestamp, Precision: types.NanoPrecision}
	if d.int96IsInstant {
		t.Kind = types.TimestampLTZ
	}
	if d.spark {
		t.Precision = types.MicroPrecision
	}
	return t
}

func (p Format) dialectOf(meta *fileMetadata) dialect {
	note := func(key string) (string, bool) {
		at := slices.IndexFunc(meta.Notes, func(n keyValue) bool { return n.Key == key })
		if at < 0 {
			return "", false
		}
		return meta.Notes[at].Value, true
	}
	version, versioned := note("org.apache.spark.version")
	_, hasSparkSchema := note("org.apache.spark.sql.parquet.row.metadata")
	// Spark, Hive and Flink write through this library, and all store instants.
	java := strings.HasPrefix(meta.Writer, "parquet-mr")
	d := dialect{
		int96IsInstant: p.zone == localZone || p.zone == writersZone && (java || versioned || hasSparkSchema),
		spark:          java && versioned, nanosHaveInfinity: strings.HasPrefix(meta.Writer, "DuckDB"),
	}
	if proleptic, _ := note("writer.date.proleptic"); proleptic == "false" { // Hive's
		d.dates = julian
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		if versioned || hasSparkSchema && java {
			d.dates, d.instants, d.int96s = doubtful, doubtful, doubtful
		}
		return d
	}
	legacy := doubtful
	switch zone, named := note("org.apache.spark.timeZone"); {
	case slices.Contains([]string{"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}, zone), !named && p.zone == utcZone:
		legacy = julian
	case !named:
		legacy = julianZoneless
	}
	if _, marked := note("org.apache.spark.legacyDateTime"); marked || major < 3 {
		d.dates, d.instants = julian, legacy
	}
	if _, marked := note("org.apache.spark.legacyINT96"); marked || major < 3 || major == 3 && minor < 1 {
		d.int96s = legacy
	}
	return d
}
