# INSERT INTO, with a directory that does not exist yet.

CREATE TABLE t (id INT, s STRING, d DECIMAL(6,2)) WITH ('connector' = 'filesystem', 'path' = '$DIR/new/t', 'format' = 'parquet')

INSERT INTO t VALUES (1, 'a', 1.5), (2, NULL, 10)
---- columns
rows BIGINT
2

INSERT INTO TABLE t (D, id) (SELECT 0.25, 3)
----
1

INSERT INTO t SELECT * FROM t WHERE id > 100
----
0

INSERT INTO t WITH w AS (SELECT MAX(id) AS m FROM t) SELECT id + (SELECT m FROM w), s, d FROM t WHERE id = 1
----
1

SELECT * FROM t
----
1 | a | 1.50
2 | NULL | 10.00
3 | NULL | 0.25
4 | a | 1.50

# An overwrite may read what it replaces. One that fails replaces nothing.

INSERT OVERWRITE t SELECT id * 10, s, d FROM t WHERE id < 3
----
2

INSERT OVERWRITE TABLE t SELECT 100 / (id - 20), s, d FROM t
---- error
division by zero

SELECT id FROM t
----
10
20

INSERT OVERWRITE t SELECT * FROM t WHERE id < 0
----
0

SELECT COUNT(id) FROM '$DIR/new/t'
----
0

# No value changes on its way into a column.

CREATE TABLE narrow (i TINYINT, d DECIMAL(4,1), f FLOAT, x DOUBLE, v VARCHAR(3), c CHAR(3), day DATE, ts TIMESTAMP(0))
WITH ('path' = '$DIR/narrow', 'format' = 'parquet')

INSERT INTO narrow VALUES (7.0, '1.50', 0.1e0, 0.1, 12, 'é', '2024-02-29', DATE '2024-03-01')
----
1

SELECT i, d, f, x, v, c || '.', day, ts FROM narrow
----
7 | 1.5 | 0.1 | 0.1 | 12 | é  . | 2024-02-29 | 2024-03-01 00:00:00

INSERT INTO narrow (i) VALUES (128)
---- error
column "i": TINYINT cannot hold 128

INSERT INTO narrow (i) VALUES (1.5)
---- error
column "i": TINYINT cannot hold 1.5

INSERT INTO narrow (i) VALUES ('1.5')
---- error
column "i": TINYINT cannot hold

INSERT INTO narrow (d) VALUES (1.25)
---- error
column "d": DECIMAL(4,1) cannot hold 1.25

INSERT INTO narrow (d) VALUES ('125e-2')
---- error
column "d": DECIMAL(4,1) cannot hold

INSERT INTO narrow (f) VALUES (16777217)
---- error
column "f": FLOAT cannot hold 16777217

INSERT INTO narrow (x) VALUES (9007199254740993)
---- error
column "x": DOUBLE cannot hold 9007199254740993

INSERT INTO narrow (v) VALUES ('abcd')
---- error
column "v": VARCHAR(3) cannot hold

INSERT INTO narrow (day) VALUES (TIMESTAMP '2024-01-01 10:00:00')
---- error
column "day": DATE cannot hold

INSERT INTO narrow (day) VALUES ('2024-01-01 10:00:00')
---- error
column "day": DATE cannot hold

INSERT INTO narrow (ts) VALUES ('2024-01-01 10:00:00.5')
---- error
column "ts": TIMESTAMP(0) cannot hold

INSERT INTO narrow (day) VALUES (1)
---- error
column "day" is DATE, and cannot take a value of type INT

INSERT INTO narrow VALUES (1)
---- error
the query yields 1, and "narrow" takes 8

INSERT INTO narrow (i, I) VALUES (1, 2)
---- error
column "I" is given twice

SELECT COUNT(*) FROM narrow
----
1

CREATE TABLE strict (a INT NOT NULL, b INT) WITH ('path' = '$DIR/strict', 'format' = 'csv')

INSERT INTO strict VALUES (1, 1), (NULL, 2)
---- error
column "a" is NOT NULL

# Partitions.

CREATE TABLE p (id INT, day DATE, k STRING) PARTITIONED BY (day, k) WITH ('path' = '$DIR/p', 'format' = 'csv')

