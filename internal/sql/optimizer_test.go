package sql

import (
	"fmt"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"google.golang.org/protobuf/proto"
)

func repeated(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func TestManyTablesJoinWithoutCrossProducts(t *testing.T) {
	e, _ := newEngine(t)
	for name, edge := range map[string]func(i, tables int) string{
		// The stride keeps the tables that are joined apart in the FROM list.
		"chain":   func(i, tables int) string { return fmt.Sprintf("t%d.id = t%d.shop", i*7%tables, (i+1)*7%tables) },
		"star":    func(i, tables int) string { return fmt.Sprintf("t%d.shop = t%d.id + %d", tables-1, i, i) },
		"one key": func(i, tables int) string { return fmt.Sprintf("t%d.id = t%d.id", i*7%tables, (i+1)*7%tables) },
	} {
		for _, tables := range []int{3, 12, 13, 64, 200} {
			from := repeated(tables, ", ", func(i int) string { return fmt.Sprintf("sales t%d", i) })
			where := repeated(tables-1, " AND ", func(i int) string { return edge(i, tables) })
			keyed := 0
			for _, v := range prepare(t, e, "SELECT COUNT(*) FROM "+from+" WHERE "+where).Graph.GetVertices() {
				for _, op := range v.GetOperators() {
					if join := op.GetJoin(); len(join.GetKeys()) > 0 && join.GetKind() == pb.Join_INNER {
						keyed++
					}
				}
			}
			if keyed != tables-1 {
				t.Errorf("%s of %d tables has %d joins with keys", name, tables, keyed)
			}
		}
	}
}

func TestLargeConditionsAreNotMultiplied(t *testing.T) {
	e, _ := newEngine(t)
	list := repeated(100_000, ",", func(i int) string { return fmt.Sprint(i) })
	branches := repeated(2000, " UNION ALL ", func(i int) string { return fmt.Sprintf("SELECT v + %d AS n FROM small", i) })
	pairs := repeated(5000, " OR ", func(i int) string { return fmt.Sprintf("v = id AND k = 'k%d' AND city = 'c%d'", i, i) })
	for name, query := range map[string]string{
		"list over a union": "SELECT n FROM (" + branches + ") WHERE n IN (" + list + ")",
		"list on a key":     "SELECT k FROM small, shops, sales WHERE v = shops.id AND v = shop AND v IN (" + list + ")",
		"OR over a join":    "SELECT k FROM small, shops WHERE " + pairs,
	} {
		if size := proto.Size(prepare(t, e, query).Graph); size > 10*len(query) {
			t.Errorf("%s: %d bytes of SQL make a graph of %d", name, len(query), size)
		}
	}
}

func TestConditionsOfAChainStopGrowing(t *testing.T) {
	e, _ := newEngine(t)
	query := "WITH c0 AS (SELECT v FROM small), " +
		repeated(300, ", ", func(i int) string { return fmt.Sprintf("c%d AS (SELECT v + 1 AS v FROM c%d WHERE v > 0)", i+1, i) }) +
		" SELECT v FROM c300"
	if size := proto.Size(prepare(t, e, query).Graph); size > 100*len(query) {
		t.Errorf("%d bytes of SQL make a graph of %d", len(query), size)
	}
}

func TestLongConstantsStayOutOfTheGraph(t *testing.T) {
	e, _ := newEngine(t)
	query := "SELECT " + repeated(50, ", ", func(i int) string { return fmt.Sprintf("REPEAT('x', %d)", 1<<20+i) })
	if size := proto.Size(prepare(t, e, query).Graph); size > 5<<20 {
		t.Errorf("the graph has %d bytes", size)
	}
}

func BenchmarkPrepareJoinOf64(b *testing.B) {
	e, _ := newEngine(b)
	e.plans.enabled = false
	query := "SELECT COUNT(*) FROM " + repeated(64, ", ", func(i int) string { return fmt.Sprintf("shops t%d", i) }) +
		" WHERE " + repeated(63, " AND ", func(i int) string { return fmt.Sprintf("t%d.id = t%d.id", i*7%64, (i+1)*7%64) })
	for b.Loop() {
		prepare(b, e, query)
	}
}
