# Queries that the optimizer rewrites, at the edges of what each rule may do.

file l.csv
1,10,5
2,20,x
2,21,7
3,,0
,50,y

file r.csv
1,1,a
1,2,b
3,0,c
4,,d
,9,e

CREATE TABLE l (k INT, v INT, s STRING) WITH ('path' = '$DIR/l.csv', 'format' = 'csv')

CREATE TABLE r (k INT, w INT, t STRING) WITH ('path' = '$DIR/r.csv', 'format' = 'csv')

# What an OR implies must not reach a padded side.
SELECT l.k, t FROM l LEFT JOIN r ON l.k = r.k WHERE v = 10 AND w = 2 OR v = 20 AND w IS NULL
----
1 | b
2 | NULL

# A comparison crosses a key only towards rows that need a match.
SELECT l.k, t FROM l LEFT JOIN r ON l.k = r.k AND r.k > 1
----
1 | NULL
2 | NULL
2 | NULL
3 | c
NULL | NULL

# A padded NULL has passed no comparison, and matches a NULL.
SELECT v, c.t FROM l LEFT JOIN (SELECT * FROM r WHERE k > 1) b ON l.k = b.k JOIN r c ON b.k IS NOT DISTINCT FROM c.k WHERE v < 21
----
10 | e
20 | e

# Only a column that the join compares tells padded rows from others.
SELECT v, t FROM l LEFT JOIN r ON l.k = r.k WHERE r.k IS NULL
----
20 | NULL
21 | NULL
50 | NULL

SELECT v, t FROM l LEFT JOIN r ON l.k + 1 = r.k WHERE w IS NULL
----
10 | NULL
50 | NULL
NULL | d

# Two columns of one table that equal a third are equal to each other.
SELECT l.k, r.t FROM l, r, l m WHERE r.k = l.k AND r.w = l.k AND m.k = l.k
----
1 | a

# A cast stays behind the subquery that guards it, also when it becomes a key.
SELECT v FROM l WHERE k IN (SELECT k FROM r) AND CAST(s AS INT) > 1
----
10

SELECT v, t FROM (SELECT * FROM l WHERE k IN (SELECT k FROM r)) g JOIN r ON CAST(s AS INT) = w
----
NULL | c

# A scalar subquery sees only the rows that the joins before it leave.
SELECT l.k, (SELECT t FROM r WHERE r.k = l.k) FROM l JOIN r z ON l.k = z.k AND z.w = 0
----
3 | c

SELECT k FROM l WHERE k = (SELECT k FROM r WHERE w > 0)
---- error
more than one row

SELECT v FROM (SELECT v, EXISTS (SELECT 1 FROM r WHERE r.k = l.k) AS found FROM l) WHERE NOT found
----
20
21
50

# A window is computed before a condition on anything but its partition keys.
SELECT v, n FROM (SELECT k, v, COUNT(*) OVER (PARTITION BY k) AS n FROM l) WHERE k = 2 AND v = 21
----
21 | 2

SELECT n FROM (SELECT k, COUNT(*) AS n FROM r WHERE k > 0 GROUP BY ROLLUP (k)) WHERE k IS NULL
----
4

# A shared query keeps what any of its readers wants.
WITH c AS (SELECT k, SUM(v) AS total FROM l GROUP BY k)
SELECT a.total, b.total, (SELECT COUNT(*) FROM c) FROM c a, c b WHERE a.k = 1 AND b.k = 2
----
10 | 41 | 4

WITH c AS (SELECT k, SUM(v) AS total FROM l GROUP BY k)
SELECT a.total, b.total FROM c a, c b WHERE a.k = 1 AND b.k IS NULL
----
10 | 50

# Repeats stay where one reader counts them.
WITH c AS (SELECT l.k FROM l, r WHERE v > w)
SELECT (SELECT COUNT(*) FROM c), (SELECT MAX(k) FROM c)
----
16 | 2

# An empty side leaves the other's unmatched rows.
SELECT v, t FROM l FULL JOIN (SELECT * FROM r WHERE FALSE) e ON l.k = e.k WHERE l.k = 1
----
10 | NULL

SELECT COUNT(*), MAX(t) FROM l JOIN r ON l.k = r.k WHERE 1 = 0
----
0 | NULL

# A sort under a limit is not idle.
SELECT SUM(v) FROM (SELECT v FROM l ORDER BY v DESC LIMIT 2)
----
71
