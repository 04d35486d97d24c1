package syntax

import "testing"

var fromExamples = []example{
	{"c.d.t AS u (x, y)", "(TableRef c.d.t Alias:(Alias u Columns:[x y]))"},
	{"t /*+ OPTIONS('path'='a/*/b') */ semi", "(TableRef t Hints:[(Hint OPTIONS Options:[(Option Key:path Value:a/*/b)])] Alias:semi)"},
	{"'a/*.csv' f /*+ OPTIONS('k'='v') */", "(FileRef Path:a/*.csv Hints:[(Hint OPTIONS Options:[(Option Key:k Value:v)])] Alias:f)"},
	{"a, b JOIN c ON x, d", "(Join CROSS (Join CROSS a (Join INNER b c On:x)) d)"},
	{"a LEFT OUTER JOIN b USING (x, y) RIGHT JOIN c ON z", "(Join RIGHT (Join LEFT a b Using:[x y]) c On:z)"},
	{"a NATURAL FULL JOIN b CROSS JOIN c", "(Join CROSS (Join FULL a b Natural) c)"},
	{"a SEMI JOIN b ON x LEFT ANTI JOIN c ON y", "(Join ANTI (Join SEMI a b On:x) c On:y)"},
	{"a LEFT JOIN b INNER JOIN c ON x ON y", "(Join LEFT a (Join INNER b c On:x) On:y)"},
	{"a JOIN ((b CROSS JOIN c)) ON x", "(Join INNER a (Join CROSS b c) On:x)"},
	{"(a CROSS JOIN b) j", "(AliasedJoin Input:(Join CROSS a b) Alias:j)"},
	{"(VALUES (1)) v (x)", "(DerivedTable (Values Rows:[[1]]) Alias:(Alias v Columns:[x]))"},
	{"(((SELECT 1))) d", "(DerivedTable (Select [1]) Alias:d)"},
	{"((SELECT 1) EXCEPT (SELECT 2)) d", "(DerivedTable (SetOp EXCEPT [(Select [1]) (Select [2])]) Alias:d)"},
	{"((SELECT 1) d CROSS JOIN b)", "(Join CROSS (DerivedTable (Select [1]) Alias:d) b)"},
	{"a, LATERAL (SELECT x)", "(Join CROSS a (DerivedTable Lateral (Select [x])))"},
	{"UNNEST(x) WITH ORDINALITY u", "(Unnest [x] Ordinality Alias:u)"},
	{"LATERAL TABLE(f(x)) u", "(TableFunction Lateral Call:(Call F [x]) Alias:u)"},
	{"range(3)", "(TableFunction Call:(Call RANGE [3]))"},
}

func TestFrom(t *testing.T) {
	checkTrees(t, "SELECT * FROM ", fromExamples, func(s Statement) any { return selectOf(s).From })
}
