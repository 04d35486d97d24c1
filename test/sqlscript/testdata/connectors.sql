# The datagen and blackhole connectors.

CREATE TABLE g (id INT, k INT, tags ARRAY<STRING>) WITH (
  'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '2100',
  'fields.k.min' = '1', 'fields.k.max' = '3', 'fields.tags.element.length' = '4')

SELECT COUNT(*), SUM(id), COUNT(DISTINCT k), MIN(CARDINALITY(tags)), MAX(CHAR_LENGTH(tags[3])) FROM g
----
2100 | 2206050 | 3 | 3 | 4

# Two scans see the same random values.
SELECT COUNT(*) FROM g a JOIN g b ON a.id = b.id AND a.k = b.k AND a.tags[1] = b.tags[1]
----
2100

SELECT MAX(id) FROM g /*+ OPTIONS('number-of-rows' = '7') */
----
7

CREATE TABLE hole (id INT) WITH ('connector' = 'blackhole')

INSERT INTO hole SELECT id FROM g WHERE id > 100
----
2000

SELECT * FROM hole
---- error
table "hole" is a blackhole, which can only be written to

CREATE TABLE endless (id INT) WITH ('connector' = 'datagen')
---- error
set 'number-of-rows'

CREATE TABLE placed (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1', 'path' = '$DIR/x')
---- error
a datagen table has no 'path'
