package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

func TestShellEditsSeveralLines(t *testing.T) {
	term := openShell(t, t.TempDir(), 60, 20)
	term.expect("Type help")
	term.run("help", "Ctrl-R")
	term.clear()
	term.press("SELECT 1 -- not yet;\r", "AS n, ';\r", "' AS s", up, up, home, "\x1bf\x1bf", "0")
	term.expectEnd("flott> SELECT 10 -- not yet;\n    -> AS n, ';\n    -> ' AS s")
	term.press(down, down, end, ";\r")
	term.expect("| 10 | ;\\n |\n+----+-----+\n1 row in ")
	term.expectEnd("flott>")
	term.press(up, up, home, "+ 5 \r")
	term.expect("| 15 | ;\\n |")
	term.expectEnd("flott>")
	term.leave(ctrlD)
}

func TestShellTakesPastedScripts(t *testing.T) {
	term := openShell(t, t.TempDir(), 60, 24)
	const script = "SELECT\t'a\tb' AS s;\nSELECT\t'界界',\tnope;\n"
	for _, keys := range []string{pasted(script), strings.TrimSuffix(strings.ReplaceAll(script, "\n", "\r"), "\r")} {
		term.run(keys, "\n  SELECT '界界', nope;\n                 ^\n")
		term.expect(`| a\tb |`)
	}
}

func TestShellScrollsATallStatement(t *testing.T) {
	term := openShell(t, t.TempDir(), 40, 6)
	text := "SELECT 0"
	for n := 1; n <= 20; n++ {
		text += fmt.Sprintf("\n+ %d", n)
	}
	term.press(pasted(text + " AS n;"))
	term.expectEnd("+ 20 AS n;")
	term.press(strings.Repeat(up, 19), "00")
	term.expect("    -> + 100\n    -> + 2\n")
	term.press("\r")
	term.expect("| 309 |")
}

func TestShellKeepsItsHistoryButNoSecret(t *testing.T) {
	state := t.TempDir()
	term := openShell(t, state, 80, 20)
	term.run("SELECT 'first'\rAS kept;", "1 row in")
	term.run("SET 's3.secret-key' = 'hunter2';", "error:")
	term.run("SELECT 'last';", "1 row in")
	term.leave("quit\r")

	term = openShell(t, state, 80, 20, "-D", "client.history.enabled=false")
	term.press(up, "SELECT 'unsaved';\r")
	term.expect("| unsaved |")
	term.leave("exit\r")

	saved, err := os.ReadFile(filepath.Join(state, "flott", "history.jsonl"))
	if err != nil || strings.Count(string(saved), "\n") != 2 || strings.Contains(string(saved), "hunter2") {
		t.Errorf("saved %s, %v", saved, err)
	}
	term = openShell(t, state, 80, 20)
	term.press(ctrlR, "FIRST")
	term.expectEnd("flott> SELECT 'first'\n    -> AS kept;\nsearch: FIRST")
	term.press("\r")
	term.expect("| first |")
}

func TestShellCompletesFromTheCatalog(t *testing.T) {
	term := openShell(t, t.TempDir(), 80, 20)
	term.complete("sel", "flott> select")
	term.complete("SELECT * FROM inf", "FROM information_schema")
	term.run("CREATE TEMPORARY VIEW zoo AS SELECT 1 AS zebra, 2 AS `zest y`;", "OK in")
	term.complete("SELECT * FROM z", "FROM zoo")
	term.complete("SELECT a. FROM zoo a"+strings.Repeat(left, 11), "\nzebra     `zest y`")
	term.press(tab, tab, end, ";\r")
	term.expect("|      2 |")
	term.expectEnd("flott>")
	term.complete("SELECT REGEXP_REP", "SELECT REGEXP_REPLACE")
	term.complete("SELECT 1 FROM information_schema.schemata WHERE schema_", "WHERE schema_name")
	term.complete("SET 'parallelism.d", "SET 'parallelism.default'")
}

func TestShellFitsTheTerminal(t *testing.T) {
	term := openShell(t, t.TempDir(), 24, 40)
	term.run("SELECT 1 AS n, '界界界界界界界界界界' AS s;", "| 1 | 界界界界界界界界 |\n|   | 界界             |\n")
	term.run("SELECT REPEAT('x', 150) || 'END' AS s;", "x… |")
	term.expect("Long cells were cut")
	term.run("format vertical", "The format is vertical.")
	term.run("SELECT REPEAT('x', 150) || 'END' AS s;", "xEND\n")
	term.run("SELECT 1111111111, 2222222222, nope, 3333333333;", "\n  …2222222, nope, 3333…\n            ^\n")
}

func TestShellNeverPassesControlCharactersOn(t *testing.T) {
	term := openShell(t, t.TempDir(), 120, 30)
	const nasty, shown = "\x1b]0;x\a\u009b\u202e\x7f", `\u001b]0;x\u0007\u009b\u202e\u007f`
	term.run(pasted("CREATE VIEW v AS SELECT '"+nasty+"' AS `c"+nasty+"`, 1 AS c2;"), "OK in")
	term.run("SELECT * FROM v;", "| "+shown+" ")
	term.run(pasted("SELECT `d"+nasty+"` FROM v;"), "error:")
	term.complete("SELECT 1 FROM v WHERE v.", "`c"+shown+"`")
	for _, format := range []string{"vertical", "csv", "json", "jsonl"} {
		term.run("format "+format, "The format is")
		term.run("SELECT * FROM v;", "1 row in")
	}
	if raw := term.written(); strings.ContainsAny(raw, "\a\u009b\u202e\x7f") || strings.Contains(raw, "\x1b]") {
		t.Errorf("the terminal got %q", raw)
	}
}

func TestShellShowsProgressAndOutlivesCtrlC(t *testing.T) {
	c := harness.Start(t, 1)
	const digits = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
	for name, args := range map[string][]string{"mini": nil, "remote": {"-m", c.Address}} {
		t.Run(name, func(t *testing.T) {
			term := openShell(t, t.TempDir(), 80, 20, args...)
			term.run("CREATE TEMPORARY VIEW k AS SELECT a.n * 100 + b.n * 10 + c.n AS n FROM "+digits+" a(n), "+digits+" b(n), "+digits+" c(n);", "OK in")
			term.press("SELECT MAX(a.n * b.n % 1009 + c.n * d.n) FROM k a, k b, k c, k d;\r")
			term.expect("%  ")
			term.press(ctrlC)
			term.expectEnd("k d;\nCancelled.\nflott>")
			c.AwaitIdle()
			term.run("SELECT COUNT(*) FROM k;", " 1000 |")
			term.leave(ctrlD)
		})
	}
}
