package sqlscript

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/exec/pipeline"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// corpus is a script's queries, with an engine that knows its tables.
type corpus struct {
	name    string
	engine  *sql.Engine
	queries []string
}

var queryStart = regexp.MustCompile(`(?i)^(SELECT|WITH|VALUES|\()`)

func loadCorpora(t testing.TB) []corpus {
	paths, _ := filepath.Glob("testdata/*.sql")
	var corpora []corpus
	for _, path := range paths {
		c, dir := corpus{name: path, engine: sql.NewEngine(catalog.New(), config.Default())}, t.TempDir()
		for _, b := range parseScript(strings.ReplaceAll(readFile(t, path), "$DIR", dir)) {
			switch {
			case b.writeFile(t, dir):
			case queryStart.MatchString(b.sql):
				c.queries = append(c.queries, b.sql)
			case strings.HasPrefix(b.sql, "CREATE"):
				_, _ = c.engine.Prepare(t.Context(), auth.Admin, sql.Request{SQL: b.sql}) // some are meant to fail
			}
		}
		if len(c.queries) > 0 {
			corpora = append(corpora, c)
		}
	}
	return corpora
}

// checkPlans requires that a statement is refused as the caller's mistake, or yields a valid job graph under every setting.
func (c corpus) checkPlans(t *testing.T, statement string) (planned bool) {
	for _, s := range settings {
		if s.poisoned || s.keys[spillThreshold] != "" {
			continue // their plans are those of other settings
		}
		cfg, err := config.Default().With(s.keys)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		outcome, err := c.engine.Prepare(ctx, auth.Admin, sql.Request{SQL: statement, Config: cfg})
		cancel()
		if err == nil && outcome.Graph != nil {
			planned, err = true, pipeline.Validate(outcome.Graph)
		} else if !errors.Is(err, sql.ErrInternal) && !errors.Is(err, context.DeadlineExceeded) {
			return planned
		}
		if err != nil {
			t.Errorf("with the tables of %s, under %s: %v\n%s", c.name, s.name, err, statement)
			return planned
		}
	}
	return planned
}

var token = regexp.MustCompile(`'[^']*'|[\w.$]+|[<>=!|:]+|\S`)

// mutate replaces a token or a bracketed part of a query with one from another query.
func (c corpus) mutate(r *rand.Rand) string {
	draw := func() []string { return token.FindAllString(c.queries[r.IntN(len(c.queries))], -1) }
	part := func(tokens []string) (from, to int) {
		from = r.IntN(len(tokens))
		for depth := 0; to == 0 || depth > 0 && to < len(tokens); {
			to = max(to, from) + 1
			depth += strings.Count("(", tokens[to-1]) - strings.Count(")", tokens[to-1])
		}
		return from, to
	}
	tokens := draw()
	for range 1 + r.IntN(2) {
		donor := append(draw(), "NULL", "0", "'x'", "1.5", "TRUE")
		from, to := part(tokens)
		donorFrom, donorTo := part(donor)
		tokens = slices.Replace(tokens, from, to, donor[donorFrom:donorTo]...)
	}
	return strings.Join(tokens, " ")
}

func TestMutatedQueriesAreRefusedOrPlanned(t *testing.T) {
	for _, c := range loadCorpora(t) {
		r, planned := rand.New(rand.NewPCG(1, 0)), 0
		for i := 0; i < 3000 && !t.Failed(); i++ {
			if c.checkPlans(t, c.mutate(r)) {
				planned++
			}
		}
		if planned == 0 {
			t.Errorf("no mutation of %s reached the optimizer", c.name)
		}
	}
}

func FuzzPlanner(f *testing.F) {
	corpora := loadCorpora(f)
	for i, c := range corpora {
		f.Add(uint8(i), c.queries[0])
		f.Add(uint8(i), c.queries[len(c.queries)/2])
	}
	f.Fuzz(func(t *testing.T, script uint8, statement string) {
		// A quoted path would have the fuzzer read files outside the test's own.
		if queryStart.MatchString(statement) && !strings.Contains(statement, "'") {
			corpora[int(script)%len(corpora)].checkPlans(t, statement)
		}
	})
}
