# ARRAY, MAP and ROW values, with NULL and empty at every level.

CREATE VIEW t AS SELECT id, CAST(a AS ARRAY<INT>) AS a, CAST(m AS MAP<STRING, INT>) AS m,
  CAST(r AS ROW<name STRING, pos ROW<x INT, Y DECIMAL(30,1)>, tags ARRAY<STRING>>) AS r
FROM (VALUES
  (1, ARRAY[10, NULL, 30], MAP['k', 1, 'j', NULL], ROW('one', ROW(1, 12345678901234567890123.5), ARRAY['p', 'q'])),
  (2, ARRAY[], MAP[], ROW(NULL, NULL, ARRAY[])),
  (3, NULL, NULL, NULL),
  (4, ARRAY[4], MAP['z', 9], ROW('', ROW(NULL, 2), ARRAY[NULL]))) AS v(id, a, m, r)

SELECT * FROM t
---- columns
id INT | a ARRAY<INT> | m MAP<STRING, INT> | r ROW<`name` STRING, `pos` ROW<`x` INT, `Y` DECIMAL(30,1)>, `tags` ARRAY<STRING>>
1 | [10,null,30] | {"k":1,"j":null} | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]}
2 | [] | {} | {"name":null,"pos":null,"tags":[]}
3 | NULL | NULL | NULL
4 | [4] | {"z":9} | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]}

# Fields and subscripts.
SELECT id, r.name, t.r.pos.x, R.POS.y, r.tags[2], a[1], a[id], a[id - 2], a[NULL], m['k'], m['nothing'] FROM t
---- columns
id INT | name STRING | x INT | Y DECIMAL(30,1) | EXPR$4 STRING | EXPR$5 INT | EXPR$6 INT | EXPR$7 INT | EXPR$8 INT | EXPR$9 INT | EXPR$10 INT
1 | one | 1 | 12345678901234567890123.5 | q | 10 | 10 | NULL | NULL | 1 | NULL
2 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
4 | '' | NULL | 2.0 | NULL | 4 | NULL | NULL | NULL | NULL | NULL

SELECT id, r['name'], r['pos']['x'], r['tags'][1] FROM t WHERE id IN (1, 3)
----
1 | one | 1 | p
3 | NULL | NULL | NULL

SELECT r['nme'] FROM t
---- error
line 1, column 10: no field "nme"

SELECT id, r.pos.* FROM t WHERE r.name IS NOT NULL
----
1 | 1 | 12345678901234567890123.5
4 | NULL | 2.0

SELECT r.name FROM (SELECT 'table' AS name, CAST(ROW('field') AS ROW<name STRING>) AS r) AS r
----
table

SELECT ARRAY[r, NULL][1].pos.x, ARRAY[r, NULL][2].name, ARRAY[a, ARRAY[id]][2][1], MAP[id, a][4][1], MAP[1.5, 'x'][1] FROM t
----
1 | NULL | 1 | NULL | NULL
NULL | NULL | 2 | NULL | NULL
NULL | NULL | 3 | NULL | NULL
NULL | NULL | 4 | 4 | NULL

SELECT r AS s FROM t WHERE id > 2 ORDER BY s.name DESC
---- ordered
{"name":"","pos":{"x":null,"Y":2.0},"tags":[null]}
NULL

SELECT r.pos.x, COUNT(*) FROM t GROUP BY r.pos.x
----
1 | 1
NULL | 3

SELECT r.nmae FROM t
---- error
line 1, column 10: no field "nmae" in ROW<`name` STRING, `pos` ROW<`x` INT, `Y` DECIMAL(30,1)>, `tags` ARRAY<STRING>>; did you mean "name"?

SELECT t.r.name.first FROM t
---- error
line 1, column 17: no field "first": the value is STRING, not a ROW

SELECT a.x FROM t
---- error
line 1, column 10: no field "x": the value is ARRAY<INT>, not a ROW; use a subscript or UNNEST

