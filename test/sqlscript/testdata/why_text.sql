file fees.csv
id,fee
1,12
2,waived

file fees.jsonl
{"fee": 12}
{"fee": "open"}

SELECT SUM(fee) FROM '$DIR/fees.csv'
---- error
fees.csv, line 3, has "waived"

WITH f AS (SELECT fee AS paid FROM '$DIR/fees.csv') SELECT AVG(COALESCE(paid, '0')) OVER () FROM f
---- error
column "fee" is text because

SELECT fee * 2 FROM '$DIR/fees.jsonl'
---- error
fees.jsonl, line 2, has "open"

SELECT SUM(TRY_CAST(fee AS INT)) FROM '$DIR/fees.csv'
----
12
