file t.csv
1,a
2,b

file u.csv
7,x

CREATE TABLE t (id INT, s STRING COMMENT 'it''s a letter', PRIMARY KEY (ID) NOT ENFORCED) COMMENT 'Letters'
WITH ('connector' = 'filesystem', 'path' = '$DIR/t.csv', 'format' = 'csv')

CREATE DATABASE shop COMMENT 'Sales'

CREATE DATABASE shop
---- error
line 1, column 17: database "shop" already exists

CREATE DATABASE IF NOT EXISTS shop

CREATE TABLE shop.t (id INT, price STRING) WITH ('path' = '$DIR/u.csv')

SHOW DATABASES
---- ordered columns
database name STRING
default_database
shop

SHOW CATALOGS
---- columns
catalog name STRING
default_catalog

SHOW CURRENT CATALOG
---- columns
current catalog name STRING
default_catalog

# A view keeps the meaning that its names had when it was made.
CREATE VIEW shop.letters (n, letter) AS SELECT id, s -- both
FROM t

USE SHOP

SHOW CURRENT DATABASE
---- columns
current database name STRING
shop

SELECT * FROM t
----
7 | x

SELECT * FROM letters
---- columns
n INT | letter STRING
1 | a
2 | b

SELECT a.n, b.letter FROM letters a JOIN default_catalog.shop.letters b ON a.n + 1 = b.n
----
1 | b

SELECT shop.t.id, other.id, default_catalog.shop.t.* FROM t, default_database.t AS other
----
7 | 1 | 7 | x
7 | 2 | 7 | x

SELECT default_database.t.price FROM t
---- error
no table "default_database.t" in the FROM clause

SHOW CREATE VIEW letters
----
CREATE VIEW `default_catalog`.`shop`.`letters` (\n  `n`,\n  `letter`\n)\nAS SELECT id, s -- both\nFROM `default_database`.t\n

SHOW CREATE TABLE default_database.t
---- columns
result STRING
CREATE TABLE `default_catalog`.`default_database`.`t` (\n  `id` INT NOT NULL,\n  `s` VARCHAR(2147483647) COMMENT 'it''s a letter',\n  PRIMARY KEY (`id`) NOT ENFORCED\n)\nCOMMENT 'Letters'\nWITH (\n  'connector' = 'filesystem',\n  'format' = 'csv',\n  'path' = '$DIR/t.csv'\n)\n

SHOW CREATE TABLE letters
---- error
line 1, column 19: "letters" is a view; use SHOW CREATE VIEW

SHOW TABLES
---- ordered columns
table name STRING
letters
t

SHOW VIEWS
---- columns
view name STRING
letters

SHOW TABLES FROM default_database NOT LIKE 'l%'
----
t

SHOW TABLES ILIKE 'LET_ERS'
----
letters

SHOW TABLES LIKE 'none'
----

SHOW TABLES FROM shpo
---- error
line 1, column 18: no database "shpo"; did you mean "shop"?

SHOW FUNCTIONS LIKE 'ROW_NUM%'
---- columns
function name STRING
ROW_NUMBER

DESCRIBE default_database.t
---- ordered columns
name STRING | type STRING | null BOOLEAN | key STRING | extras STRING | watermark STRING | comment STRING
id | INT | false | PRI(id) | NULL | NULL | NULL
s | STRING | true | NULL | NULL | NULL | it's a letter

SHOW COLUMNS FROM letters LIKE 'l%'
---- columns
name STRING | type STRING | null BOOLEAN | key STRING | extras STRING | watermark STRING
letter | STRING | true | NULL | NULL | NULL

DESCRIBE SELECT id, id, 1.50 FROM t
---- ordered
id | INT | true | NULL | NULL | NULL
id0 | INT | true | NULL | NULL | NULL
EXPR$2 | DECIMAL(3,2) | true | NULL | NULL | NULL

DESCRIBE '$DIR/u.csv'
---- ordered
column0 | BIGINT | true | NULL | NULL | NULL
column1 | STRING | true | NULL | NULL | NULL

DROP DATABASE shop
---- error
line 1, column 15: database "shop" is the current one; choose another with USE first

USE default_database

DROP DATABASE shop
---- error
line 1, column 15: database "shop" is not empty; add CASCADE to drop its tables, views and functions too

DROP DATABASE default_database
---- error
line 1, column 15: default_database cannot be dropped

# Views are checked when they are made.
CREATE VIEW bad AS SELECT nope FROM t
---- error
line 1, column 27: no column "nope" in t

CREATE VIEW bad (a) AS SELECT * FROM t
---- error
line 1, column 18: the query of view "bad" has 2 columns, but 1 names are given

CREATE VIEW bad (a, a) AS SELECT * FROM t
---- error
line 1, column 21: column "a" is declared twice

CREATE OR REPLACE VIEW t AS SELECT 1
---- error
line 1, column 24: table "t" already exists

CREATE VIEW a AS SELECT 1 AS x, 2 AS y

CREATE VIEW b (p, q) AS SELECT * FROM a

CREATE VIEW c AS SELECT 10 / (x - 1) AS z FROM a

CREATE OR REPLACE VIEW a AS SELECT p AS x, q AS y FROM b
---- error
line 1, column 56: in view "b": view "a" refers to itself

SELECT z
FROM c
---- error
line 2, column 6: division by zero

CREATE OR REPLACE VIEW a AS SELECT 2 AS y, 3 AS x

SELECT z FROM c
----
5

