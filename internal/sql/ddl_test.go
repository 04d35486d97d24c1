package sql

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestViewExpansionIsBounded(t *testing.T) {
	for _, test := range []struct {
		query, message string
		levels         int
	}{
		{"SELECT x FROM v%d", "nested more than 64 deep", 64},
		{"SELECT x FROM v%d UNION ALL SELECT x FROM v%[1]d", "expands to more than 2000 views", 10},
	} {
		e := NewEngine(catalog.New(), config.Default())
		create := func(level int) string {
			return fmt.Sprintf("CREATE VIEW v%d AS ", level) + fmt.Sprintf(test.query, level-1)
		}
		prepare(t, e, "CREATE VIEW v0 AS SELECT 1 AS x")
		for level := 1; level < test.levels; level++ {
			prepare(t, e, create(level))
		}
		prepare(t, e, fmt.Sprint("SELECT * FROM v", test.levels-1))
		wantRefusal(t, e, Request{SQL: create(test.levels)}, test.message)
	}
}

func TestOneOfRacingCreatesWins(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	var group sync.WaitGroup
	var won atomic.Int32
	for range 20 {
		group.Go(func() {
			if _, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: "CREATE VIEW v AS SELECT 1"}); err == nil {
				won.Add(1)
			}
		})
	}
	if group.Wait(); won.Load() != 1 {
		t.Errorf("%d succeeded", won.Load())
	}
}

func TestShowCreateCanBeRunAgain(t *testing.T) {
	e, dir := newEngine(t)
	t.Chdir(dir)
	prepare(t, e, "CREATE DATABASE `odd``name`")
	for _, test := range []struct{ kind, definition string }{
		{"TABLE", "(`a``b` STRING NOT NULL COMMENT 'it''s \\', c ROW<`x y` ARRAY<CHAR(2)>, z MAP<STRING, BYTES>>, d TIMESTAMP_LTZ(3), e BYTES, " +
			"PRIMARY KEY (d, e)) COMMENT '''' PARTITIONED BY (d) WITH ('path' = 'it''s', 'format' = 'csv', 'csv.quote-character' = '''')"},
		{"TABLE", "WITH ('path' = 'small.csv')"},
		{"VIEW", "(`select`, b) COMMENT 'c' AS (SELECT 'é' || k, v FROM\"small\") UNION ALL\r\n\tSELECT city, shops.id FROM shops"},
		{"VIEW", "AS TABLE small"},
		{"VIEW", "AS WITH small AS (SELECT v FROM small) SELECT v FROM small WHERE v IN (SELECT id FROM shops)"},
		{"VIEW", "AS SELECT * FROM 'small.csv'"},
	} {
		show, drop := "SHOW CREATE "+test.kind+" default_database.x", "DROP "+test.kind+" default_database.x"
		first := column(inSession(t, e, nil, "CREATE "+test.kind+" x "+test.definition, show), 0)
		t.Run(test.kind, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if second := column(inSession(t, e, nil, drop, "USE `odd``name`", first, "DESCRIBE default_database.x", show), 0); second != first {
				t.Errorf("%s\nbecame\n%s", first, second)
			}
		})
		prepare(t, e, drop)
	}
}
