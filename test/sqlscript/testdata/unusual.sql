# Two names for one value are two grouping keys.

CREATE VIEW twice AS SELECT n AS a, n AS b FROM (VALUES (1)) v(n)

SELECT a, b, GROUPING(a, b) FROM twice GROUP BY ROLLUP (a, b)
----
1 | 1 | 0
1 | NULL | 1
NULL | NULL | 3

WITH w AS (SELECT 7 AS a, 7 AS b) SELECT a, b FROM w GROUP BY GROUPING SETS ((a), (b))
----
7 | NULL
NULL | 7

SELECT a, b FROM (VALUES (0)) t(n), LATERAL (SELECT m AS a, m AS b FROM (VALUES (5)) v(m)) l GROUP BY GROUPING SETS ((a), (b))
----
5 | NULL
NULL | 5

SELECT n FROM (SELECT n, n FROM (VALUES (1)) v(n))
----
1

# A long list of rows is looked up in a hash table, with the same three values as a short one.

CREATE VIEW listed AS
SELECT n, s, (n, s) IN ((1, 'k1'), (2, 'k2'), (3, 'k3'), (4, 'k4'), (5, 'k5'), (6, 'k6'), (7, 'k7'), (8, 'k8'), (9, 'k9'), (10, 'k10'), (11, 'k11'), (12, 'k12'), (13, 'k13'), (14, 'k14'), (15, 'k15'), (16, 'k16'), (17, 'k17'), (18, 'k18'), (19, 'k19'), (20, 'k20'), (21, 'k21'), (22, 'k22'), (23, 'k23'), (24, 'k24'), (25, 'k25'), (26, 'k26'), (27, 'k27'), (28, 'k28'), (29, 'k29'), (30, 'k30'), (31, 'k31'), (32, 'k32'), (33, 'k33'), (34, 'k34'), (35, 'k35'), (36, 'k36'), (37, 'k37'), (38, 'k38'), (39, 'k39'), (40, 'k40'), (41, 'k41'), (42, 'k42'), (43, 'k43'), (44, 'k44'), (45, 'k45'), (46, 'k46'), (47, 'k47'), (48, 'k48'), (49, 'k49'), (50, 'k50'), (51, 'k51'), (52, 'k52'), (53, 'k53'), (54, 'k54'), (55, 'k55'), (56, 'k56'), (57, 'k57'), (58, 'k58'), (59, 'k59'), (60, 'k60'), (61, 'k61'), (62, 'k62'), (63, 'k63'), (64, 'k64'), (65, 'k65'), (66, 'k66'), (70.5, 'k'), (99, NULL)) AS found
FROM (VALUES (1, 'k1'), (1, 'k2'), (2, NULL), (80, NULL), (NULL, 'k3'), (99, 'x'), (70, 'k')) v(n, s)

SELECT * FROM listed
----
1 | k1 | true
1 | k2 | false
2 | NULL | NULL
80 | NULL | false
NULL | k3 | NULL
99 | x | NULL
70 | k | false

SELECT n FROM listed WHERE NOT found
----
1
80
70

SELECT n, (n, s) IN ((1, 'k1'), (2, 'k2'), (3, 'k3'), (4, 'k4'), (5, 'k5'), (6, 'k6'), (7, 'k7'), (8, 'k8'), (9, 'k9'), (10, 'k10'), (11, 'k11'), (12, 'k12'), (13, 'k13'), (14, 'k14'), (15, 'k15'), (16, 'k16'), (17, 'k17'), (18, 'k18'), (19, 'k19'), (20, 'k20'), (21, 'k21'), (22, 'k22'), (23, 'k23'), (24, 'k24'), (25, 'k25'), (26, 'k26'), (27, 'k27'), (28, 'k28'), (29, 'k29'), (30, 'k30'), (31, 'k31'), (32, 'k32'), (33, 'k33'), (34, 'k34'), (35, 'k35'), (36, 'k36'), (37, 'k37'), (38, 'k38'), (39, 'k39'), (40, 'k40'), (41, 'k41'), (42, 'k42'), (43, 'k43'), (44, 'k44'), (45, 'k45'), (46, 'k46'), (47, 'k47'), (48, 'k48'), (49, 'k49'), (50, 'k50'), (51, 'k51'), (52, 'k52'), (53, 'k53'), (54, 'k54'), (55, 'k55'), (56, 'k56'), (57, 'k57'), (58, 'k58'), (59, 'k59'), (60, 'k60'), (61, 'k61'), (62, 'k62'), (63, 'k63'), (64, 'k64'), (65, 'k65'), (66, 'k66')) FROM (VALUES (1, 'k1'), (1, 'k2')) v(n, s)
GROUP BY n, s
----
1 | true
1 | false

