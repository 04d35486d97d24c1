# Whatever is written reads back the same, in each format and dialect.

CREATE VIEW scalars AS SELECT CAST(id AS INT) AS id, b, CAST(i8 AS TINYINT) AS i8, CAST(i16 AS SMALLINT) AS i16, CAST(i64 AS BIGINT) AS i64,
  CAST(f AS FLOAT) AS f, CAST(x AS DOUBLE) AS x, CAST(d5 AS DECIMAL(5,2)) AS d5, CAST(d18 AS DECIMAL(18,4)) AS d18, CAST(d38 AS DECIMAL(38,10)) AS d38,
  s, CAST(s AS BYTES) AS raw, CAST(dt AS DATE) AS dt, CAST(tm AS TIME(6)) AS tm, CAST(ts AS TIMESTAMP(6)) AS ts, CAST(ts || '+05:30' AS TIMESTAMP_LTZ(6)) AS ltz
FROM (VALUES
  (1, TRUE, -128, -32768, '-9223372036854775808', '0.1', '1e-300', '-999.99', '-99999999999999.9999', '-9999999999999999999999999999.9999999999',
    '', '0001-01-01', '00:00:00', '1969-12-31 23:59:59.999999'),
  (2, FALSE, 127, 32767, '9223372036854775807', '-Infinity', 'NaN', '10.00', '0.0001', '0.0000000001',
    ' "a", b;' || CHR(10) || CHR(13) || '\n é ', '9999-12-31', '23:59:59.999999', '2262-04-12 00:00:00'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, TRUE, 0, 0, '0', '3.4028235e38', '0.30000000000000004', '0', '1', '1', '\N', '1970-01-01', '12:00:00', '2024-02-29 01:02:03.5')
) AS v (id, b, i8, i16, i64, f, x, d5, d18, d38, s, dt, tm, ts)

CREATE TABLE in_snappy WITH ('path' = '$DIR/in_snappy', 'format' = 'parquet', 'parquet.compression' = 'snappy') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_snappy INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_zstd WITH ('path' = '$DIR/in_zstd', 'format' = 'parquet', 'parquet.compression' = 'zstd') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_zstd INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_gzip WITH ('path' = '$DIR/in_gzip', 'format' = 'parquet', 'parquet.compression' = 'gzip') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_gzip INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_brotli WITH ('path' = '$DIR/in_brotli', 'format' = 'parquet', 'parquet.compression' = 'brotli') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_brotli INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_lz4 WITH ('path' = '$DIR/in_lz4', 'format' = 'parquet', 'parquet.compression' = 'lz4') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_lz4 INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_uncompressed WITH ('path' = '$DIR/in_uncompressed', 'format' = 'parquet', 'parquet.compression' = 'uncompressed') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_uncompressed INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_json WITH ('path' = '$DIR/in_json', 'format' = 'json') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_json INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_csv WITH ('path' = '$DIR/in_csv', 'format' = 'csv') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_csv INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_dialect WITH ('path' = '$DIR/in_dialect', 'format' = 'csv', 'csv.header' = 'false', 'csv.field-delimiter' = '-', 'csv.escape-character' = '\', 'csv.null-literal' = '\N') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_dialect INTERSECT ALL TABLE scalars)
----
4

CREATE TABLE in_names PARTITIONED BY (b, i64, f, x, d38, s, raw, dt, tm, ts, ltz) WITH ('path' = '$DIR/in_names', 'format' = 'parquet') AS TABLE scalars
----
4

SELECT COUNT(*) FROM (TABLE in_names INTERSECT ALL TABLE scalars)
----
4

# A first row that looks like a header, and a row that looks like a comment.

CREATE TABLE plain (a STRING, b STRING) WITH ('path' = '$DIR/plain', 'format' = 'csv', 'csv.allow-comments' = 'true')

INSERT INTO plain VALUES ('A', 'b'), ('#1', 'c'), (NULL, NULL)
----
3

SELECT b, a FROM plain
----
b | A
c | #1
NULL | NULL

INSERT OVERWRITE plain /*+ OPTIONS('csv.disable-quote-character' = 'true') */ VALUES ('x', 'y,z')
---- error
column "b": "y,z" would not be read back the same without quotes

# Nested values.

file nested.json
{"id": 1, "a": [[1, null], [], null], "m": {"k": {"x": 1.5, "y": ["u", null]}, "l": null}, "r": {"z": "2024-01-01 00:00:00+02", "b": [true]}}
{"id": 2, "a": [], "m": {}, "r": {"z": null, "b": null}}
{"id": 3}

CREATE TABLE nested (id INT, a ARRAY<ARRAY<INT>>, m MAP<STRING, ROW<x DECIMAL(20,2), y ARRAY<STRING>>>, r ROW<z TIMESTAMP_LTZ(6), b ARRAY<BOOLEAN>>)
WITH ('path' = '$DIR/nested.json', 'format' = 'json')

CREATE TABLE nested_parquet PARTITIONED BY (id) WITH ('path' = '$DIR/nested_parquet', 'format' = 'parquet') AS TABLE nested
----
3

SELECT id, a, m, r.z = CAST('2023-12-31 22:00:00Z' AS TIMESTAMP_LTZ), r.b, r IS NULL FROM nested_parquet
----
1 | [[1,null],[],null] | {"k":{"x":1.50,"y":["u",null]},"l":null} | true | [true] | false
2 | [] | {} | NULL | NULL | false
3 | NULL | NULL | NULL | NULL | true

CREATE TABLE nested_json PARTITIONED BY (id) WITH ('path' = '$DIR/nested_json', 'format' = 'json') AS TABLE nested
----
3

SELECT id, a, m, r.z = CAST('2023-12-31 22:00:00Z' AS TIMESTAMP_LTZ), r.b, r IS NULL FROM nested_json
----
1 | [[1,null],[],null] | {"k":{"x":1.50,"y":["u",null]},"l":null} | true | [true] | false
2 | [] | {} | NULL | NULL | false
3 | NULL | NULL | NULL | NULL | true

CREATE TABLE nested_csv WITH ('path' = '$DIR/nested_csv', 'format' = 'csv') AS TABLE nested
---- error
column "a": CSV cannot store ARRAY

CREATE TABLE small (a ARRAY<ARRAY<TINYINT>>) WITH ('path' = '$DIR/small', 'format' = 'parquet')

INSERT INTO small SELECT a FROM nested
----
3

INSERT INTO small SELECT ARRAY[ARRAY[1, 300]]
---- error
column "a": TINYINT cannot hold 300
