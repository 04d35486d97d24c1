package complete

import (
	"context"
	"strings"
	"testing"
)

func shop(_ context.Context, sql string) ([][]string, error) {
	return map[string][][]string{
		currentQuery:       {{"shop"}},
		databasesQuery:     {{"old"}, {"shop"}},
		functionsQuery:     {{"COUNT"}, {"||"}},
		tablesQuery:        {{"shop", "orders"}, {"shop", "people"}, {"old", "sales"}},
		columnsQuery:       {{"shop", "orders", "cost"}, {"shop", "orders", "order"}, {"shop", "people", "county"}, {"old", "sales", "sum of"}},
		"DESCRIBE 'f.csv'": {{"field"}},
	}[sql], nil
}

func TestCandidates(t *testing.T) {
	var c Completer
	c.Reset(shop)
	for text, want := range map[string]string{
		"SELECT 1; sel|":           "select",
		"SHOW T|":                  "TABLES",
		"SELECT * FROM |":          "orders people",
		"SELECT * FROM people, o|": "orders old",
		"SELECT * FROM old.|":      "sales",
		"SELECT cou| FROM people":  "county count",
		"SELECT cou| FROM orders; SELECT FROM people": "count",
		"SELECT cos|": "cost",
		"SELECT o.| FROM people p JOIN orders AS o":  "cost `order`",
		"SELECT 1 FROM old.sales WHERE |":            "`sum of` sales",
		"SELECT `su| FROM old.sales":                 "`sum of`",
		"SELECT `su|` FROM old.sales":                "`sum of",
		"SELECT f.| FROM 'f.csv' f":                  "field",
		"SELECT EXTRACT(YEAR FROM cos|) FROM orders": "cost",
		"USE s|":                "shop",
		"SET parallelism.d|":    "'parallelism.default'",
		"RESET 'parallelism.d|": "'parallelism.default'",
		"SET 'rest.po|":         "",
		"SELECT 'cos|":          "",
		"SELECT 1 -- cos|":      "",
		"SELECT /* cos| */":     "",
	} {
		before, after, _ := strings.Cut(text, "|")
		if _, got, note := c.Complete(before+after, len(before)); strings.Join(got, " ") != want || note != "" {
			t.Errorf("%s: got %q, %s", text, got, note)
		}
	}
}

func TestAnyPlaceCanBeCompleted(t *testing.T) {
	var c Completer
	c.Reset(shop)
	const text = "SET 1e;. SELECT `a``b`.\"c\", 1., (x'0' /*+ h */ FROM a.b.c.), E'\\'' ; USE ` ;"
	for end := range len(text) + 1 {
		for cursor := range end + 1 {
			if start, _, _ := c.Complete(text[:end], cursor); start > cursor {
				t.Errorf("%q at %d starts at %d", text[:end], cursor, start)
			}
		}
	}
}

func TestASilentClusterLeavesTheKeywords(t *testing.T) {
	var c Completer
	defer c.Close()
	c.Reset(func(ctx context.Context, _ string) ([][]string, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	const text = "SELECT 1 FROM t WHER"
	if _, got, note := c.Complete(text, len(text)); strings.Join(got, " ") != "WHERE" || !strings.Contains(note, "still reading") {
		t.Errorf("got %q, %s", got, note)
	}
}
