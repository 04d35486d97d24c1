package metamorphic

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// table has a column of each scalar type, a unique id, and a column p of few values by which it may be partitioned.
type table struct {
	name string
	// rows holds each value as a string literal or NULL.
	rows [][]string
}

var (
	idType        = scalarType{column: "id", name: "INT", kind: integer}
	partitionType = scalarType{"p", "INT", integer, strings.Fields("0 1 2")}
	tableColumns  = append(append([]scalarType{idType}, scalarTypes...), partitionType)
)

// randomTables returns tables in ascending size. The first is empty, and the last has more rows than a default batch.
func randomTables(r *rand.Rand) []table {
	var tables []table
	for i, size := range []int{0, 1 + r.IntN(3), 5 + r.IntN(10), 15 + r.IntN(15), 30 + r.IntN(30), 65 + r.IntN(130), 2049 + r.IntN(100)} {
		t := table{name: fmt.Sprint("t", i), rows: make([][]string, size)}
		for row := range t.rows {
			t.rows[row] = []string{quote(fmt.Sprint(row))}
		}
		for _, column := range tableColumns[1:] {
			for row, value := range randomColumn(r, column.values, size) {
				t.rows[row] = append(t.rows[row], value)
			}
		}
		tables = append(tables, t)
	}
	return tables
}

// randomColumn returns values that are uniform, skewed or clustered, with no, some or only NULLs.
func randomColumn(r *rand.Rand, values []string, size int) []string {
	shape, common := r.IntN(3), r.IntN(len(values))
	nulls := pick(r, 0, 0, 0, 0, 0, 0.02, 0.05, 0.05, 0.1, 0.1, 0.1, 0.2, 0.2, 0.5, 0.9, 1)
	column := make([]string, size)
	for row := range column {
		at := r.IntN(len(values))
		if shape == 0 && r.IntN(5) > 0 {
			at = common
		} else if shape == 1 {
			at = row * len(values) / size
		}
		if column[row] = quote(values[at]); r.Float64() < nulls {
			column[row] = "NULL"
		}
	}
	return column
}

// stored is a table in one of the databases, which all hold the same rows.
type stored struct {
	table
	database, dir, format string
	partitioned           bool
}

func (s stored) declaration() string {
	var columns []string
	for _, c := range tableColumns {
		columns = append(columns, c.column+" "+c.name)
	}
	partitions := ""
	if s.partitioned {
		partitions = "PARTITIONED BY (p) "
	}
	return fmt.Sprintf("CREATE TABLE %s.%s (%s) %sWITH ('path' = %s, 'format' = '%s')",
		s.database, s.name, strings.Join(columns, ", "), partitions, quote(s.dir), s.format)
}

// inserts writes the table in two parts, so that it has several files.
func (s stored) inserts() (statements []string) {
	var names, values []string
	for _, c := range tableColumns {
		names, values = append(names, c.column), append(values, c.read(c.column))
	}
	for _, part := range [][][]string{s.rows[:len(s.rows)/50], s.rows[len(s.rows)/50:]} {
		var rows []string
		for _, row := range part {
			rows = append(rows, "("+strings.Join(row, ", ")+")")
		}
		if len(rows) > 0 {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s.%s SELECT %s FROM (VALUES %s) AS v (%s)",
				s.database, s.name, strings.Join(values, ", "), strings.Join(rows, ", "), strings.Join(names, ", ")))
		}
	}
	return statements
}

// shrinkPages rewrites the table's Parquet files with small row groups and pages, which gives pruning something to skip.
func (s stored) shrinkPages(t *testing.T) {
	err := filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".parquet" {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var out bytes.Buffer
		from := parquet.NewReader(bytes.NewReader(content))
		to := parquet.NewWriter(&out, from.Schema(), parquet.MaxRowsPerRowGroup(int64(len(s.rows)/4+2)), parquet.PageBufferSize(len(s.rows)/4+16))
		for row := make([]parquet.Row, 1); ; {
			if n, _ := from.ReadRows(row); n == 0 {
				break
			}
			if _, err := to.WriteRows(row); err != nil {
				return err
			}
		}
		if err := to.Close(); err != nil {
			return err
		}
		return os.WriteFile(path, out.Bytes(), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
}