SELECT t.nope.x FROM t
---- error
line 1, column 10: no column "nope" in t

SELECT CAST(ROW(1, 2) AS ROW<ab INT, AB INT>).Ab
---- error
line 1, column 47: field "Ab" is ambiguous: it could be "ab" or "AB"

SELECT CAST(NULL AS ROW<a INT, a INT>)
---- error
line 1, column 32: field "a" appears twice in the ROW

SELECT a[0] FROM t
---- error
line 1, column 9: the positions of an array start at 1, so none is 0

SELECT a['x'] FROM t
---- error
line 1, column 9: ARRAY<INT> cannot take a subscript of type CHAR(1); write array[integer] or map[key]

# Functions.
SELECT id, CARDINALITY(a), CARDINALITY(m), ARRAY_CONTAINS(a, 30.0), ARRAY_CONTAINS(a, NULL), ARRAY_JOIN(a, '-'), ARRAY_JOIN(a, '-', '?'),
  MAP_KEYS(m), MAP_VALUES(m), a IS NULL, r IS NOT NULL, r.pos IS NULL FROM t
----
1 | 3 | 2 | true | true | 10-30 | 10-?-30 | ["k","j"] | [1,null] | false | true | false
2 | 0 | 0 | false | false | '' | '' | [] | [] | false | true | true
3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | true | false | true
4 | 1 | 1 | false | false | 4 | 4 | ["z"] | [9] | false | true | false

SELECT SPLIT(s, d) FROM (VALUES ('a,b,', ','), ('', ','), (NULL, ','), ('a', NULL), ('hé', ''), ('aaa', 'aa'), ('x', '--')) AS v(s, d)
----
NULL
NULL
["","a"]
["a","b",""]
["h","é"]
["x"]
[]

SELECT id, ELEMENT(a) FROM t WHERE id > 1
----
2 | NULL
3 | NULL
4 | 4

SELECT ELEMENT(a) FROM t
---- error
line 1, column 8: ELEMENT: the array has 3 elements, not one

SELECT MAP['a', 1, 'b', 2, 'a', 3], MAP[id, 'x', 1, 'y'] FROM t WHERE id < 3
----
{"b":2,"a":3} | {"1":"y"}
{"b":2,"a":3} | {"2":"x","1":"y"}

SELECT MAP[r.name, 1] FROM t
---- error
line 1, column 8: a MAP cannot have a NULL key

SELECT ARRAY[1, DATE '2024-01-01']
---- error
line 1, column 8: the elements of ARRAY: INT and DATE have no common type; add a CAST

SELECT id, COALESCE(a, ARRAY[0.5]), CASE WHEN id < 2 THEN m WHEN id = 2 THEN NULL ELSE MAP['else', id] END, COALESCE(r.pos, ROW(id, id)) FROM t
----
1 | [10.0,null,30.0] | {"k":1,"j":null} | {"x":1,"Y":12345678901234567890123.5}
2 | [] | NULL | {"x":2,"Y":2.0}
3 | [0.5] | {"else":3} | {"x":3,"Y":3.0}
4 | [4.0] | {"else":4} | {"x":null,"Y":2.0}

SELECT COALESCE(a, 'x') FROM t
---- error
line 1, column 8: ARRAY<INT> and CHAR(1) have no common type; add a CAST

SELECT a || a FROM t
---- error
line 1, column 10: cannot apply || to (ARRAY<INT>, ARRAY<INT>)

# Casts.
SELECT CAST(a AS STRING), CAST(m AS STRING), CAST(r AS STRING), CAST(a AS ARRAY<STRING>), CAST(r.pos AS ROW<u DOUBLE, v STRING>) FROM t
----
NULL | NULL | NULL | NULL | NULL
[10, NULL, 30] | {k=1, j=NULL} | (one, (1, 12345678901234567890123.5), [p, q]) | ["10",null,"30"] | {"u":1.0,"v":"12345678901234567890123.5"}
[4] | {z=9} | (, (NULL, 2.0), [NULL]) | ["4"] | {"u":null,"v":"2.0"}
[] | {} | (NULL, NULL, []) | [] | NULL

