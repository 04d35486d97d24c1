# EXISTS, IN, ANY, ALL and rows, in three-valued logic.

file t.csv
1,10
2,20
2,21
3,
,50

file u.csv
1,10
1,11
2,20
2,
4,0
,50

CREATE TABLE t (k INT, x INT) WITH ('path' = '$DIR/t.csv', 'format' = 'csv')

CREATE TABLE u (k INT, y INT) WITH ('path' = '$DIR/u.csv', 'format' = 'csv')

SELECT k, x FROM t WHERE EXISTS (SELECT * FROM u WHERE u.k = t.k AND u.y <> t.x)
----
1 | 10
2 | 21

SELECT k, x FROM t WHERE NOT EXISTS (SELECT * FROM u WHERE u.k = t.k AND u.y <> t.x)
----
2 | 20
3 | NULL
NULL | 50

SELECT k, EXISTS (SELECT 1 FROM u WHERE u.k = t.k),
  EXISTS (SELECT MAX(y) FROM u WHERE u.k = t.k),
  EXISTS (SELECT 1 FROM u WHERE u.k = t.k LIMIT 1 OFFSET 2),
  EXISTS (SELECT 1 FROM u LIMIT 0) FROM t
----
1 | true | true | false | false
2 | true | true | false | false
2 | true | true | false | false
3 | false | true | false | false
NULL | false | true | false | false

SELECT x, x IN (SELECT y FROM u),
  x IN (SELECT y FROM u WHERE y > 0),
  x IN (SELECT y FROM u WHERE k = 9),
  x IN (SELECT y FROM u WHERE u.k = t.k) FROM t
----
10 | true | true | false | true
20 | true | true | false | true
21 | NULL | false | false | NULL
50 | true | true | false | false
NULL | NULL | NULL | false | false

SELECT x FROM t WHERE x NOT IN (SELECT y FROM u)
----

SELECT x FROM t WHERE x NOT IN (SELECT y FROM u WHERE y > 0)
----
21

SELECT x FROM t WHERE x NOT IN (SELECT y FROM u WHERE k = 9)
----
10
20
21
50
NULL

SELECT x FROM t WHERE x NOT IN (SELECT y + 1 FROM u WHERE u.k = t.k)
----
10
50
NULL

SELECT x FROM t WHERE x IN (SELECT CAST(y AS BIGINT) FROM u) OR k IN (SELECT k - 1.0 FROM u WHERE y = 0)
----
10
20
50
NULL

SELECT x, x IN (SELECT y + t.k FROM u WHERE y > 0), k NOT IN (SELECT COUNT(*) FROM u WHERE u.k = t.k) FROM t
----
10 | false | true
20 | false | false
21 | false | false
50 | NULL | NULL
NULL | NULL | true

SELECT NULL IN (SELECT y FROM u), 1 IN (SELECT NULL), NULL NOT IN (SELECT y FROM u WHERE FALSE), 10 IN (SELECT y FROM u)
----
NULL | NULL | true | true

SELECT x, x < ANY (SELECT y FROM u),
  x <= ALL (SELECT y FROM u WHERE k = 1),
  x > SOME (SELECT y FROM u WHERE u.k = t.k),
  x >= ALL (SELECT y FROM u WHERE u.k = t.k) FROM t
----
10 | true | true | false | false
20 | true | false | NULL | NULL
21 | true | false | true | NULL
50 | NULL | false | false | true
NULL | NULL | NULL | false | true

SELECT x, x <> ANY (SELECT y FROM u WHERE u.k = t.k),
  x = ALL (SELECT y FROM u WHERE u.k = t.k),
  x <> ALL (SELECT y FROM u WHERE u.k = t.k),
  x > ALL (SELECT y FROM u WHERE u.k < t.k),
  x < ALL (SELECT y FROM u WHERE k = 1) FROM t
----
10 | true | false | false | true | false
20 | NULL | NULL | false | true | false
21 | true | false | NULL | true | false
50 | false | true | true | true | false
NULL | false | true | true | NULL | NULL

SELECT k, x, (k, x) IN (SELECT k, y FROM u),
  (k, x) IN (SELECT k, y FROM u WHERE k = 1),
  (k, x) IN (SELECT k, y FROM u WHERE u.k <> t.k) FROM t
----
1 | 10 | true | true | false
2 | 20 | true | false | false
2 | 21 | NULL | false | false
3 | NULL | NULL | false | false
NULL | 50 | NULL | false | false

SELECT k, x FROM t WHERE (k, x) NOT IN (SELECT k, y FROM u WHERE y < 50)
----
2 | 21
3 | NULL
NULL | 50

SELECT k, x, (k, x) = (2, 20),
  (k, x) <> (3, 1),
  (k, x) < (2, 21),
  (k, x) >= (3, 0),
  (k, x) IS DISTINCT FROM (3, NULL),
  (k, x) IN ((1, 10), (3, 3)) FROM t
----
1 | 10 | false | true | true | false | true | true
2 | 20 | true | true | true | false | true | false
2 | 21 | false | true | false | false | true | false
3 | NULL | false | NULL | false | NULL | false | NULL
NULL | 50 | false | true | NULL | NULL | true | false

SELECT k, x, (k, x) > ALL (SELECT k, y FROM u WHERE k <= 2) FROM t
----
1 | 10 | false
2 | 20 | false
2 | 21 | NULL
3 | NULL | true
NULL | 50 | NULL

SELECT 1 IN (SELECT k, y FROM u)
---- error
a column for each value compared with it: 1, not 2

SELECT (1, 2) = (1, 2, 3)
---- error
cannot compare a row of 2 values with one of 3
