# Named queries.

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

WITH c(a) AS (SELECT k, x FROM t), d AS (SELECT a + 1 AS b, x FROM c) SELECT * FROM d WHERE b > 2
----
3 | 20
3 | 21
4 | NULL

WITH t AS (SELECT k + 1 AS k FROM t) SELECT * FROM (WITH t AS (SELECT k * 10 AS k FROM t) SELECT * FROM t) a WHERE k > (SELECT MAX(k) FROM t) * 5
----
30
30
40

WITH c AS (SELECT k, k AS j, SUM(y) AS s FROM u GROUP BY k) SELECT a.k, b.j FROM c a JOIN c b ON a.s < b.s WHERE a.s > (SELECT MIN(s) FROM c)
----
1 | NULL
2 | 1
2 | NULL

WITH c AS (SELECT k FROM t) SELECT * FROM c WHERE k = 1 UNION ALL SELECT * FROM c WHERE k = 2
----
1
2
2

WITH unused AS (SELECT 1 / 0 AS z) SELECT 1
----
1

# Every use sees the same rows.

WITH c AS (SELECT RAND() AS r FROM t) SELECT COUNT(*) FROM c a JOIN c b ON a.r = b.r
----
5

WITH c AS (SELECT x FROM t LIMIT 2) SELECT COUNT(*) FROM c a JOIN c b ON a.x IS NOT DISTINCT FROM b.x
----
2

# Outer columns, also from a deeper subquery.

SELECT k, x, (WITH c AS (SELECT y FROM u WHERE u.k = t.k) SELECT COUNT(*) FROM c WHERE y < (SELECT MAX(y) FROM c)) FROM t
----
1 | 10 | 1
2 | 20 | 0
2 | 21 | 0
3 | NULL | 0
NULL | 50 | 0

SELECT k, x, (WITH c AS (SELECT y, COUNT(*) AS n FROM u GROUP BY y) SELECT SUM(a.n + b.n) FROM c a JOIN c b ON a.y < b.y WHERE b.y <= t.x) FROM t
----
1 | 10 | 2
2 | 20 | 12
2 | 21 | 12
3 | NULL | NULL
NULL | 50 | 20

WITH RECURSIVE c AS (SELECT 1) SELECT * FROM c
---- error
WITH RECURSIVE is not supported

WITH c AS (SELECT 1), c AS (SELECT 2) SELECT * FROM c
---- error
"c" is defined twice

WITH c AS (SELECT * FROM d), d AS (SELECT 2) SELECT * FROM c
---- error
no table "d"

WITH c(a, b) AS (SELECT 1) SELECT * FROM c
---- error
has 1 columns, but 2 names are given