INSERT INTO p VALUES (1, DATE '2024-01-31', 'a/b=c%41 é'), (2, NULL, ''), (3, DATE '2024-01-31', NULL), (4, DATE '2024-01-31', '__HIVE_DEFAULT_PARTITION__'),
  (5, DATE '2024-02-01', '..'), (NULL, DATE '2024-02-01', '..')
----
6

SELECT * FROM p
----
1 | 2024-01-31 | a/b=c%41 é
2 | NULL | ''
3 | 2024-01-31 | NULL
4 | 2024-01-31 | __HIVE_DEFAULT_PARTITION__
5 | 2024-02-01 | ..
NULL | 2024-02-01 | ..

INSERT OVERWRITE p PARTITION (day = '2024-01-31') VALUES (6, NULL), (7, 'new')
----
2

INSERT OVERWRITE p PARTITION (day = DATE '2024-02-01', k = '..') SELECT id FROM p WHERE id < 0
----
0

SELECT id FROM p
----
1
2
4
6
7

INSERT INTO p PARTITION (id = 1) VALUES (NULL, 'a')
---- error
"id" is not a partition column

INSERT INTO p VALUES (1, NULL, REPEAT('x', 300))
---- error
more than 255 bytes

# An overwrite finds a partition however another program spelled it, and removes no file of another kind.

file flink/n=01/part-0.csv
1

file flink/n=__DEFAULT_PARTITION__/part-0.csv
2

file flink/n=2/notes
3

CREATE TABLE flink (id INT, n INT) PARTITIONED BY (n) WITH ('path' = '$DIR/flink', 'format' = 'csv')

INSERT OVERWRITE flink VALUES (10, 1), (20, NULL)
----
2

INSERT OVERWRITE flink VALUES (11, 1), (30, 2)
---- error
notes does not have the extension .csv

SELECT * FROM flink
----
10 | 1
20 | NULL
3 | 2

# Inferred columns and options.

file inferred/old.csv
id;name
1;ann

CREATE TABLE inferred WITH ('path' = '$DIR/inferred')

INSERT INTO inferred VALUES (2, 'b;c')
----
1

SELECT * FROM inferred
----
1 | ann
2 | b;c

# What cannot be written.

CREATE TABLE one (id INT, name STRING) WITH ('path' = '$DIR/inferred/old.csv', 'format' = 'csv')

INSERT OVERWRITE one VALUES (1, 'a')
---- error
is a single file

CREATE TABLE many (id INT) WITH ('path' = '$DIR/inferred/*.csv', 'format' = 'csv')

INSERT INTO many VALUES (1)
---- error
is a pattern

CREATE VIEW v AS SELECT id FROM t

INSERT INTO v VALUES (1)
---- error
"v" is a view

EXPLAIN ANALYZE INSERT INTO t SELECT * FROM t
---- error
would carry out the INSERT

CREATE TABLE hole (id INT) WITH ('connector' = 'blackhole')

INSERT INTO hole SELECT id FROM p
----
5

# CREATE TABLE AS.

CREATE TABLE made PARTITIONED BY (k) WITH ('path' = '$DIR/made', 'format' = 'csv') AS SELECT k, id, CAST(id AS STRING) AS code FROM p WHERE id > 5
----
2

SELECT * FROM made
---- columns
k STRING | id INT | code STRING
NULL | 6 | 6
new | 7 | 7

CREATE TABLE IF NOT EXISTS made WITH ('path' = '$DIR/other', 'format' = 'csv') AS SELECT 1
----
OK

CREATE TABLE again WITH ('path' = '$DIR/made', 'format' = 'csv') AS SELECT 1
---- error
already has data

CREATE TABLE again WITH ('path' = '$DIR/again', 'format' = 'json') AS SELECT 1 / (id - 7) AS q FROM p
---- error
division by zero

SELECT * FROM again
---- error
no table "again"

CREATE TEMPORARY TABLE again WITH ('path' = '$DIR/again', 'format' = 'json') AS SELECT COUNT(*) AS n FROM p
----
1

SELECT * FROM again
----
5

CREATE TABLE untyped WITH ('path' = '$DIR/untyped', 'format' = 'parquet') AS SELECT NULL AS n
---- error
column "n": Parquet cannot store NULL