SELECT CAST(ROW(TRUE, X'01ff', TIMESTAMP '2024-02-29 01:02:03.120', 1.5e0) AS STRING), CAST(ARRAY[100] AS VARCHAR(3))
----
(TRUE, x'01ff', 2024-02-29 01:02:03.120, 1.5) | [10

SELECT TRY_CAST(a AS ARRAY<ROW<n INT>>) FROM (VALUES (ARRAY[ROW('1'), NULL]), (ARRAY[ROW('2'), ROW('x')])) AS v(a)
----
NULL
[{"n":1},null]

SELECT CAST(a AS ARRAY<INT>) FROM (VALUES (1, ARRAY['1']), (2, ARRAY['x'])) AS v(id, a) WHERE id = 1
----
[1]

SELECT CAST(ARRAY['x'] AS ARRAY<INT>)
---- error
line 1, column 8: cannot cast 'x' to INT

SELECT CAST(MAP[1.1, 1, 1.2, 2] AS MAP<INT, INT>)
---- error
line 1, column 8: cannot cast a map to MAP<INT, INT>: two of its keys become equal

SELECT CAST(r AS ROW<name STRING>) FROM t
---- error
line 1, column 8: cannot cast ROW<`name` STRING, `pos` ROW<`x` INT, `Y` DECIMAL(30,1)>, `tags` ARRAY<STRING>> to ROW<`name` STRING>

SELECT CAST(ROW(1) AS ROW<first INT>) UNION ALL SELECT CAST(ROW(2) AS ROW<other INT>) UNION ALL SELECT NULL
---- columns
EXPR$0 ROW<`first` INT>
NULL
{"first":1}
{"first":2}

SELECT a FROM t WHERE id = 1 UNION ALL SELECT ARRAY[1.5] UNION ALL SELECT ARRAY[]
---- columns
a ARRAY<DECIMAL(11,1)>
[1.5]
[10.0,null,30.0]
[]

# Nested values are no keys.
SELECT * FROM t WHERE a = ARRAY[4]
---- error
line 1, column 25: cannot apply = to (ARRAY<INT>, ARRAY<INT>); it takes a = b, of comparable types

SELECT a FROM t GROUP BY a
---- error
line 1, column 26: GROUP BY over ARRAY<INT> is not supported

SELECT id FROM t ORDER BY r
---- error
line 1, column 27: ORDER BY over ROW<`name` STRING, `pos` ROW<`x` INT, `Y` DECIMAL(30,1)>, `tags` ARRAY<STRING>> is not supported

SELECT DISTINCT m FROM t
---- error
line 1, column 1: DISTINCT over MAP<STRING, INT> is not supported

SELECT 1 FROM t JOIN t AS u USING (a)
---- error
line 1, column 36: cannot apply = to (ARRAY<INT>, ARRAY<INT>); it takes a = b, of comparable types

SELECT id FROM t WHERE a IN (SELECT a FROM t)
---- error
line 1, column 26: cannot apply = to (ARRAY<INT>, ARRAY<INT>); it takes a = b, of comparable types

SELECT a FROM t UNION SELECT a FROM t
---- error
line 1, column 17: DISTINCT over ARRAY<INT> is not supported

# As payload.
SELECT t.id, t.a, t.r, u.id, u.m, u.r FROM t FULL JOIN t AS u ON t.id = u.id + 2
----
1 | [10,null,30] | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]} | NULL | NULL | NULL
2 | [] | {"name":null,"pos":null,"tags":[]} | NULL | NULL | NULL
3 | NULL | NULL | 1 | {"k":1,"j":null} | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]}
4 | [4] | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]} | 2 | {} | {"name":null,"pos":null,"tags":[]}
NULL | NULL | NULL | 3 | NULL | NULL
NULL | NULL | NULL | 4 | {"z":9} | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]}