SELECT * FROM b
---- error
line 1, column 15: view "b" renames the columns (x, y), but its query now yields (y, x); create it again

DROP TABLE a
---- error
line 1, column 12: "a" is a view; use DROP VIEW

DROP VIEW a

SELECT * FROM c
---- error
line 1, column 15: in view "c": no table "a"

DROP VIEW IF EXISTS a

DROP TABLE IF EXISTS nowhere.a

# A temporary object hides a lasting one, except from lasting views.
CREATE TEMPORARY VIEW t AS SELECT 9 AS id

SELECT id FROM t
----
9

SELECT n FROM shop.letters
----
1
2

CREATE VIEW lasting AS SELECT * FROM t
---- error
line 1, column 38: view "t" is temporary, so only a TEMPORARY view can read it

CREATE TEMPORARY VIEW twice AS SELECT id * 2 AS id FROM t

SELECT * FROM twice
----
18

DROP TEMPORARY VIEW t

SELECT * FROM twice
----
2
4

DROP TEMPORARY TABLE t
---- error
line 1, column 22: table "t" is not temporary

DROP TEMPORARY TABLE IF EXISTS t

CREATE TEMPORARY TABLE shop.scratch (d DECIMAL(5, 2), code CHAR(1)) WITH ('path' = '$DIR/u.csv')

SELECT * FROM shop.scratch
---- columns
d DECIMAL(5,2) | code CHAR(1)
7.00 | x

# Missing files and broken views do not break information_schema.
CREATE TABLE gone WITH ('path' = '$DIR/gone.parquet')

CREATE TABLE declared (ts TIMESTAMP(3) NOT NULL) WITH ('path' = '$DIR/gone.csv')

CREATE VIEW widths AS SELECT table_name, COUNT(*) AS width FROM information_schema.columns GROUP BY table_name

SELECT * FROM information_schema.schemata
----
default_catalog | default_database | NULL
default_catalog | shop | Sales

SELECT t.table_schema, t.table_name, t.table_type, w.width
FROM information_schema.`tables` t LEFT JOIN widths w ON t.table_name = w.table_name WHERE t.table_name <> 't'
----
default_database | b | VIEW | NULL
default_database | c | VIEW | NULL
default_database | declared | BASE TABLE | 1
default_database | gone | BASE TABLE | NULL
default_database | twice | VIEW | NULL
default_database | widths | VIEW | 2
shop | letters | VIEW | 2
shop | scratch | LOCAL TEMPORARY | NULL

SELECT * FROM INFORMATION_SCHEMA.COLUMNS WHERE table_name IN ('scratch', 'declared')
---- columns
table_catalog STRING | table_schema STRING | table_name STRING | column_name STRING | ordinal_position INT | is_nullable STRING | data_type STRING | character_maximum_length INT | numeric_precision INT | numeric_scale INT | datetime_precision INT | comment STRING
default_catalog | default_database | declared | ts | 1 | NO | TIMESTAMP(3) | NULL | NULL | NULL | 3 | NULL
default_catalog | shop | scratch | code | 2 | YES | CHAR(1) | 1 | NULL | NULL | NULL | NULL
default_catalog | shop | scratch | d | 1 | YES | DECIMAL(5,2) | NULL | 5 | 2 | NULL | NULL

SELECT table_name, column_name FROM information_schema.columns WHERE 'declared' = table_name OR table_name = 'scratch' AND ordinal_position = 2 OR table_name = 'DECLARED'
----
declared | ts
scratch | code

SELECT COUNT(*) FROM information_schema.columns WHERE table_name = 'declared' OR column_name = 'code' AND table_name LIKE 'scr%'
----
2

SELECT table_name FROM information_schema.`tables` WHERE table_schema IN ('shop', 'none', 'information_schema', NULL) AND table_name NOT IN ('letters', 't')
----
scratch

SELECT schema_name FROM information_schema.schemata WHERE comment = 'Sales'
----
shop

SELECT COUNT(*) FROM information_schema.schemata
----
2

SELECT table_name FROM information_schema.`tables` WHERE table_type = 'none' AND CAST(table_name AS INT) > 0
----

SELECT view_definition FROM information_schema.views WHERE table_name = 'c'
----
SELECT 10 / (x - 1) AS z FROM `default_database`.a

CREATE VIEW information_schema.mine AS SELECT 1
---- error
line 1, column 13: information_schema cannot be changed

DROP TABLE information_schema.columns
---- error
line 1, column 12: information_schema cannot be changed

DROP DATABASE shop CASCADE

CREATE DATABASE shop

SHOW TABLES FROM shop
----

SET 'table.local-time-zone' = 'Asia/Tokyo'

SELECT CAST(CAST('1970-01-01 00:00:00Z' AS TIMESTAMP_LTZ) AS TIMESTAMP)
----
1970-01-01 09:00:00

SET 'table.local-timezone' = 'UTC'
---- error
line 1, column 1: unknown configuration key "table.local-timezone"; did you mean "table.local-time-zone"?

SET 'rest.port' = '1'
---- error
line 1, column 1: configuration key "rest.port" is cluster-level and cannot be set for a job or a session; set it when the cluster starts

SET 'execution.batch-size' = 'many'
---- error
line 1, column 1: configuration key "execution.batch-size": bad value "many": expected an integer from 1 to 65536

RESET 'rest.port'
---- error
line 1, column 1: configuration key "rest.port" is cluster-level and cannot be reset for a session

SELECT ?
---- error
line 1, column 1: wrong number of parameters: the statement has 1 and the request gives 0
