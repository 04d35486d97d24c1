# Subqueries used as values, and the rows for which they may fail.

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

SELECT (SELECT MAX(y) FROM u), (SELECT y FROM u WHERE k = 9), (SELECT y FROM u WHERE k = 4), (SELECT 7)
----
50 | NULL | 0 | 7

SELECT x FROM t WHERE x > (SELECT AVG(y) FROM u)
----
20
21
50

SELECT t.x FROM t, u WHERE t.k = u.k AND u.y = (SELECT DISTINCT x FROM t WHERE k = 1)
----
10

# A count of no rows is 0, also under HAVING and inside an expression.

SELECT k, x, (SELECT COUNT(*) FROM u WHERE u.k = t.k),
  (SELECT COUNT(y) + 1 FROM u WHERE u.k = t.k),
  (SELECT SUM(y) FROM u WHERE u.k = t.k) FROM t
----
1 | 10 | 2 | 3 | 21
2 | 20 | 2 | 2 | 20
2 | 21 | 2 | 2 | 20
3 | NULL | 0 | 1 | NULL
NULL | 50 | 0 | 1 | NULL

SELECT k, x, (SELECT COUNT(*) FROM u WHERE u.k = t.k HAVING COUNT(*) < 2),
  (SELECT COUNT(*) FROM u WHERE u.k = t.k GROUP BY u.k) FROM t
----
1 | 10 | NULL | 2
2 | 20 | NULL | 2
2 | 21 | NULL | 2
3 | NULL | 0 | NULL
NULL | 50 | 0 | NULL

SELECT k, x, (SELECT COUNT(*) FROM u WHERE u.y < t.x OR t.x IS NULL),
  (SELECT COUNT(*) FROM u WHERE u.k IS NOT DISTINCT FROM t.k) FROM t
----
1 | 10 | 1 | 2
2 | 20 | 3 | 2
2 | 21 | 4 | 2
3 | NULL | 6 | 0
NULL | 50 | 4 | 1

SELECT k, x, (SELECT 1 FROM u WHERE u.y = t.x),
  (SELECT COALESCE(u.k, 0) + t.x FROM u WHERE u.y = t.x),
  (SELECT t.x WHERE t.k > 1) FROM t
----
1 | 10 | 1 | 11 | NULL
2 | 20 | 1 | 22 | 20
2 | 21 | NULL | NULL | 21
3 | NULL | NULL | NULL | NULL
NULL | 50 | 1 | 50 | NULL

SELECT k, x, (SELECT MAX(y) FROM u WHERE u.k = t.k + 1),
  (SELECT MAX(y) FROM u WHERE CAST(u.k AS DECIMAL(5, 2)) = t.k * 1.0) FROM t
----
1 | 10 | 20 | 11
2 | 20 | NULL | 20
2 | 21 | NULL | 20
3 | NULL | 0 | NULL
NULL | 50 | NULL | NULL

SELECT (SELECT y FROM u) FROM t
---- error
more than one row

SELECT (SELECT y FROM u WHERE u.k = t.k) FROM t
---- error
more than one row

SELECT (SELECT 1 FROM u WHERE u.k = t.k GROUP BY u.k, u.y) FROM t
---- error
more than one row

# Only a row that evaluates a subquery can fail on it.

SELECT (SELECT y FROM u) FROM t WHERE k = 9
----

SELECT k, (SELECT y FROM u WHERE u.k = t.k) FROM t WHERE k = 3
----
3 | NULL

SELECT k, CASE WHEN k > 2 THEN (SELECT y FROM u WHERE u.k = t.k + 1) WHEN k > 9 THEN (SELECT y FROM u) ELSE -1 END FROM t
----
1 | -1
2 | -1
2 | -1
3 | 0
NULL | -1

SELECT k, CASE k WHEN 9 THEN (SELECT y FROM u) ELSE 1 END, COALESCE(k, x, (SELECT y FROM u)) FROM t
----
1 | 1 | 1
2 | 1 | 2
2 | 1 | 2
3 | 1 | 3
NULL | 1 | 50

SELECT k FROM t WHERE k < 3 OR (SELECT y FROM u WHERE u.k = t.k + 1) = 0
----
1
2
2
3

SELECT k, CASE WHEN k > 9 THEN (SELECT SUM(10 % y) FROM u) END, CASE WHEN k <> 2 THEN (SELECT COUNT(*) FROM u WHERE u.k = 5 % (t.k - 2) + 1) END FROM t
----
1 | NULL | 2
2 | NULL | NULL
2 | NULL | NULL
3 | NULL | 2
NULL | NULL | NULL

SELECT k, (SELECT SUM(100 % y) FROM u WHERE u.k = t.k) FROM t
----
1 | 1
2 | 0
2 | 0
3 | NULL
NULL | NULL

SELECT k, (SELECT MAX((SELECT v.y FROM u v WHERE v.k = u.k)) FROM u WHERE u.k = t.k + 1) FROM t WHERE k > 1
----
2 | NULL
2 | NULL
3 | 0

SELECT CASE WHEN k = 3 THEN (SELECT SUM(10 / y) FROM u) END FROM t
---- error
zero

# Every clause.

SELECT (SELECT COUNT(*) FROM u WHERE u.k = t.k) AS n, SUM((SELECT MIN(y) FROM u WHERE u.k = t.k)) FROM t GROUP BY n
----
0 | NULL
2 | 50

SELECT k, (SELECT MAX(y) FROM u WHERE u.k = t.k) FROM t GROUP BY k HAVING COUNT(*) <= (SELECT COUNT(y) FROM u WHERE u.k = t.k) + 1
----
1 | 11
2 | 20
3 | NULL
NULL | NULL

SELECT x FROM t ORDER BY (SELECT COUNT(*) FROM u WHERE u.y > t.x) DESC, x DESC
---- ordered
10
21
20
50
NULL

VALUES (1), ((SELECT MAX(y) FROM u)), (3)
----
1
3
50

SELECT k, (SELECT COUNT(*) FROM u WHERE u.y < SUM(t.x)) FROM t GROUP BY k
----
1 | 1
2 | 4
3 | 0
NULL | 4

SELECT (SELECT MAX(t.x) FROM u WHERE k = 4) FROM t
----
50

SELECT (SELECT MAX(y) FROM u WHERE u.y = t.x) FROM t GROUP BY k
---- error
column "x" must be in GROUP BY

SELECT (SELECT k, y FROM u)
---- error
must have one column, not 2

SELECT (SELECT z FROM u) FROM t
---- error
no column "z"

# A subquery that is written twice is one expression, unless it is random or its names mean something else.

SELECT (SELECT COUNT(*) FROM u WHERE u.k = t.k), COUNT(*) FROM t GROUP BY (SELECT COUNT(*) FROM u WHERE u.k = t.k)
----
0 | 2
2 | 3

SELECT (SELECT RAND()) = (SELECT RAND()), (SELECT MAX(k) FROM t), (WITH t AS (SELECT 9 AS k) SELECT (SELECT MAX(k) FROM t))
----
false | 3 | 9

SELECT (SELECT c.x FROM (SELECT t.x) c) FROM t WHERE k = 1
----
10
