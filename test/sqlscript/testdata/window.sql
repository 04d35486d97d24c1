# Window functions, their frames, and QUALIFY.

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

# Ranking, with ties and NULLs.

SELECT id, ROW_NUMBER() OVER (PARTITION BY g ORDER BY x, id), RANK() OVER w, DENSE_RANK() OVER w, CUME_DIST() OVER w
FROM t WINDOW w AS (PARTITION BY g ORDER BY x)
----
1 | 2 | 2 | 2 | 0.5
2 | 3 | 3 | 3 | 1.0
3 | 4 | 3 | 3 | 1.0
4 | 1 | 1 | 1 | 0.25
5 | 1 | 1 | 1 | 1.0
6 | 2 | 1 | 1 | 1.0
7 | 1 | 1 | 1 | 1.0

SELECT id, NTILE(3) OVER (ORDER BY id), PERCENT_RANK() OVER (ORDER BY x DESC) > 0.4, COUNT(*) OVER () FROM t
----
1 | 1 | true | 7
2 | 1 | true | 7
3 | 1 | true | 7
4 | 2 | true | 7
5 | 2 | false | 7
6 | 3 | false | 7
7 | 3 | false | 7

SELECT id, LAG(x) OVER w, LEAD(x, 2, -1) OVER w, LAG(x) IGNORE NULLS OVER w, NTH_VALUE(x, 2) OVER w
FROM t WINDOW w AS (ORDER BY id)
----
1 | NULL | 2 | NULL | NULL
2 | 1 | NULL | 1 | 2
3 | 2 | 7 | 2 | 2
4 | 2 | 7 | 2 | 2
5 | NULL | 3 | 2 | 2
6 | 7 | -1 | 7 | 2
7 | 7 | -1 | 7 | 2

# The default frame ends with the current row's ties.

SELECT id, SUM(x) OVER (ORDER BY x), SUM(x) OVER (PARTITION BY g), LAST_VALUE(x) OVER (ORDER BY x DESC), COUNT_IF(x > 1) OVER (ORDER BY id)
FROM t
----
1 | 1 | 5 | 1 | 0
2 | 5 | 5 | 2 | 1
3 | 5 | 5 | 2 | 2
4 | NULL | 5 | NULL | 2
5 | 22 | 14 | 7 | 3
6 | 22 | 14 | 7 | 4
7 | 8 | 3 | 3 | 5

SELECT id, SUM(x) OVER (w ROWS 1 PRECEDING), COUNT(*) OVER (w ROWS BETWEEN 1 PRECEDING AND 3 PRECEDING), MAX(x) OVER (w ROWS BETWEEN 1 FOLLOWING AND 9223372036854775807 FOLLOWING)
FROM t WINDOW w AS (ORDER BY id)
----
1 | 1 | 0 | 7
2 | 3 | 0 | 7
3 | 4 | 0 | 7
4 | 2 | 0 | 7
5 | 7 | 0 | 7
6 | 14 | 0 | 3
7 | 10 | 0 | NULL

SELECT id, SUM(10 / (x - 2)) FILTER (WHERE x <> 2) OVER (ORDER BY id) FROM t
----
1 | -10
2 | -10
3 | -10
4 | -10
5 | -8
6 | -6
7 | 4

# RANGE offsets neither round nor overflow.

SELECT id, COUNT(*) OVER (ORDER BY x RANGE 1 PRECEDING), COUNT(*) OVER (ORDER BY x DESC RANGE 1 PRECEDING), COUNT(*) OVER (ORDER BY x RANGE BETWEEN 0.5 FOLLOWING AND 1.5e0 FOLLOWING), SUM(d) OVER (ORDER BY d RANGE BETWEEN 1 PRECEDING AND 0.499 FOLLOWING)
FROM t
----
1 | 1 | 3 | 2 | 2.50
2 | 3 | 3 | 1 | 4.00
3 | 3 | 3 | 1 | NULL
4 | 1 | 1 | 1 | 4.00
5 | 2 | 2 | 0 | 0.50
6 | 2 | 2 | 0 | 0.50
7 | 3 | 1 | 0 | 1.50

SELECT x, COUNT(*) OVER (ORDER BY x RANGE BETWEEN 9223372036854775807 PRECEDING AND 5 FOLLOWING)
FROM (VALUES (9223372036854775807), (-9223372036854775808), (0)) v(x)
----
-9223372036854775808 | 1
0 | 1
9223372036854775807 | 2

SELECT id, COUNT(*) OVER (ORDER BY dt RANGE BETWEEN INTERVAL '1' MONTH PRECEDING AND INTERVAL '1' MONTH FOLLOWING), COUNT(*) OVER (ORDER BY dt RANGE BETWEEN INTERVAL '12' HOUR FOLLOWING AND INTERVAL '1' DAY FOLLOWING)
FROM t
----
1 | 4 | 0
2 | 3 | 1
3 | 2 | 0
4 | 1 | 1
5 | 3 | 1
6 | 3 | 0
7 | 1 | 0

SELECT x, COUNT(*) OVER (ORDER BY x RANGE BETWEEN INTERVAL '2' HOUR PRECEDING AND INTERVAL '2' HOUR FOLLOWING)
FROM (VALUES (TIME '00:30:00'), (TIME '02:00:00'), (TIME '23:30:00')) v(x)
----
00:30:00 | 2
02:00:00 | 2
23:30:00 | 1

# DISTINCT.

