package syntax

import "testing"

func TestClassify(t *testing.T) {
	for text, want := range map[string]Effects{
		"SELECT 1":                            {Job: true},
		"SHOW TABLES":                         {},
		"SET":                                 {},
		"SET 'a' = 'b'":                       {Update: true, Session: true},
		"EXPLAIN INSERT INTO t VALUES (1)":    {},
		"EXPLAIN ANALYZE SELECT 1":            {Job: true},
		"INSERT INTO t VALUES (1)":            {Update: true, Job: true, Writes: true, Lasting: true},
		"CREATE TEMPORARY VIEW v AS SELECT 1": {Update: true, Lasting: true, Session: true},
		"CREATE DATABASE d":                   {Update: true, Lasting: true},
		"DROP VIEW v":                         {Update: true, Lasting: true, Drops: true},
		"SELEC":                               {Lasting: true},
	} {
		if got := Classify(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