SELECT (n, s) IN ((1, 'k1'), (2, 'k2'), (3, 'k3'), (4, 'k4'), (5, 'k5'), (6, 'k6'), (7, 'k7'), (8, 'k8'), (9, 'k9'), (10, 'k10'), (11, 'k11'), (12, 'k12'), (13, 'k13'), (14, 'k14'), (15, 'k15'), (16, 'k16'), (17, 'k17'), (18, 'k18'), (19, 'k19'), (20, 'k20'), (21, 'k21'), (22, 'k22'), (23, 'k23'), (24, 'k24'), (25, 'k25'), (26, 'k26'), (27, 'k27'), (28, 'k28'), (29, 'k29'), (30, 'k30'), (31, 'k31'), (32, 'k32'), (33, 'k33'), (34, 'k34'), (35, 'k35'), (36, 'k36'), (37, 'k37'), (38, 'k38'), (39, 'k39'), (40, 'k40'), (41, 'k41'), (42, 'k42'), (43, 'k43'), (44, 'k44'), (45, 'k45'), (46, 'k46'), (47, 'k47'), (48, 'k48'), (49, 'k49'), (50, 'k50'), (51, 'k51'), (52, 'k52'), (53, 'k53'), (54, 'k54'), (55, 'k55'), (56, 'k56'), (57, 'k57'), (58, 'k58'), (59, 'k59'), (60, 'k60'), (61, 'k61'), (62, 'k62'), (63, 'k63'), (64, 'k64'), (65, 'k65'), (66, 'k66')), COUNT(*) FROM (VALUES (1, 'k1'), (2, 'k2'), (1, 'k2')) v(n, s)
GROUP BY (n, s) IN ((1, 'k1'), (2, 'k2'), (3, 'k3'), (4, 'k4'), (5, 'k5'), (6, 'k6'), (7, 'k7'), (8, 'k8'), (9, 'k9'), (10, 'k10'), (11, 'k11'), (12, 'k12'), (13, 'k13'), (14, 'k14'), (15, 'k15'), (16, 'k16'), (17, 'k17'), (18, 'k18'), (19, 'k19'), (20, 'k20'), (21, 'k21'), (22, 'k22'), (23, 'k23'), (24, 'k24'), (25, 'k25'), (26, 'k26'), (27, 'k27'), (28, 'k28'), (29, 'k29'), (30, 'k30'), (31, 'k31'), (32, 'k32'), (33, 'k33'), (34, 'k34'), (35, 'k35'), (36, 'k36'), (37, 'k37'), (38, 'k38'), (39, 'k39'), (40, 'k40'), (41, 'k41'), (42, 'k42'), (43, 'k43'), (44, 'k44'), (45, 'k45'), (46, 'k46'), (47, 'k47'), (48, 'k48'), (49, 'k49'), (50, 'k50'), (51, 'k51'), (52, 'k52'), (53, 'k53'), (54, 'k54'), (55, 'k55'), (56, 'k56'), (57, 'k57'), (58, 'k58'), (59, 'k59'), (60, 'k60'), (61, 'k61'), (62, 'k62'), (63, 'k63'), (64, 'k64'), (65, 'k65'), (66, 'k66'))
----
true | 2
false | 1

# A constant that is too long to keep in the plan is computed by the job.

SELECT CHAR_LENGTH(REPEAT('ab', 3000000) || s) FROM (VALUES ('c')) v(s)
----
6000001

# PostgreSQL names its numbers by their bytes.

SELECT 1::INT2 AS a, 1::INT4 AS b, 1::INT8 AS c, 1::FLOAT4 AS d, 1::FLOAT8 AS e
---- columns
a SMALLINT | b INT | c BIGINT | d FLOAT | e DOUBLE
1 | 1 | 1 | 1.0 | 1.0

# One match cannot be cancelled, so its work is bounded.

SELECT REPEAT('a', 1000000) LIKE '%' || REPEAT('a_', 5000) || 'b%'
---- error
LIKE: a pattern of 10001 terms is too large for a string of 1000000 bytes

SELECT REGEXP(REPEAT('a', 1000000), '(a?){900}b')
---- error
is too large for a string of 1000000 bytes

SELECT REPEAT('a', 1000000) LIKE '%' || REPEAT('a', 5000) || '%'
----
true

# Databases tell apart tables of one name, wherever they stand in a join.

CREATE DATABASE east

CREATE DATABASE west

CREATE VIEW east.t AS SELECT 1 AS x

CREATE VIEW west.t AS SELECT 2 AS x

SELECT east.t.x, west.t.x FROM east.t, west.t
----
1 | 2

SELECT x FROM east.t WHERE EXISTS (SELECT 1 FROM west.t WHERE east.t.x < west.t.x)
----
1

SELECT * FROM west.t, (east.t CROSS JOIN west.t)
---- error
table "t" appears twice in the FROM clause

# NULLIF keeps the type and the value of its first argument, whatever it is compared with.

SELECT NULLIF(n, 2e0) / 2 AS half, NULLIF(big, 0e0) AS big, NULLIF(d, TIMESTAMP '2024-01-01 00:00:00') AS d, NULLIF(s, 7) AS s
FROM (VALUES (7, 9007199254740993, DATE '2024-01-02', '08'), (2, 0, DATE '2024-01-01', '07')) v(n, big, d, s)
---- columns
half INT | big BIGINT | d DATE | s CHAR(2)
3 | 9007199254740993 | 2024-01-02 | 08
NULL | NULL | NULL | NULL
