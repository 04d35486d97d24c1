package writing

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// The directories in testdata were written by releases with each version of the commit record. They must never change.

const (
	wellsBySite = "(name STRING, depth INT, site STRING) PARTITIONED BY (site)"
	storedWells = "Brent|<nil>|x Oseberg|8|y z Troll|7|x"
)

// storedScenarios read a stored table, add to it and overwrite its partition x.
func storedScenarios(t *testing.T, name, declaration string, reads func(want string) map[string]string) []scenario {
	stored := readFiles(t, "testdata/"+name)
	inX := slices.DeleteFunc(slices.Collect(maps.Keys(stored)), func(path string) bool { return !strings.Contains(path, "site=x") })
	return []scenario{
		{name: name + " read", files: stored, sql: []string{declaration}, reads: reads(storedWells)},
		{name: name + " append", files: stored, sql: []string{declaration, "INSERT INTO t# VALUES ('Alba', 9, 'x')"}, reads: reads("Alba|9|x " + storedWells)},
		{name: name + " overwrite", files: stored, sql: []string{declaration, "INSERT OVERWRITE t# VALUES ('Alba', 9, 'x')"}, reads: reads("Alba|9|x Oseberg|8|y z"), gone: inX},
	}
}

func byName(want string) map[string]string { return map[string]string{"SELECT * FROM t#": want} }

func golden(t *testing.T) []scenario {
	unasked, text := readFiles(t, "testdata/version1/unasked-header"), create("(name STRING, depth STRING)", "wells", "csv")
	return slices.Concat(
		storedScenarios(t, "version1/parquet", create(wellsBySite, "wells", "parquet"), both),
		storedScenarios(t, "version1/json", create(wellsBySite, "wells", "json"), both),
		storedScenarios(t, "version1/csv", create(wellsBySite, "wells", "csv"), byName),
		// Only the record says that these files have no header, and that "|" and "-" are their delimiter and NULL.
		storedScenarios(t, "version2/csv", create("", "wells", "csv"), both),
		// Version 1 wrote a header where the first row could pass for one, and nowhere else.
		[]scenario{
			{name: "unasked header", files: unasked, sql: []string{text}, reads: byName("Brent|8 Troll|7 name|depth")},
			{name: "unasked header append", files: unasked, sql: []string{text, "INSERT INTO t# VALUES ('Alba', '9')"}, reads: byName("Alba|9 Brent|8 Troll|7 name|depth")},
			{
				name: "rewrite records the columns", files: unasked, sql: []string{text, "INSERT OVERWRITE t# SELECT * FROM t#"},
				reads: both("Brent|8 Troll|7 name|depth"), gone: slices.DeleteFunc(slices.Collect(maps.Keys(unasked)), isRecord),
			},
		},
	)
}

func TestStoredTablesOfEachVersion(t *testing.T)     { runLocally(t, golden(t)) }
func TestStoredTablesOfEachVersionOnS3(t *testing.T) { runOnS3(t, golden(t)) }
