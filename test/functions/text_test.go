package functions

import "testing"

func TestStrings(t *testing.T) {
	check(t, "UTC", `
CONCAT('x', NULL) => NULL
CONCAT_WS(NULL, 'a') => NULL
CONCAT_WS('~', NULL, 'a', '', 'b') => a~~b
LPAD('é', 4, '😀x') => 😀x😀é
LPAD('héllo', 2, 'x') => hé
LPAD('a', -1, 'x') => NULL
RPAD('a', 3, '') => NULL
RPAD('a', 9223372036854775807, 'xy') => error: limit of 16 MiB
REPEAT('ab', -1) =>
REPEAT('abc', 3) => abcabcabc
REPEAT('', 9223372036854775807) =>
REPEAT('ab', 9223372036854775807) => error: limit of 16 MiB
REPLACE(REPEAT('a', 100000), 'a', REPEAT('b', 100000)) => error: limit of 16 MiB
REPLACE('aé', '', '-') => -a-é-
OVERLAY('xxxxxtest' PLACING 'xxxx' FROM 6 FOR 2) => xxxxxxxxxst
OVERLAY('éa' PLACING 'b' FROM 3) => éa
LEFT('é😀x', 2) || RIGHT('é😀x', 2) => é😀😀x
LEFT('a', -1) || RIGHT('a', -9223372036854775807) || RIGHT('b', 9223372036854775807) => b
TRIM(LEADING 'é' FROM 'éèé') => èé
TRIM('   ') =>
POSITION('x' IN 'é😀x') => 3
LOCATE('a', 'aba', 2) => 3
LOCATE('a', 'aba', 9223372036854775807) => 0
INSTR('aaaa', 'aa', 1, 3) => 3
INSTR('éabab', 'ab', -1, 2) => 2
INSTR('a', 'a', 1, 0) => error: at least 1
SPLIT_INDEX('a,,b', ',', 1) =>
SPLIT_INDEX('a,b', ',', 2) => NULL
SPLIT_INDEX('a,b', ',', -1) => NULL
SPLIT_PART('a::b', '::', -2) || SPLIT_PART('a', ',', 0) || SPLIT_PART('a', ',', -5) => a
TRANSLATE('aéb', 'éb', '😀') => a😀
ELT(3, 'a', 'b') => NULL
CHR(353) || CHR(-1) => a
ASCII('') => 0
IS_DIGIT('') OR IS_DIGIT(NULL) OR IS_ALPHA('a1') OR IS_DECIMAL('1x') => FALSE`)
}

func TestEncodings(t *testing.T) {
	check(t, "UTC", `
HEX(-1) => FFFFFFFFFFFFFFFF
HEX('é') => C3A9
HEX(UNHEX('146')) => 0046
UNHEX('zz') => NULL
FROM_BASE64('!') => error: not the base 64
FROM_BASE64('/w==') => error: not the base 64
HEX(ENCODE('aé', 'US-ASCII')) => 613F
HEX(ENCODE('a', 'UTF-16')) => FEFF0061
ENCODE('a', 'EBCDIC') => error: no character set
MD5('') => d41d8cd98f00b204e9800998ecf8427e
SHA2('a', 1) => error: must be 224
URL_ENCODE('*~') => *%7E
URL_DECODE('%z') => NULL
PARSE_URL('http://u:p@[::1]:80/a%20b?x=1', 'HOST') => [::1]
PARSE_URL('http://u:p@example.com:80/a%20b?x=1#r', 'FILE') => /a%20b?x=1
PARSE_URL('http://example.com', 'QUERY') => NULL
PARSE_URL('example.com/a', 'PATH') => NULL`)
}

func TestRegularExpressions(t *testing.T) {
	check(t, "UTC", `
REGEXP('a', NULL) => NULL
REGEXP('é', '^\p{L}+$') => TRUE
REGEXP('a', 'a(?=b)') => error: lookahead is not supported
REGEXP('a', '(a)\1') => error: back-reference
REGEXP('a', '[a-z&&b]') => error: intersection
REGEXP('a', '(') => error: missing closing )
REGEXP('a', REPEAT('a{1000}', 200)) => error: 100000 terms
REGEXP_INSTR('é😀1', '\d') => 3
REGEXP_COUNT('ab', '') => 3
REGEXP_EXTRACT('a', '(a)|(b)', 2) => NULL
REGEXP_EXTRACT('a', '(a)', 9223372036854775807) => NULL
REGEXP_REPLACE('ab', '(a)', '$1') => $1b
REGEXP_REPLACE(REPEAT('a', 1000), 'a', REPEAT('b', 100000)) => error: limit of 16 MiB
'axc' SIMILAR TO 'a.c' => FALSE
'ab' SIMILAR TO 'a|b' => FALSE
'a%' NOT SIMILAR TO '_!%' ESCAPE '!' => FALSE
'a1' SIMILAR TO '[[:ALPHA:]][^a-z]%' => TRUE
'a' SIMILAR TO 'a)|(b' => error: did not open`)
}

func TestJSON(t *testing.T) {
	check(t, "UTC", `
JSON_VALUE('{"a b": {"c": "x,\"\u00e9"}}', '$.[''a b''].c') => x,"é
JSON_VALUE('{"a": 1, "a": 2}', '$.a') => 2
JSON_VALUE(' [1, [], 3] ', '$[-1]') => 3
JSON_VALUE('{}', 'lax $.a' DEFAULT 'e' ON EMPTY DEFAULT 'x' ON ERROR) => e
JSON_VALUE('{}', '$.a' DEFAULT 'e' ON EMPTY DEFAULT 'x' ON ERROR) => x
JSON_VALUE('{"a": []}', 'lax $.a' DEFAULT 'e' ON EMPTY) => e
JSON_VALUE('{"a": []}', '$.a' ERROR ON ERROR) => error: use JSON_QUERY
JSON_VALUE('{', '$') => NULL
JSON_VALUE(NULL, '$' ERROR ON ERROR) => NULL
JSON_VALUE('{}', '$..a') => error: is not supported
JSON_VALUE('{"a": 41}', '$.a' RETURNING INT) + 1 => 42
JSON_VALUE('{"a": "x"}', '$.a' RETURNING INT DEFAULT -1 ON ERROR) => -1
JSON_QUERY('{"a": { "b": [ ] }}', '$.a') => {"b":[]}
JSON_QUERY('1', '$') => NULL
JSON_EXISTS('{"a": [{"b": 1}]}', '$.a[0].b') => TRUE
JSON_VALID(REPEAT('[', 20000) || REPEAT(']', 20000)) => FALSE`)
}

func TestLimitOfABatch(t *testing.T) {
	start(t, "UTC").expect("CHAR_LENGTH(REPEAT('x', 16000000 + n))", "FROM (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS t(n)", "error: limit of 128 MiB")
}
