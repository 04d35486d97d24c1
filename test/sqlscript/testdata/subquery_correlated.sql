# Correlation through every kind of step, in ON, and by LATERAL.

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

SELECT k, x FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.k >= t.k AND NOT EXISTS (SELECT 1 FROM u v WHERE v.k = u.k AND v.y <= t.x))
----
1 | 10
3 | NULL

SELECT k, x, (SELECT (SELECT (SELECT COUNT(*) FROM u WHERE u.y < t.x))) FROM t
----
1 | 10 | 1
2 | 20 | 3
2 | 21 | 4
3 | NULL | 0
NULL | 50 | 4

SELECT k, x, (SELECT y FROM u WHERE u.k = t.k ORDER BY y DESC LIMIT 1),
  (SELECT y FROM u WHERE u.y <= t.x ORDER BY y DESC LIMIT 1 OFFSET 1) FROM t
----
1 | 10 | 11 | 0
2 | 20 | 20 | 11
2 | 21 | 20 | 11
3 | NULL | NULL | NULL
NULL | 50 | NULL | 20

SELECT k, x, (SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM u WHERE u.k = t.k) c) FROM t
----
1 | 10 | 2
2 | 20 | 2
2 | 21 | 2
3 | NULL | 0
NULL | 50 | 0

SELECT k, x, (SELECT COUNT(*) FROM (SELECT y FROM u WHERE u.k = t.k UNION SELECT t.x UNION SELECT 0) c) FROM t
----
1 | 10 | 3
2 | 20 | 3
2 | 21 | 4
3 | NULL | 2
NULL | 50 | 2

SELECT k, x, (SELECT COUNT(*) FROM (SELECT y FROM u EXCEPT SELECT t.x) c),
  (SELECT COUNT(*) FROM (SELECT y FROM u INTERSECT SELECT t.x) c) FROM t
----
1 | 10 | 5 | 1
2 | 20 | 5 | 1
2 | 21 | 6 | 0
3 | NULL | 5 | 1
NULL | 50 | 5 | 1

SELECT k, x, (SELECT MAX(r) FROM (SELECT RANK() OVER (ORDER BY y) AS r FROM u WHERE u.y <= t.x) c) FROM t
----
1 | 10 | 2
2 | 20 | 4
2 | 21 | 4
3 | NULL | NULL
NULL | 50 | 5

SELECT k, x, (SELECT COUNT(*) FROM (SELECT y FROM u WHERE u.k = t.k GROUP BY ROLLUP (y)) c) FROM t
----
1 | 10 | 3
2 | 20 | 3
2 | 21 | 3
3 | NULL | 1
NULL | 50 | 1

SELECT k, x, (SELECT SUM(v) FROM (VALUES (1), (t.k), (t.x), (2)) c(v)), (SELECT MAX(t.k + u.k) FROM u GROUP BY t.x) FROM t
----
1 | 10 | 14 | 5
2 | 20 | 25 | 6
2 | 21 | 26 | 6
3 | NULL | 6 | 7
NULL | 50 | 53 | NULL

SELECT k, x, (SELECT COUNT(v.y) FROM u LEFT JOIN u v ON v.k = u.k AND v.y < t.x),
  (SELECT COUNT(*) FROM u RIGHT JOIN u v ON v.k = u.k AND u.y < t.x) FROM t
----
1 | 10 | 1 | 6
2 | 20 | 5 | 8
2 | 21 | 7 | 8
3 | NULL | 0 | 6
NULL | 50 | 7 | 8

SELECT k, x, (SELECT COUNT(*) FROM (SELECT y FROM u WHERE u.k = t.k) a FULL JOIN (SELECT y FROM u WHERE u.y < t.x) b ON a.y = b.y) FROM t
----
1 | 10 | 3
2 | 20 | 5
2 | 21 | 5
3 | NULL | 0
NULL | 50 | 4

SELECT t.x, u.y FROM t JOIN u ON u.y = (SELECT MIN(y) FROM u v WHERE v.k = t.k)
----
10 | 10
20 | 20
21 | 20

SELECT t.x, u.y FROM t LEFT JOIN u ON u.k = t.k AND u.y IN (SELECT x FROM t)
----
10 | 10
20 | 20
21 | 20
50 | NULL
NULL | NULL

SELECT t.x, u.y FROM t FULL JOIN u ON u.k = t.k AND EXISTS (SELECT 1 FROM u v WHERE v.y > t.x AND v.k = u.k)
----
10 | 10
10 | 11
20 | NULL
21 | NULL
50 | NULL
NULL | 0
NULL | 20
NULL | 50
NULL | NULL
NULL | NULL

SELECT x FROM t ANTI JOIN u ON u.k = t.k AND EXISTS (SELECT 1 FROM u v WHERE v.y > t.x AND v.k = u.k)
----
20
21
NULL
50

SELECT t.x, l.* FROM t, LATERAL (SELECT y, y + t.x AS s FROM u WHERE u.k = t.k) l
----
10 | 10 | 20
10 | 11 | 21
20 | 20 | 40
20 | NULL | NULL
21 | 20 | 41
21 | NULL | NULL

SELECT t.x, l.* FROM t LEFT JOIN LATERAL (SELECT y, 1 AS one FROM u WHERE u.y < t.x ORDER BY y DESC LIMIT 2) l ON l.y > 10
----
10 | NULL | NULL
20 | 11 | 1
21 | 11 | 1
21 | 20 | 1
50 | 11 | 1
50 | 20 | 1
NULL | NULL | NULL

SELECT t.x, l.* FROM t LEFT JOIN LATERAL (SELECT COUNT(*) AS n FROM u WHERE u.k = t.k) l ON l.n = 0
----
10 | NULL
20 | NULL
21 | NULL
50 | 0
NULL | 0

SELECT t.x, u.y, l.n FROM t, u LEFT JOIN LATERAL (SELECT COUNT(*) AS n FROM u v WHERE v.y < t.x + u.y) l ON TRUE WHERE t.k = u.k
----
10 | 10 | 3
10 | 11 | 4
20 | 20 | 4
20 | NULL | 0
21 | 20 | 4
21 | NULL | 0

SELECT * FROM t RIGHT JOIN LATERAL (SELECT t.k AS j) l ON TRUE
---- error
cannot read the left side of a RIGHT JOIN

SELECT * FROM t, (SELECT t.k) l
---- error
no table "t"

# Tables of one name in two databases.

CREATE DATABASE other

CREATE TABLE other.t (k INT, x INT) WITH ('path' = '$DIR/u.csv', 'format' = 'csv')

SELECT x FROM t WHERE EXISTS (SELECT 1 FROM other.t WHERE other.t.x = default_database.t.x)
----
10
20
50

SELECT other.t.k FROM t JOIN other.t ON other.t.x = default_database.t.x
----
1
2
NULL

SELECT t.* FROM t, other.t
---- error
ambiguous
