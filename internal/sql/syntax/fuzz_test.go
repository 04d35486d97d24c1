package syntax

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// seeds returns the examples of every other test as whole statements.
func seeds() []string {
	var statements []string
	add := func(prefix string, examples ...[]example) {
		for _, e := range slices.Concat(examples...) {
			statements = append(statements, prefix+e.sql)
		}
	}
	add("", queryExamples, statementExamples, errorExamples)
	add("SELECT ", literalExamples, operatorExamples, callExamples)
	add("SELECT INTERVAL ", intervalExamples)
	add("SELECT a::", typeExamples)
	add("SELECT * FROM ", fromExamples)
	add("SELECT 1 GROUP BY ", groupByExamples)
	return statements
}

// checkInvariants asserts what holds for any text, and reports whether the text parsed.
func checkInvariants(t *testing.T, text string) bool {
	t.Helper()
	inText := func(pos Pos) bool {
		return 1 <= pos.Line && pos.Line <= 1+strings.Count(text, "\n") && 1 <= pos.Column && pos.Column <= 1+len(text)
	}
	pieces, tail := Split(text)
	statement, err := Parse(text)
	if err != nil {
		if e, ok := errors.AsType[*Error](err); !ok || !inText(e.Pos) || strings.Contains(e.Message, "%!(") && !strings.Contains(text, "%!(") {
			t.Fatalf("%q: malformed error %v", text, err)
		}
		return false
	}

	walked := map[Node]bool{}
	Walk(statement, func(n Node) bool {
		if walked[n] || !inText(n.Position()) {
			t.Fatalf("%q: %T at %v is shared or misplaced", text, n, n.Position())
		}
		walked[n] = true
		return true
	})
	if want := countNodes(reflect.ValueOf(statement)); len(walked) != want {
		t.Fatalf("%q: Walk visits %d of %d nodes", text, len(walked), want)
	}

	if tail.Text != "" {
		pieces = append(pieces, tail)
	}
	if len(pieces) != 1 {
		t.Fatalf("%q is one statement, but splits into %d", text, len(pieces))
	}
	if again, err := Parse(pieces[0].Text); err != nil || sketch(again) != sketch(statement) {
		t.Fatalf("%q parses differently after Split: %v", text, err)
	}
	if view, ok := statement.(*CreateView); ok {
		if again, err := Parse(view.Text); err != nil || sketch(again) != sketch(view.Query) {
			t.Fatalf("%q: the view's text parses differently: %v", text, err)
		}
	}
	return true
}

// countNodes finds by reflection the nodes that Walk must visit.
func countNodes(v reflect.Value) int {
	count := 0
	switch v.Kind() {
	case reflect.Pointer:
		switch v.Interface().(type) {
		case *Frame, *GroupBy, *ShowFilter:
		default:
			if !v.IsNil() {
				count++
			}
		}
		count += countNodes(v.Elem())
	case reflect.Interface:
		count += countNodes(v.Elem())
	case reflect.Slice:
		for _, item := range v.Seq2() {
			count += countNodes(item)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			count += countNodes(field)
		}
	default:
	}
	return count
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, text) })
}

func TestEveryPrefix(t *testing.T) {
	for _, seed := range seeds() {
		for end := range len(seed) {
			checkInvariants(t, seed[:end])
		}
	}
}

// TestMutations splices runs of tokens from one statement into another, and sometimes damages a byte.
func TestMutations(t *testing.T) {
	var statements [][]string
	for _, seed := range seeds() {
		var tokens []string
		l := newLexer(seed)
		for tok := l.next(); tok.kind != tokenEnd; tok = l.next() {
			tokens = append(tokens, tok.text)
		}
		statements = append(statements, tokens)
	}
	random := rand.New(rand.NewPCG(1, 2))
	pickRun := func(tokens []string) (int, int) {
		from := random.IntN(len(tokens) + 1)
		return from, min(from+random.IntN(4), len(tokens))
	}
	runs := 100_000
	if testing.Short() {
		runs /= 20
	}
	parsed := 0
	for range runs {
		tokens := statements[random.IntN(len(statements))]
		for range 1 + random.IntN(2) {
			donor := statements[random.IntN(len(statements))]
			i, j := pickRun(tokens)
			k, l := pickRun(donor)
			tokens = slices.Concat(tokens[:i], donor[k:l], tokens[j:])
		}
		text := []byte(strings.Join(tokens, " "))
		if len(text) > 0 && random.IntN(8) == 0 {
			text[random.IntN(len(text))] = byte(random.IntN(256))
		}
		if checkInvariants(t, string(text)) {
			parsed++
		}
	}
	if parsed < runs/50 || parsed > runs/2 {
		t.Errorf("%d of %d mutations parse: the run no longer covers both outcomes", parsed, runs)
	}
}
