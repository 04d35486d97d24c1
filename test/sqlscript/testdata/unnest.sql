# UNNEST, over constructors and over a file.

file orders.jsonl
{"id": 1, "tags": ["a", null, "b"], "who": {"name": "Ann", "home": {"city": "Oslo"}}, "items": [{"sku": "x", "sizes": [1, 2]}, null, {"sku": "y", "sizes": []}]}
{"id": 2, "tags": [], "who": {"name": null, "home": null}, "items": []}
{"id": 3, "tags": null, "who": null}
{"id": 4, "tags": ["a"], "who": {"name": "Bo", "home": {}}, "items": [{"sku": "z", "sizes": [3, null]}, {"sizes": null}]}

CREATE VIEW o AS SELECT * FROM '$DIR/orders.jsonl'

SELECT * FROM o
----
1 | ["a",null,"b"] | {"name":"Ann","home":{"city":"Oslo"}} | [{"sku":"x","sizes":[1,2]},null,{"sku":"y","sizes":[]}]
2 | [] | {"name":null,"home":null} | []
3 | NULL | NULL | NULL
4 | ["a"] | {"name":"Bo","home":{"city":null}} | [{"sku":"z","sizes":[3,null]},{"sku":null,"sizes":null}]

SELECT id, who.home.city, items[1].sizes[2] FROM o WHERE who.name IS NOT NULL
----
1 | Oslo | 2
4 | NULL | NULL

SELECT * FROM UNNEST(ARRAY[3, NULL, 1]) WITH ORDINALITY
---- columns
element INT | ordinality INT
1 | 3
3 | 1
NULL | 2

SELECT * FROM UNNEST(MAP['a', 1, 'b', NULL])
---- columns
key CHAR(1) | value INT
a | 1
b | NULL

SELECT * FROM UNNEST(ARRAY[1, 2, 3], MAP['k', TRUE], CAST(NULL AS ARRAY<INT>)) AS u(n, k, v, nothing)
----
1 | k | true | NULL
2 | NULL | NULL | NULL
3 | NULL | NULL | NULL

SELECT COUNT(*) FROM UNNEST(ARRAY[])
----
0

SELECT id, x FROM o, UNNEST(o.tags) AS u(x)
----
1 | NULL
1 | a
1 | b
4 | a

SELECT id, tag, tags FROM o CROSS JOIN UNNEST(tags) AS tag WHERE tag = 'a' AND id > 1
----
4 | a | ["a"]

SELECT id, x, n FROM o LEFT JOIN UNNEST(tags) WITH ORDINALITY AS u(x, n) ON TRUE
----
1 | NULL | 2
1 | a | 1
1 | b | 3
2 | NULL | NULL
3 | NULL | NULL
4 | a | 1

SELECT id FROM o LEFT JOIN UNNEST(tags) WITH ORDINALITY AS u(x, n) ON TRUE WHERE n IS NULL
----
2
3

SELECT id, x FROM o JOIN UNNEST(tags) AS u(x) ON x > 'a'
----
1 | b

SELECT id, i.* FROM o, UNNEST(items) AS i
---- columns
id BIGINT | sku STRING | sizes ARRAY<BIGINT>
1 | NULL | NULL
1 | x | [1,2]
1 | y | []
4 | NULL | NULL
4 | z | [3,null]

SELECT id, item, item.sku FROM o, UNNEST(items) AS i(item)
----
1 | NULL | NULL
1 | {"sku":"x","sizes":[1,2]} | x
1 | {"sku":"y","sizes":[]} | y
4 | {"sku":"z","sizes":[3,null]} | z
4 | {"sku":null,"sizes":null} | NULL

SELECT id, sku, size FROM o LEFT JOIN UNNEST(items) AS i ON TRUE LEFT JOIN UNNEST(i.sizes) AS s(size) ON TRUE
----
1 | NULL | NULL
1 | x | 1
1 | x | 2
1 | y | NULL
2 | NULL | NULL
3 | NULL | NULL
4 | NULL | NULL
4 | z | 3
4 | z | NULL

SELECT id, x, size FROM o, UNNEST(tags) AS u(x), UNNEST(items) AS i, UNNEST(sizes) AS s(size) WHERE size > 1
----
1 | NULL | 2
1 | a | 2
1 | b | 2
4 | a | 3

SELECT x, COUNT(*), ARRAY_AGG(id ORDER BY id) FROM o, UNNEST(tags) AS u(x) GROUP BY x
----
NULL | 1 | [1]
a | 2 | [1,4]
b | 1 | [1]

SELECT id, n FROM o RIGHT JOIN UNNEST(ARRAY[4, 5]) AS u(n) ON id = n
----
4 | 4
NULL | 5

SELECT o.id, p.id, x FROM o, o AS p JOIN UNNEST(o.tags) AS u(x) ON x = p.tags[1] WHERE o.id < p.id
----
1 | 4 | a

# In subqueries.
SELECT id, (SELECT COUNT(x) FROM UNNEST(o.tags) AS u(x)), (SELECT SUM(s) FROM UNNEST(items) AS i, UNNEST(i.sizes) AS s) FROM o
----
1 | 2 | 3
2 | 0 | NULL
3 | 0 | NULL
4 | 1 | 3

SELECT id FROM o WHERE EXISTS (SELECT 1 FROM UNNEST(items) AS i WHERE 3 IN (SELECT * FROM UNNEST(i.sizes)) AND CARDINALITY(tags) = 1)
----
4

SELECT id, 'b' IN (SELECT x FROM UNNEST(tags) AS u(x)) FROM o
----
1 | true
2 | false
3 | false
4 | false

SELECT id, (SELECT ARRAY_AGG(UPPER(x) ORDER BY n DESC) FROM UNNEST(tags) WITH ORDINALITY AS u(x, n)), (SELECT who), (SELECT who.home.city) FROM o
----
1 | ["B",null,"A"] | {"name":"Ann","home":{"city":"Oslo"}} | Oslo
2 | NULL | {"name":null,"home":null} | NULL
3 | NULL | NULL | NULL
4 | ["A"] | {"name":"Bo","home":{"city":null}} | NULL

SELECT id, last FROM o LEFT JOIN LATERAL (SELECT x AS last FROM UNNEST(tags) AS u(x) ORDER BY x DESC LIMIT 1) AS l ON TRUE
----
1 | b
2 | NULL
3 | NULL
4 | a

SELECT id, (SELECT COUNT(*) FROM o AS p WHERE p.tags[1] = o.tags[1] AND p.who.name <> o.who.name) FROM o
----
1 | 1
2 | 0
3 | 0
4 | 1

SELECT id, (SELECT MAX(x) FROM UNNEST(ARRAY_AGG(o.who.name)) AS u(x)) FROM o GROUP BY id
----
1 | Ann
2 | NULL
3 | NULL
4 | Bo

SELECT id FROM o WHERE id IN (SELECT s FROM o, UNNEST(items) AS i, UNNEST(sizes) AS s)
----
1
2
3

SELECT * FROM o, UNNEST(who)
---- error
line 1, column 25: UNNEST needs an ARRAY or a MAP, not ROW<`name` STRING, `home` ROW<`city` STRING>>

SELECT * FROM o LEFT JOIN UNNEST(tags) AS u(x) ON x = 'a'
---- error
line 1, column 27: a table function or UNNEST that reads the left side can follow only a comma, CROSS JOIN, JOIN ... ON or LEFT JOIN ... ON TRUE

SELECT * FROM o, UNNEST(tags) AS u(x, y)
---- error
line 1, column 34: "u" has 1 columns, but 2 names are given
