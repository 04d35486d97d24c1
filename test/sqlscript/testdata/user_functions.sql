bundle example.bundle

bundle faulty.bundle

file t.csv
1,a,2,to be
2,a,8,
3,b,,or not to
4,b,5,be
5,b,5,be

CREATE TABLE t (id INT, g STRING, x BIGINT, s STRING) WITH ('path' = '$DIR/t.csv', 'format' = 'csv')

CREATE FUNCTION add_one AS 'add_one' USING JAR 'example.bundle'

CREATE FUNCTION Backwards AS 'reverse_text' LANGUAGE JAVA USING JAR 'example.bundle'

CREATE FUNCTION gmean AS 'geometric_mean' USING JAR 'example.bundle'

CREATE FUNCTION words AS 'split_words' USING JAR 'example.bundle'

CREATE TEMPORARY SYSTEM FUNCTION or_zero AS 'or_zero' USING JAR 'faulty.bundle'

CREATE TEMPORARY FUNCTION refuse AS 'refuse' USING JAR 'faulty.bundle'

CREATE FUNCTION draw AS 'draw' USING JAR 'faulty.bundle'

CREATE FUNCTION count_from AS 'count_from' USING JAR 'faulty.bundle'

CREATE FUNCTION joined AS 'join_sorted' USING JAR 'faulty.bundle'

SHOW USER FUNCTIONS LIKE '%o%'
---- ordered
add_one
count_from
joined
or_zero
words

# Scalar functions.
SELECT id, ADD_ONE(x), default_database.add_one(add_one(id)), or_zero(x), backwards(g || 'é') FROM t WHERE add_one(id) > 2
----
2 | 9 | 4 | 8 | éa
3 | NULL | 5 | 0 | éb
4 | 6 | 6 | 5 | éb
5 | 6 | 7 | 5 | éb

SELECT add_one(x), COUNT(*) FROM t GROUP BY add_one(x) HAVING add_one(x) < (SELECT add_one(7))
----
3 | 1
6 | 2

SELECT a.id, b.id FROM t a LEFT JOIN t b ON add_one(a.id) = b.id AND b.x > 5 WHERE or_zero(b.id) = 0 AND a.id < 3
----
2 | NULL

SELECT COUNT(DISTINCT draw()) FROM t
----
5

SELECT add_one(3000000000)
---- error
out of range

SELECT add_one(1.5)
---- error
line 1, column 8: ADD_ONE takes (INT), not (DECIMAL(2,1))

SELECT id, refuse(id) FROM t WHERE id = 4
---- error
line 1, column 12: function refuse

# A function sees no row that the query keeps from it.
SELECT CASE WHEN id > 9 THEN refuse(1) ELSE id END FROM t WHERE id = 1 OR id < 0 AND refuse(id) = 1
----
1

# Aggregate functions.
SELECT g, gmean(x), joined(s) FILTER (WHERE s <> ''), joined(DISTINCT g), joined(g) FILTER (WHERE id > 3), COUNT(*) FROM t GROUP BY g
---- approx
a | 4 | to be | a | '' | 2
b | 5 | be,be,or not to | b | b,b | 3

SELECT g, joined(g) FROM t GROUP BY ROLLUP (g)
----
NULL | a,a,b,b,b
a | a,a
b | b,b,b

SELECT id, joined(g) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), joined(DISTINCT g) OVER () FROM t
----
1 | '' | a,b
2 | a | a,b
3 | a,a | a,b
4 | a,b | a,b
5 | b,b | a,b

# The result for no rows is the function's own, however the query is rewritten.
SELECT joined(g), gmean(x), COUNT(DISTINCT id) FROM t WHERE id > 9
----
'' | NULL | 0

SELECT joined(g) FROM t WHERE id > 9 GROUP BY ROLLUP (g)
----
''

SELECT id, (SELECT joined(u.g) FROM t u WHERE u.id > t.id + 2) FROM t WHERE id < 4
----
1 | b,b
2 | b
3 | ''

SELECT gmean(x - 2) FROM t
---- error
a value is not positive

# Table functions.
SELECT * FROM TABLE(words('a b'))
---- columns
word STRING | ordinal INT
a | 1
b | 2

SELECT id, w, n FROM t, LATERAL TABLE(words(t.s)) AS r(w, n) WHERE id < 4 AND w <> 'not'
----
1 | be | 2
1 | to | 1
3 | or | 1
3 | to | 3

SELECT id, backwards(word) FROM t LEFT JOIN LATERAL TABLE(words(s)) ON TRUE WHERE id <> 3
----
1 | eb
1 | ot
2 | NULL
4 | eb
5 | eb

SELECT id, (SELECT COUNT(*) FROM TABLE(words(t.s))) FROM t WHERE id < 4
----
1 | 2
2 | 0
3 | 3

SELECT a.word, b.word FROM TABLE(words('x y')) a JOIN LATERAL TABLE(words(a.word || ' z')) b ON a.ordinal = b.ordinal
----
x | x
y | z

# Row 2 makes no rows, so the division never sees it.
SELECT COUNT(*) FROM t, LATERAL TABLE(words(s)) WHERE 6 / (id - 2) > 0
----
5

SELECT n FROM TABLE(count_from(7)) LIMIT 3
----
7
8
9

SELECT * FROM t LEFT JOIN LATERAL TABLE(words(s)) ON ordinal = 1
---- error
LEFT JOIN ... ON TRUE

SELECT words('a')
---- error
WORDS is a table function

# A view keeps its functions in any database.
CREATE VIEW v AS SELECT add_one(ordinal) AS n FROM TABLE(words('a b'))

CREATE DATABASE other

USE other

CREATE FUNCTION add_one AS 'or_zero' USING JAR 'faulty.bundle'

SELECT n, add_one(n) FROM default_database.v
----
2 | 2
3 | 3

DROP FUNCTION default_database.ADD_ONE

SELECT * FROM default_database.v
---- error
in view "v": no function default_database.ADD_ONE

# The next setting finds the catalog empty.
USE default_database

DROP DATABASE other CASCADE

DROP VIEW v

DROP TABLE t

DROP FUNCTION Backwards

DROP FUNCTION gmean

DROP FUNCTION words

DROP FUNCTION draw

DROP FUNCTION count_from

DROP FUNCTION joined
