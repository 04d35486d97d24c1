package sql

import "testing"

func TestRepeatedValues(t *testing.T) {
	for text, more := range map[string]string{
		"/* é */\n insert into `é` values (?, ';'); -- end": "\n, (?, ';')",
		"INSERT INTO t VALUES (?), (? + 1)":                 "\n, (?), (? + 1)",
		"INSERT OVERWRITE t VALUES (?)":                     "",
		"INSERT INTO t SELECT ?":                            "",
		"INSERT INTO t VALUES (?) LIMIT 1":                  "",
		"INSERT INTO t (VALUES (?))":                        "",
		"INSERT INTO t PARTITION (p = ?) VALUES (?)":        "",
		"INSERT INTO t VALUES (?, (SELECT MAX(n) FROM t))":  "",
		"": "",
	} {
		if got, ok := RepeatedValues(text); got.More != more || ok != (more != "") {
			t.Errorf("%q: got %q, %t; want %q", text, got.More, ok, more)
		}
	}
}
