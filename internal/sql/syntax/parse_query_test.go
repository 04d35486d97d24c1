package syntax

import "testing"

var queryExamples = []example{
	{"\uFEFF/* a/*.csv */ select\u00a0ALL a b, c AS from, d value; -- done", "(Select [(SelectItem a Alias:b) (SelectItem c Alias:from) (SelectItem d Alias:value)])"},
	{"SELECT DISTINCT *, db.t.*, t.a * 2 FROM t", "(Select Distinct [(Star) (Star Table:db.t) (t.a * 2)] From:t)"},
	{"SELECT a FROM t WHERE b HAVING c WINDOW w AS (ORDER BY d) QUALIFY e",
		"(Select [a] From:t Where:b Having:c Windows:[(NamedWindow w Window:(Window OrderBy:[d]))] Qualify:e)"},
	{"SELECT /*+ broadcast(t, 'u'), fast */ 1", "(Select Hints:[(Hint BROADCAST [t u]) (Hint FAST)] [1])"},
	{"TABLE db.t", "(Select [(Star)] From:db.t)"},
	{"VALUES (1, 2), ROW(3, 4)", "(Values Rows:[[1 2] [3 4]])"},
	{"VALUES 1, (2) + 3, (ROW(4, 5))", "(Values Rows:[[1] [(2 + 3)] [(Row Fields:[4 5])]])"},
	{"WITH RECURSIVE a (x) AS (SELECT 1), b AS MATERIALIZED (SELECT 2) SELECT 3",
		"(Query With:[(CTE a Columns:[x] (Select [1])) (CTE b (Select [2]))] Recursive (Select [3]))"},
	{"SELECT 1 UNION ALL SELECT 2 UNION ALL (SELECT 3) UNION SELECT 4",
		"(SetOp UNION [(SetOp UNION All [(Select [1]) (Select [2]) (Select [3])]) (Select [4])])"},
	{"SELECT 1 EXCEPT SELECT 2 INTERSECT ALL SELECT 3 MINUS SELECT 4",
		"(SetOp EXCEPT [(SetOp EXCEPT [(Select [1]) (SetOp INTERSECT All [(Select [2]) (Select [3])])]) (Select [4])])"},
	{"(SELECT 1 UNION SELECT 2) INTERSECT SELECT 3", "(SetOp INTERSECT [(SetOp UNION [(Select [1]) (Select [2])]) (Select [3])])"},
	{"(SELECT 1 UNION ALL SELECT 2 LIMIT 1) UNION ALL SELECT 3 ORDER BY 1",
		"(Query (SetOp UNION All [(Query (SetOp UNION All [(Select [1]) (Select [2])]) Limit:1) (Select [3])]) OrderBy:[1])"},
	{"((SELECT 1 LIMIT 2))", "(Query (Select [1]) Limit:2)"},
	{"(SELECT 1 LIMIT 2) LIMIT 3", "(Query (Query (Select [1]) Limit:2) Limit:3)"},
	{"SELECT a minus ORDER BY a ASC NULLS LAST, b DESC NULLS FIRST",
		"(Query (Select [(SelectItem a Alias:minus)]) OrderBy:[(OrderItem a Nulls:2) (OrderItem b Desc Nulls:1)])"},
	{"SELECT a LIMIT 1 OFFSET 2", "(Query (Select [a]) Limit:1 Offset:2)"},
	{"SELECT a OFFSET ? LIMIT ?", "(Query (Select [a]) Limit:(Param Index:1) Offset:(Param))"},
	{"SELECT a LIMIT ALL", "(Select [a])"},
	{"SELECT a OFFSET 2 ROWS FETCH NEXT 3 ROWS ONLY", "(Query (Select [a]) Limit:3 Offset:2)"},
	{"SELECT a FETCH FIRST ROW ONLY", "(Query (Select [a]) Limit:1)"},
}

var groupByExamples = []example{
	{"a, (b, c), (), (d) + 1", "(GroupBy [(Grouping Keys:[a]) (Grouping Keys:[b c]) (Grouping) (Grouping Keys:[(d + 1)])])"},
	{"ALL ORDER BY 1", "(GroupBy All)"},
	{"ALL cube", "(GroupBy [(Grouping Keys:[cube])])"},
	{"DISTINCT ROLLUP (a, (b, c))", "(GroupBy Distinct [(Grouping 1 [(Grouping Keys:[a]) (Grouping Keys:[b c])])])"},
	{"GROUPING SETS ((), CUBE (a))", "(GroupBy [(Grouping 3 [(Grouping) (Grouping 2 [(Grouping Keys:[a])])])])"},
}

func TestQueries(t *testing.T) { checkTrees(t, "", queryExamples, whole) }

func TestGroupBy(t *testing.T) {
	checkTrees(t, "SELECT 1 GROUP BY ", groupByExamples, func(s Statement) any { return selectOf(s).GroupBy })
}
