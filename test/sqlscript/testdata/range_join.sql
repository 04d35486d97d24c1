# Joins with enough rows to search their build side for the matches.

file digits.csv
0
1
2
3
4
5
6
7
8
9

CREATE TABLE digits (d INT) WITH ('path' = '$DIR/digits.csv', 'format' = 'csv')

CREATE VIEW numbers AS SELECT a.d * 10 + b.d AS n FROM digits a, digits b

CREATE VIEW points AS SELECT n AS id, n % 2 AS k, NULLIF(n * 37 % 120, 74) AS x FROM numbers

CREATE VIEW bands AS SELECT n AS id, n % 3 AS k, NULLIF(n * 2 + 20, 40) AS lo, CASE WHEN n = 30 THEN 900 WHEN n <> 45 THEN n * 2 + 18 + n % 5 END AS hi FROM numbers

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON x BETWEEN lo AND hi
----
82 | 4176 | 2239

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p LEFT JOIN bands b ON x BETWEEN lo AND hi
----
121 | 6281 | 2239

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p RIGHT JOIN bands b ON x BETWEEN lo AND hi
----
154 | 4176 | 6460

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p FULL JOIN bands b ON x BETWEEN lo AND hi
----
193 | 6281 | 6460

# An interval with an open end, beside a key.
SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p FULL JOIN bands b ON p.k = b.k AND x >= lo AND (x < hi OR hi IS NULL)
----
195 | 5350 | 5535

# Overlaps, and unrelated inequalities.
SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON x < hi AND lo < x + 3
----
117 | 5941 | 3158

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p LEFT JOIN bands b ON x > lo AND p.id < b.id
----
354 | 8234 | 6988

SELECT COUNT(*), SUM(id) FROM points WHERE EXISTS (SELECT 1 FROM bands WHERE x > hi)
----
84 | 4241

SELECT COUNT(*), SUM(id) FROM points WHERE NOT EXISTS (SELECT 1 FROM bands WHERE x > hi)
----
16 | 709

# Other types. NaN is above every number.
SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON CAST(x AS STRING) BETWEEN CAST(lo AS STRING) AND CAST(hi AS STRING)
----
168 | 8507 | 6135

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON CAST(COALESCE(CAST(x AS STRING), 'NaN') AS DOUBLE) >= CAST(COALESCE(CAST(hi AS STRING), 'NaN') AS DOUBLE)
----
2138 | 105489 | 37386

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON CAST(x * 0.5 AS DECIMAL(38, 20)) BETWEEN CAST(lo AS DECIMAL(38, 0)) AND CAST(hi AS DECIMAL(38, 0))
----
29 | 1548 | 310

# A bound that fails only on rows that the condition keeps from it.
SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p FULL JOIN bands b ON p.k * b.k <> 0 AND x < 100 % b.k + 5 AND 7 % p.k < b.id
----
264 | 8330 | 8217

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON x < 100 % b.k
---- error
by zero

# A pair that passes several branches of an OR appears once.
SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p FULL JOIN bands b ON x = lo OR x = hi OR p.id = b.id
----
170 | 8559 | 6637

SELECT COUNT(*), SUM(p.id), SUM(b.id) FROM points p JOIN bands b ON x IN (lo, hi)
----
72 | 3641 | 1719

# Subqueries whose condition reads only the outer row.
SELECT COUNT(*) FROM points WHERE NOT EXISTS (SELECT 1 FROM bands WHERE x > 50)
----
44

SELECT SUM((SELECT COUNT(*) FROM bands WHERE x > 50)), SUM((SELECT MAX(lo) FROM bands WHERE NOT (x > 50) OR lo < 30)) FROM points
----
5600 | 10970

# Such a condition keeps its guard against an overflow.
SELECT SUM((SELECT COUNT(*) FROM bands WHERE p.id < 2 AND p.id * 2000000000 > 5)),
  SUM((SELECT COUNT(*) FROM bands WHERE CASE WHEN lo < 0 THEN p.id * 2000000000 > 5 END)) FROM points p
----
100 | 0

# Comparisons that become lists.
SELECT COUNT(*) FROM points WHERE x = 0 OR x = 37 OR id = 5 OR 111 = x OR x = 28 OR x = NULL
----
5

SELECT COUNT(x = 0 OR x = 37 OR x = 111 OR x = 28 OR x = NULL), COUNT(x <> 0 AND x <> 37 AND x <> 111 AND x <> 28) FROM points
----
4 | 99

SELECT COUNT(*) FROM (SELECT CAST(x AS STRING) AS s, x * 0.5 AS h FROM points) t WHERE s = '0' OR s = '37' OR s = '111' OR s = '' OR h = 14 OR h = 32.5 OR h = 51 OR h = 0.25 OR h = 9.5 OR h = 1.5
----
8
