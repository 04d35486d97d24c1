# INTERSECT and EXCEPT, in which NULLs are equal.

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

SELECT x FROM t INTERSECT VALUES (2), (2), (NULL), (9)
----
2
NULL

SELECT x FROM t INTERSECT ALL VALUES (2), (2), (2), (7), (NULL), (NULL)
----
2
2
7
NULL

SELECT g, x FROM t EXCEPT VALUES ('a', NULL), ('b', 7), (NULL, 3)
----
a | 1
a | 2

SELECT x, x FROM t EXCEPT ALL VALUES (2, 2), (NULL, NULL), (1, 1), (1, 1), (7, 8)
----
2 | 2
3 | 3
7 | 7
7 | 7

SELECT x FROM t INTERSECT SELECT d FROM t
---- columns
x DECIMAL(12,2)
1.00
NULL

# INTERSECT binds first, and EXCEPT from the left.

SELECT id FROM t EXCEPT SELECT x FROM t INTERSECT VALUES (1), (4) EXCEPT VALUES (7)
----
2
3
4
5
6

SELECT x FROM t EXCEPT ALL SELECT x FROM t WHERE id < 0
----
1
2
2
3
7
7
NULL

SELECT x FROM t WHERE id < 0 INTERSECT SELECT x FROM t
----

SELECT NULL INTERSECT SELECT NULL
----
NULL

SELECT NULL FROM t EXCEPT ALL SELECT NULL FROM t WHERE id > 2
----
NULL
NULL

SELECT x FROM t INTERSECT SELECT x, g FROM t
---- error
line 1, column 27: the inputs of INTERSECT differ in their number of columns: 2 here, 1 in the first

SELECT x FROM t EXCEPT SELECT dt FROM t
---- error
line 1, column 17: column 1 of EXCEPT: INT and DATE have no common type; add a CAST
