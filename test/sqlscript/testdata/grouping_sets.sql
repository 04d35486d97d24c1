# GROUPING SETS, ROLLUP, CUBE and GROUPING.

file t.csv
1,a,1,1.50,2024-01-31
2,a,2,2.50,2024-02-29
3,a,2,,2024-03-01
4,a,,4.00,
5,b,7,0.25,2024-01-01
6,b,7,0.25,2024-01-02
7,,3,1.00,9999-12-31

CREATE TABLE t (id INT, g STRING, x INT, d DECIMAL(5,2), dt DATE)
WITH ('connector' = 'filesystem', 'path' = '$DIR/t.csv', 'format' = 'csv')

# GROUPING tells a NULL key from a missing one, and an aggregate still sees a key that its set lacks.

SELECT g, x, GROUPING(g, x), COUNT(*), SUM(x), AVG(d) FROM t GROUP BY ROLLUP (g, x)
----
NULL | 3 | 0 | 1 | 3 | 1.000000000000
NULL | NULL | 1 | 1 | 3 | 1.000000000000
NULL | NULL | 3 | 7 | 22 | 1.583333333333
a | 1 | 0 | 1 | 1 | 1.500000000000
a | 2 | 0 | 2 | 4 | 2.500000000000
a | NULL | 0 | 1 | NULL | 4.000000000000
a | NULL | 1 | 4 | 5 | 2.666666666667
b | 7 | 0 | 2 | 14 | 0.250000000000
b | NULL | 1 | 2 | 14 | 0.250000000000

SELECT g, x > 2, GROUPING_ID(g, x > 2), COUNT(DISTINCT x), COUNT(*) FROM t GROUP BY CUBE (g, x > 2)
----
NULL | NULL | 1 | 1 | 1
NULL | NULL | 2 | 0 | 1
NULL | NULL | 3 | 4 | 7
NULL | false | 2 | 2 | 3
NULL | true | 0 | 1 | 1
NULL | true | 2 | 2 | 3
a | NULL | 0 | 0 | 1
a | NULL | 1 | 2 | 4
a | false | 0 | 2 | 3
b | NULL | 1 | 1 | 2
b | true | 0 | 1 | 2

SELECT g, x, COUNT(*) FROM t WHERE id > 4 GROUP BY g, GROUPING SETS (x, x, ())
----
NULL | 3 | 1
NULL | 3 | 1
NULL | NULL | 1
b | 7 | 2
b | 7 | 2
b | NULL | 2

SELECT g, COUNT(*) FROM t WHERE id > 4 GROUP BY DISTINCT ROLLUP (g), ROLLUP (g)
----
NULL | 1
NULL | 3
b | 2

SELECT 'k' AS k, LISTAGG(x ORDER BY id DESC) FROM t GROUP BY ROLLUP (k)
----
NULL | 3,7,7,2,2,1
k | 3,7,7,2,2,1

SELECT g, GROUPING(g) FROM t GROUP BY g
----
NULL | 0
a | 0
b | 0

SELECT g, COUNT(*) FROM t GROUP BY ROLLUP (g) HAVING g IS NULL
----
NULL | 1
NULL | 7

SELECT g, RANK() OVER (PARTITION BY GROUPING(g) ORDER BY SUM(x)) FROM t GROUP BY ROLLUP (g) ORDER BY GROUPING(g) DESC, g
---- ordered
NULL | 1
NULL | 1
a | 2
b | 3

# Each empty set has its row, even without input.

SELECT g, COUNT(*), SUM(x), COUNT(DISTINCT x), COUNT(*) FILTER (WHERE x IS NULL)
FROM t WHERE id < 0 GROUP BY GROUPING SETS (g, (), ())
----
NULL | 0 | NULL | 0 | 0
NULL | 0 | NULL | 0 | 0

SELECT g FROM t WHERE FALSE GROUP BY ROLLUP (g)
----
NULL

SELECT g, COUNT(*) FROM t WHERE id < 0 GROUP BY g, ROLLUP (x)
----

# Refusals.

SELECT GROUPING(x) FROM t GROUP BY ROLLUP (g)
---- error
line 1, column 17: an argument of GROUPING must be a key of GROUP BY

SELECT g FROM t WHERE GROUPING(g) = 0 GROUP BY g
---- error
line 1, column 23: GROUPING is not allowed in WHERE

SELECT x FROM t GROUP BY CUBE (g)
---- error
line 1, column 8: column "x" must be in GROUP BY or inside an aggregate function

SELECT 1 FROM t GROUP BY CUBE (x, x, x, x, x, x, x), CUBE (g, g, g, g, g, g)
---- error
line 1, column 54: a GROUP BY can have at most 4096 grouping sets

# The empty set has a row for each outer row.

SELECT id, (SELECT SUM(n + 100) FROM (SELECT COUNT(*) AS n FROM t u WHERE u.id < t.id GROUP BY ROLLUP (u.g))) FROM t
WHERE id IN (1, 3, 7)
----
1 | 100
3 | 204
7 | 312

SELECT g, (SELECT COUNT(*) FROM t u WHERE u.g = t.g) FROM t GROUP BY ROLLUP (g)
----
NULL | 0
NULL | 0
a | 4
b | 2
