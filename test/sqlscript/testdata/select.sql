# Expressions, filters, names and types over one table.

file t.csv
1,a,1.25,2024-01-31,1,0
2,B,2.50,2024-02-29,2147483647,0
4,,,,,0

CREATE TABLE t (id INT, s STRING, d DECIMAL(15,2), dt DATE, big INT, z INT)
WITH ('connector' = 'filesystem', 'path' = '$DIR/t.csv', 'format' = 'csv')

SELECT id, id + 1, id, UPPER(s) FROM t WHERE ID = 1
---- columns
id INT | EXPR$1 INT | id0 INT | EXPR$3 STRING
1 | 2 | 1 | A

SELECT 1, 3000000000, 1.50, 1e0, 'ab', NULL
---- columns
EXPR$0 INT | EXPR$1 BIGINT | EXPR$2 DECIMAL(3,2) | EXPR$3 DOUBLE | EXPR$4 CHAR(2) | EXPR$5 NULL
1 | 3000000000 | 1.50 | 1.0 | ab | NULL

SELECT (id + 6) / 2, (-id - 6) / 2, (-id - 6) % 2, d * d, d / 3, d * (1 - d) * (1 + d) FROM t WHERE id = 1
----
3 | -3 | -1 | 1.5625 | 0.4166666666667 | -0.703125

SELECT AVG(id), SUM(big), COUNT(*), COUNT(s), SUM(d), AVG(d), MIN(s), MAX(dt) FROM t
----
2.3333333333333335 | 2147483648 | 3 | 2 | 3.75 | 1.875000000000 | B | 2024-02-29

SELECT COUNT(*), SUM(id), MAX(s) FROM t WHERE id > 9
----
0 | NULL | NULL

SELECT id % 2 AS k, COUNT(*) AS n FROM t GROUP BY k HAVING n > 0 ORDER BY 1
---- ordered
0 | 2
1 | 1

SELECT s FROM t ORDER BY s
---- ordered
NULL
B
a

SELECT id FROM t ORDER BY s DESC NULLS FIRST LIMIT 2 OFFSET 1
---- ordered
1
2

SELECT dt + INTERVAL '1' MONTH, dt + 1, dt - DATE '2024-01-01' FROM t WHERE dt < '2024-02-01'
----
2024-02-29 | 2024-02-01 | 30

SELECT x FROM (VALUES (CAST('NaN' AS DOUBLE)), (CAST('-0.0' AS DOUBLE)), (CAST('Infinity' AS DOUBLE)), (NULL), (-1e0)) AS v(x) ORDER BY x
---- ordered
NULL
-1.0
-0.0
Infinity
NaN

SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.id = b.id * 2
----
1 | NULL
2 | 1
4 | 2

SELECT a.s, b.s FROM t a FULL JOIN t b ON a.s = b.s AND a.id > 1
----
B | B
a | NULL
NULL | a
NULL | NULL
NULL | NULL

SELECT COUNT(*) FROM t a, t b, t c WHERE a.id < b.id
----
9

# A guard keeps a division from failing.
SELECT CASE WHEN z <> 0 THEN id / z END FROM t WHERE z = 0 OR id / z > 1
----
NULL
NULL
NULL

SELECT id / z FROM t
---- error
line 1, column 11: division by zero

SELECT big + 1 FROM t
---- error
overflow

SELECT bigg FROM t
---- error
line 1, column 8: no column "bigg" in t; did you mean "big"?

SELECT * FROM '$DIR/missing.parquet'
---- error
$DIR/missing.parquet
