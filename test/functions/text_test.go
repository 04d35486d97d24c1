package functions

import "testing"

func TestStrings(t *testing.T) {
	check(t, "UTC", `
CONCAT('x', NULL) => NULL
CONCAT_WS(NULL, 'a') => NULL
CONCAT_WS('~', NULL, 'a', '', 'b') => a~~b
LPAD('é', 4, '😀x') => 😀x😀é
LPAD('héllo', 2, 'x') => hé
LPAD('a', -1, 'x') || RPAD('a', -9223372036854775807, 'x') =>
RPAD('a', 3, '') || LPAD('bcd', 2, '') => abc
RPAD('a', 9223372036854775807, 'xy') => error: limit of 16 MiB
REPEAT('ab', -1) =>
REPEAT('abc', 3) => abcabcabc
REPEAT('', 9223372036854775807) =>
REPEAT('ab', 9223372036854775807) => error: limit of 16 MiB
REPLACE(REPEAT('a', 100000), 'a', REPEAT('b', 100000)) => error: limit of 16 MiB
REPLACE('aé', '', '-') || REPLACE('', '', '-') => aé
OVERLAY('xxxxxtest' PLACING 'xxxx' FROM 6 FOR 2) => xxxxxxxxxst
OVERLAY('éa' PLACING 'b' FROM 3) => éab
OVERLAY('a' PLACING 'b' FROM 0) => error: counts from 1
LEFT('é😀x', -1) || RIGHT('é😀x', -2) => é😀x
SUBSTRING('héllo', -9) => héllo
SUBSTRING('héllo', -9, 6) || SUBSTRING('héllo', -9, 2) => hé
LOCATE('', 'éb', 3) || LOCATE('', 'éb', 4) || POSITION('' IN '') || INSTR('ab', '', 1, 9223372036854775807) => 3010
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
CHR(353) || CHR(128512) => š😀
CHR(-1) => error: not the code point
CHR(55296) => error: not the code point
CHR(4294967393) => error: not the code point
ASCII('') => 0
IS_DIGIT('') OR IS_DIGIT(NULL) OR IS_ALPHA('a1') OR IS_DECIMAL('1x') OR IS_DECIMAL('NaN') OR IS_DECIMAL('Infinity') => FALSE`)
}

func TestEncodings(t *testing.T) {
	check(t, "UTC", `
HEX(-1) => FFFFFFFFFFFFFFFF
HEX('é') => C3A9
HEX(UNHEX('146')) => 0146
UNHEX('zz') => NULL
FROM_BASE64('!') => error: not the base 64
FROM_BASE64('/w==') => error: not the base 64
ENCODE('aé', 'US-ASCII') => error: lacks the "é"
DECODE(UNHEX('61E9'), 'UTF-8') => error: 61E9 are not text
DECODE(UNHEX('61E9'), 'US-ASCII') => error: not text
DECODE(UNHEX('D800'), 'UTF-16BE') => error: not text
ASCII(DECODE(UNHEX('EFBFBD'), 'UTF-8')) => 65533
HEX(ENCODE('a', 'UTF-16')) => FEFF0061
ENCODE('a', 'EBCDIC') => error: no character set
MD5('') => d41d8cd98f00b204e9800998ecf8427e
SHA2('a', 1) => error: must be 224
URL_ENCODE('*~') => *%7E
URL_DECODE('%z') => NULL
URL_DECODE('caf%E9') => NULL
PARSE_URL('http://example.com/a?k=v', 'Host') || PARSE_URL('http://example.com/a?k=v', 'query', 'k') => example.comv
PARSE_URL('http://example.com', 'DOMAIN') => error: no part "DOMAIN"; use PROTOCOL
PARSE_URL('http://example.com', 'HOST', 'k') => error: only the QUERY has keys
PARSE_URL('mailto:a@example.com', 'HOST') => NULL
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
REGEXP_EXTRACT('a', 'a', 1) => error: has no group 1
REGEXP('a', '') AND REGEXP('', '') => TRUE
REGEXP_REPLACE('ab ab', '(a)(b)', '\2$1x\0') => baxab baxab
REGEXP_REPLACE('ab', '(?P<first>a)|(c)', '${first}${1}0$10\10[$2]') => aa0a0a0[]b
REGEXP_REPLACE('abcdefghij', REPEAT('(.)', 10), '$10\10') => ja0
REGEXP_REPLACE('5', '(\d)', '\$1 \\1 $\1 $$1 \\\1 US$ C:\temp\') => $1 \1 $5 $5 \5 US$ C:\temp\
REGEXP_REPLACE('a', 'a', '$5') => error: write \$5 for that text
REGEXP_REPLACE('a', '(a)', '${b}') => error: names the group ${b}
REGEXP_REPLACE(REPEAT('a', 1000000), '.+', REPEAT('$0', 1000)) => error: limit of 16 MiB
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
JSON_EXISTS('{"a": null}', '$.a') => TRUE
JSON_EXISTS('[{"a": 1}]', '$[*].b') OR JSON_EXISTS('{', '$') => FALSE
JSON_VALID(REPEAT('[', 20000) || REPEAT(']', 20000)) => FALSE`)
}

func TestPatternsAndReplacementsFromColumns(t *testing.T) {
	c := start(t, "UTC")
	c.expect("REGEXP_REPLACE('ab', p, r)", `FROM (VALUES ('(a)(b)', '$2'), ('(b)', '\1\1'), (NULL, '$9')) AS t(p, r)`, "b, abb, NULL")
	c.expect("REGEXP_REPLACE('ab', p, '$2')", "FROM (VALUES ('(a)(b)'), ('(b)')) AS t(p)", "error: names the group $2")
	c.expect("PARSE_URL('http://example.com', part)", "FROM (VALUES ('host'), ('hots')) AS t(part)", "error: no part")
}

func TestLimitOfABatch(t *testing.T) {
	start(t, "UTC").expect("CHAR_LENGTH(REPEAT('x', 16000000 + n))", "FROM (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS t(n)", "error: limit of 128 MiB")
}
