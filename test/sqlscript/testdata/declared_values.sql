file prices.csv
1,19.99,abc
2,0.1,de
3,16777216,f
4,,

# A DECIMAL column has no digits of its own to keep.
CREATE TABLE open_scale (id INT, price NUMERIC, code STRING) WITH ('path' = '$DIR/prices.csv')
---- error
a column of type NUMERIC needs a precision and a scale

CREATE TABLE open_scale (items ARRAY<ROW<price DECIMAL>>) WITH ('path' = '$DIR/items.jsonl')
---- error
a column of type DECIMAL needs a precision and a scale

CREATE TABLE prices (id INT, price FLOAT, code CHAR) WITH ('path' = '$DIR/prices.csv')

SELECT code FROM prices WHERE id < 3
----
abc
de

# A FLOAT equals the number that it was read from, however the two meet.
SELECT id, price = 19.99, price = 1.999e1, price IN (0.1, 7, 16777217.5), price + 0 BETWEEN 0.1 AND 19.99, price > 0.1, price = 16777217
FROM prices
----
1 | true | true | false | true | true | false
2 | false | false | true | true | false | false
3 | false | false | false | false | true | false
4 | NULL | NULL | NULL | NULL | NULL | NULL

SELECT id, CASE price WHEN 0.1 THEN 'dime' END, NULLIF(price, 19.99), COALESCE(price, 0.5) = 19.99, ARRAY_CONTAINS(ARRAY[0.1, 0.2], price)
FROM prices WHERE id < 3
----
1 | NULL | NULL | true | false
2 | dime | 0.1 | false | true

SELECT id FROM prices JOIN (VALUES (19.99), (0.10)) AS wanted(price) USING (price)
----
1
2

SELECT id FROM prices WHERE price IN (SELECT 19.99) OR (id, price) IN ((2, 0.1), (3, 0.1))
----
1
2

SELECT price FROM prices INTERSECT SELECT 19.99
----
19.99

CREATE TABLE stored WITH ('path' = '$DIR/stored', 'format' = 'parquet') AS SELECT id, price FROM prices WHERE id = 2

SELECT id FROM stored WHERE price = 0.1 AND price <= 0.1
----
2
