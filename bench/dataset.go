package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// copyOptions says how DuckDB writes each format.
var copyOptions = map[string]string{
	"parquet": "FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 122880",
	"csv":     "FORMAT csv, HEADER false",
}

// generatorMemory bounds DuckDB's buffers while it generates. The rest of the data waits on disk.
const generatorMemory = "2GB"

// dataset is a suite's tables at one scale, as a file each.
type dataset struct {
	suite       suite
	scale       float64
	dir, format string
	tables      []table
}

type table struct {
	name    string
	columns string // as CREATE TABLE lists them
	fields  string // as read_csv does
}

// describeDataset learns the tables by creating them empty in db, and drops them again.
func describeDataset(db *duckDB, s suite, scale float64, root, format string) (dataset, error) {
	dir, err := filepath.Abs(filepath.Join(root, fmt.Sprintf("%s-sf%g", s.name, scale)))
	if err != nil {
		return dataset{}, err
	}
	if err := db.execute(s.fill(0)...); err != nil {
		return dataset{}, err
	}
	described, err := db.query(`SELECT table_name, string_agg(column_name || ' ' || data_type, ', ' ORDER BY column_index),
		string_agg(column_name || ': ''' || data_type || '''', ', ' ORDER BY column_index)
		FROM duckdb_columns() WHERE NOT internal GROUP BY 1 ORDER BY 1`)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{suite: s, scale: scale, dir: dir, format: format}
	for _, row := range described.Rows {
		d.tables = append(d.tables, table{*row[0], *row[1], *row[2]})
		if err := db.execute("DROP TABLE " + *row[0]); err != nil {
			return dataset{}, err
		}
	}
	return d, nil
}

func (d dataset) path(t table) string { return filepath.Join(d.dir, t.name+"."+d.format) }

func (d dataset) missing() []table {
	return slices.DeleteFunc(slices.Clone(d.tables), func(t table) bool {
		_, err := os.Stat(d.path(t))
		return err == nil
	})
}

// generate writes the files that are missing. A file gets its name only when it is whole, so an interrupted run
// leaves nothing that a later one would take for data.
func (d dataset) generate(ctx context.Context, program string) error {
	if len(d.missing()) == 0 {
		return nil
	}
	if err := os.MkdirAll(d.dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(d.dir, ".lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another run is generating %s", d.dir)
	}
	defer lock.Close()
	scratch := filepath.Join(d.dir, ".unfinished")
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	if err := os.Mkdir(scratch, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprintf(os.Stderr, "Generating %s files in %s\n", d.format, d.dir)
	db, err := startDuckDB(ctx, program, scratch)
	if err != nil {
		return err
	}
	defer db.stop()
	if err := d.fill(db, filepath.Join(scratch, "generated.db")); err != nil {
		return err
	}
	unfinished := filepath.Join(scratch, "table")
	for _, t := range d.missing() {
		if err := db.execute(fmt.Sprintf("COPY %s TO %s (%s)", t.name, quote(unfinished), copyOptions[d.format])); err != nil {
			return err
		}
		if err := os.Rename(unfinished, d.path(t)); err != nil {
			return err
		}
	}
	return nil
}

// fill creates the tables in a database file, which takes about 1.2 GB for each unit of scale. Compressing it would
// take longer than generating it, and a second thread would only spin.
func (d dataset) fill(db *duckDB, path string) error {
	setUp := []string{
		"SET memory_limit = " + quote(generatorMemory), "SET force_compression = 'uncompressed'", "SET threads = 1",
		"ATTACH " + quote(path) + " AS generated", "USE generated",
	}
	return db.execute(slices.Concat(setUp, d.suite.fill(d.scale), []string{"RESET threads"})...)
}

// view declares a table to DuckDB.
func (d dataset) view(t table) string {
	source := quote(d.path(t))
	if d.format == "csv" {
		source = fmt.Sprintf("read_csv(%s, header = false, auto_detect = false, columns = {%s})", source, t.fields)
	}
	return fmt.Sprintf("CREATE VIEW %s AS FROM %s", t.name, source)
}

// declaration declares a table to Flott.
func (d dataset) declaration(t table) string {
	return fmt.Sprintf("CREATE TABLE %s (%s) WITH ('path' = %s, 'format' = '%s')",
		t.name, strings.ReplaceAll(t.columns, "VARCHAR", "STRING"), quote(d.path(t)), d.format)
}
