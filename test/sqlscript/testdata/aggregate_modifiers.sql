# DISTINCT, ORDER BY and FILTER in aggregate functions.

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

SELECT COUNT(DISTINCT x), SUM(DISTINCT x) FROM t
----
4 | 13

SELECT g, COUNT(DISTINCT x), SUM(DISTINCT d), COUNT(*), AVG(d), MAX(DISTINCT x), COUNT(DISTINCT x) FILTER (WHERE id > 2), COUNT(DISTINCT g)
FROM t GROUP BY g
----
NULL | 1 | 1.00 | 1 | 1.000000000000 | 3 | 1 | 0
a | 2 | 8.00 | 4 | 2.666666666667 | 2 | 1 | 1
b | 1 | 0.25 | 2 | 0.250000000000 | 7 | 1 | 1

SELECT COUNT(DISTINCT g, x), COUNT(g, x), COUNT_IF(x > 2), COUNT_IF(x > 2) FILTER (WHERE g = 'b'), COUNT(DISTINCT NULL), MAX(NULL)
FROM t
----
3 | 5 | 3 | 2 | 0 | NULL

SELECT COUNT(DISTINCT x), COUNT(DISTINCT g), COUNT(*), SUM(x), APPROX_COUNT_DISTINCT(x) FROM t WHERE id < 0
----
0 | 0 | 0 | NULL | 0

SELECT g, COUNT(DISTINCT x), COUNT(*) FROM t WHERE id < 0 GROUP BY g
----

SELECT SUM(DISTINCT 10 / (x - 2)) FILTER (WHERE x <> 2) FROM t
----
2

# Orders, several at once too.

SELECT g, LISTAGG(id, '-') WITHIN GROUP (ORDER BY x DESC, id), SUM(x) FROM t GROUP BY g
----
NULL | 7 | 3
a | 2-3-1-4 | 5
b | 5-6 | 14

SELECT LISTAGG(id ORDER BY id), LISTAGG(id ORDER BY id DESC), FIRST_VALUE(x ORDER BY d, id), LISTAGG(DISTINCT x * 2 ORDER BY x * 2), LISTAGG(DISTINCT x ORDER BY x DESC), COUNT(*)
FROM t
----
1,2,3,4,5,6,7 | 7,6,5,4,3,2,1 | 2 | 2,4,6,14 | 7,3,2,1 | 7

SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY id), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY id DESC) FROM t
----
2.5 | 5.5

# Refusals.

SELECT LISTAGG(DISTINCT g ORDER BY x) FROM t
---- error
line 1, column 36: with DISTINCT, the ORDER BY of LISTAGG can use only its arguments

SELECT PERCENTILE_CONT(x, 0.5) FROM t
---- error
line 1, column 8: write PERCENTILE_CONT(fraction) WITHIN GROUP (ORDER BY number)

SELECT SUM(x) WITHIN GROUP (ORDER BY x) FROM t
---- error
line 1, column 8: SUM takes no WITHIN GROUP

SELECT COUNT_IF(x) FROM t
---- error
line 1, column 8: COUNT_IF takes one BOOLEAN, and no DISTINCT

# In correlated subqueries.

SELECT id, (SELECT 10 * COUNT(DISTINCT u.x) + COUNT(*) FROM t u WHERE u.id < t.id),
  (SELECT LISTAGG(u.id ORDER BY u.id DESC) FROM t u WHERE u.id < t.id)
FROM t WHERE id IN (1, 4)
----
1 | 0 | NULL
4 | 23 | 3,2,1