SELECT id, COUNT(DISTINCT x) OVER (PARTITION BY g), SUM(DISTINCT x) OVER (ORDER BY id), COUNT(DISTINCT x) FILTER (WHERE id <> 2) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING)
FROM t
----
1 | 2 | 1 | 1
2 | 2 | 3 | 1
3 | 2 | 3 | 2
4 | 2 | 3 | 2
5 | 1 | 10 | 3
6 | 1 | 10 | 3
7 | 1 | 13 | 4

# Over aggregates, in ORDER BY and in QUALIFY.

SELECT g, SUM(SUM(x)) OVER (ORDER BY g), RANK() OVER (ORDER BY COUNT(*) DESC) FROM t GROUP BY g HAVING COUNT(*) < 4
----
NULL | 3 | 2
b | 17 | 1

SELECT id FROM t ORDER BY SUM(x) OVER (PARTITION BY g) DESC, id DESC
---- ordered
6
5
4
3
2
1
7

SELECT id, ROW_NUMBER() OVER (PARTITION BY g ORDER BY id DESC) AS n FROM t QUALIFY n = 1
----
4 | 1
6 | 1
7 | 1

SELECT 10 / (id - 2) FROM t QUALIFY RANK() OVER (ORDER BY x DESC) = 1
----
2
3

SELECT id, RANK() OVER (ORDER BY x), SUM(x) OVER () FROM t WHERE id < 0
----

# Refusals.

SELECT RANK() FROM t
---- error
line 1, column 8: window function RANK needs OVER

SELECT id FROM t WHERE RANK() OVER (ORDER BY x) = 1
---- error
line 1, column 24: window function RANK is not allowed in WHERE

SELECT SUM(RANK() OVER (ORDER BY x)) OVER () FROM t
---- error
line 1, column 12: window function RANK is not allowed in another window function

SELECT SUM(RANK() OVER (ORDER BY x)) FROM t
---- error
line 1, column 12: window function RANK is not allowed in another aggregate function

SELECT RANK() OVER (ORDER BY g) AS r FROM t GROUP BY g HAVING r = 1
---- error
line 1, column 65: a window function is not allowed in HAVING; use QUALIFY

SELECT SUM(x) OVER () FROM t GROUP BY g
---- error
line 1, column 12: column "x" must be in GROUP BY or inside an aggregate function

SELECT UPPER(g) OVER () FROM t
---- error
line 1, column 8: UPPER is neither a window function nor an aggregate function, so it takes no OVER

SELECT SUM(x) OVER w FROM t
---- error
line 1, column 20: no window "w"

SELECT SUM(x) OVER (w ORDER BY id) FROM t WINDOW w AS (ORDER BY x)
---- error
line 1, column 20: window "w" already has an ORDER BY

SELECT SUM(x) OVER (ORDER BY id ROWS -1 PRECEDING) FROM t
---- error
line 1, column 38: the offset of a frame must be a finite constant that is neither negative nor NULL

SELECT SUM(x) OVER (ORDER BY id ROWS x PRECEDING) FROM t
---- error
line 1, column 38: the offset of a frame must be a finite constant that is neither negative nor NULL

SELECT SUM(x) OVER (ORDER BY id ROWS 1.5 PRECEDING) FROM t
---- error
line 1, column 38: the offset of a ROWS frame must be an integer, not DECIMAL(2,1)

SELECT SUM(x) OVER (ORDER BY id, x RANGE 1 PRECEDING) FROM t
---- error
line 1, column 42: a RANGE frame with an offset needs exactly one ORDER BY key

SELECT SUM(x) OVER (ORDER BY dt RANGE 1 PRECEDING) FROM t
---- error
line 1, column 39: a RANGE over DATE cannot have an offset of type INT

SELECT SUM(DISTINCT x) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t
---- error
line 1, column 8: DISTINCT over a frame that does not start at UNBOUNDED PRECEDING is not supported

SELECT SUM(x) IGNORE NULLS OVER () FROM t
---- error
line 1, column 8: SUM takes no IGNORE NULLS

SELECT id FROM t QUALIFY id = 1
---- error
line 1, column 29: QUALIFY needs a window function, in it or in the select list

# In correlated subqueries, and with subqueries as arguments.

SELECT id, (SELECT MAX(n) FROM (SELECT RANK() OVER (ORDER BY u.x) AS n FROM t u WHERE u.id < t.id)) FROM t
----
1 | NULL
2 | 1
3 | 2
4 | 2
5 | 3
6 | 5
7 | 5

SELECT id, SUM((SELECT COUNT(*) FROM t u WHERE u.x = t.x)) OVER (ORDER BY id) FROM t WHERE id < 5
----
1 | 1
2 | 3
3 | 5
4 | 5

# Percentiles and distinct counts keep one state, which rows enter and leave.

SELECT id, MEDIAN(x) OVER (ORDER BY id), PERCENTILE(x, 0.25) FILTER (WHERE id <> 2) OVER w, APPROX_COUNT_DISTINCT(x) OVER w,
  MEDIAN(DISTINCT x) OVER (ORDER BY id), MEDIAN(x) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
FROM t WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)
----
1 | 1.0 | 1.0 | 1 | 1.0 | 2.0
2 | 1.5 | 1.0 | 2 | 1.5 | 2.0
3 | 2.0 | 1.25 | 2 | 1.5 | NULL
4 | 2.0 | 2.0 | 1 | 1.5 | NULL
5 | 2.0 | 3.25 | 2 | 2.0 | 7.0
6 | 2.0 | 7.0 | 1 | 2.0 | NULL
7 | 2.5 | 5.0 | 2 | 2.5 | NULL