SELECT t.id, u.r.pos.x, u.a[1], u.r.tags FROM t LEFT JOIN t AS u ON t.id > u.id + 2
----
1 | NULL | NULL | NULL
2 | NULL | NULL | NULL
3 | NULL | NULL | NULL
4 | 1 | 10 | ["p","q"]

SELECT t.m, u.r FROM t RIGHT JOIN t AS u ON t.a[1] = u.id AND t.m['z'] > u.id
----
NULL | NULL
NULL | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]}
NULL | {"name":null,"pos":null,"tags":[]}
{"z":9} | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]}

SELECT id, a, m, r FROM t WHERE id <> 2 ORDER BY id DESC LIMIT 3
---- ordered
4 | [4] | {"z":9} | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]}
3 | NULL | NULL | NULL
1 | [10,null,30] | {"k":1,"j":null} | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]}

SELECT id, m, LAG(a) OVER w, LEAD(r) OVER w, FIRST_VALUE(m) OVER w, ARRAY_AGG(id) OVER w, COUNT(r) OVER w FROM t WINDOW w AS (ORDER BY id)
----
1 | {"k":1,"j":null} | NULL | {"name":null,"pos":null,"tags":[]} | {"k":1,"j":null} | [1] | 1
2 | {} | [10,null,30] | NULL | {"k":1,"j":null} | [1,2] | 2
3 | NULL | [] | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]} | {"k":1,"j":null} | [1,2,3] | 2
4 | {"z":9} | NULL | NULL | {"k":1,"j":null} | [1,2,3,4] | 3

SELECT id, (SELECT r FROM t AS u WHERE u.id = t.id - 1), (SELECT a FROM t WHERE id = 4) FROM t
----
1 | NULL | [4]
2 | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]} | [4]
3 | {"name":null,"pos":null,"tags":[]} | [4]
4 | NULL | [4]

# Aggregates.
SELECT ARRAY_AGG(a ORDER BY id), ARRAY_AGG(r.pos ORDER BY id DESC), ARRAY_AGG(DISTINCT r.pos.x ORDER BY r.pos.x), COUNT(m),
  ARRAY_AGG(r.name ORDER BY id) IGNORE NULLS, ARRAY_AGG(id) FILTER (WHERE id > 9), LAST_VALUE(m ORDER BY id), FIRST_VALUE(r.tags ORDER BY id) FROM t
----
[[10,null,30],[],null,[4]] | [{"x":null,"Y":2.0},null,null,{"x":1,"Y":12345678901234567890123.5}] | [null,1] | 3 | ["one",""] | NULL | {"z":9} | ["p","q"]

SELECT id, ANY_VALUE(r), ARRAY_AGG(m) FROM t GROUP BY id
----
1 | {"name":"one","pos":{"x":1,"Y":12345678901234567890123.5},"tags":["p","q"]} | [{"k":1,"j":null}]
2 | {"name":null,"pos":null,"tags":[]} | [{}]
3 | NULL | [null]
4 | {"name":"","pos":{"x":null,"Y":2.0},"tags":[null]} | [{"z":9}]

SELECT id, ARRAY_AGG(id), COUNT(DISTINCT a[1]) FROM t WHERE id = 1 GROUP BY ROLLUP (id)
----
1 | [1] | 1
NULL | [1] | 1

CREATE TABLE declared (a ARRAY<INT>, m MAP<STRING, ARRAY<DATE>>, r ROW<x INT, `y z` ROW<w STRING>>) WITH ('path' = '$DIR/none', 'format' = 'parquet')

DESCRIBE declared
---- ordered
a | ARRAY<INT> | true | NULL | NULL | NULL
m | MAP<STRING, ARRAY<DATE>> | true | NULL | NULL | NULL
r | ROW<`x` INT, `y z` ROW<`w` STRING>> | true | NULL | NULL | NULL
