package cli

import "testing"

func TestEscapeFormulas(t *testing.T) {
	const query = `SELECT s AS "=h", -1.5 AS n FROM (VALUES ('=1+1'), ('+1'), ('-1+1'), ('@a'), (' =a'), (E'\ta'), (E'\ra'), ('a;=b'), ('-2e3'), (''), (NULL)) AS t(s)`
	const want = "'=h,n\n'=1+1,-1.5\n'+1,-1.5\n'-1+1,-1.5\n'@a,-1.5\n' =a,-1.5\n\"'\ta\",-1.5\n\"'\ra\",-1.5\n\"a;=b\",-1.5\n-2e3,-1.5\n\"\",-1.5\n,-1.5\n"
	if _, got, stderr := runClient("", "sql", "--format", "csv", "--escape-formulas", "-e", query); got != want {
		t.Errorf("got %q%s", got, stderr)
	}
}
