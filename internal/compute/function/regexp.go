package function

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/flottdb/flott/internal/data/types"
)

func regexpFunctions() []definition {
	const text = types.String
	check := compiles(1, compileRegexp)
	return []definition{
		{
			name: "REGEXP", aliases: []string{"REGEXP_LIKE", "REGEXP_MATCHES"}, traits: fallible, resolve: takes(types.Boolean, 2, text, text), check: check,
			kernel: regexpInt(func(re *regexp.Regexp, s []byte) int64 { return bit(re.Match(s)) }),
			manual: Manual{"REGEXP(string, pattern)", "Tests whether any part of the string matches.", "REGEXP('hello', 'l+o$')", "TRUE"},
		},
		{
			name: "REGEXP_COUNT", traits: fallible, resolve: takes(types.Int, 2, text, text), check: check, kernel: regexpInt(countMatches),
			manual: Manual{"REGEXP_COUNT(string, pattern)", "Counts the matches.", "REGEXP_COUNT('a1b22', '[0-9]+')", "2"},
		},
		{
			name: "REGEXP_INSTR", traits: fallible, resolve: takes(types.Int, 2, text, text), check: check,
			kernel: regexpInt(func(re *regexp.Regexp, s []byte) int64 {
				if match := re.FindIndex(s); match != nil {
					return int64(countChars(s[:match[0]])) + 1
				}
				return 0
			}),
			manual: Manual{"REGEXP_INSTR(string, pattern)", "Gives the place of the first match, from 1, or 0.", "REGEXP_INSTR('ab12', '[0-9]')", "3"},
		},
		{
			name: "REGEXP_SUBSTR", traits: fallible, resolve: takes(text, 2, text, text), check: check, kernel: regexpText(extractMatch),
			manual: Manual{"REGEXP_SUBSTR(string, pattern)", "Gives the first match, or NULL.", "REGEXP_SUBSTR('ab12', '[0-9]+')", "12"},
		},
		{
			name: "REGEXP_EXTRACT", traits: fallible, resolve: takes(text, 2, text, text, types.BigInt), check: check, kernel: regexpText(extractMatch),
			manual: Manual{
				"REGEXP_EXTRACT(string, pattern [, group integer])", "Gives a group of the first match, by default all of it, or NULL. A group that the pattern lacks is an error.",
				"REGEXP_EXTRACT('foothebar', 'foo(.*?)(bar)', 1)", "the",
			},
		},
		{
			name: "REGEXP_REPLACE", traits: fallible, resolve: takes(text, 3, text, text, text), check: checkReplacement, kernel: regexpReplaceKernel,
			manual: Manual{
				"REGEXP_REPLACE(string, pattern, replacement)", "Replaces every match; the replacement can name groups, as above.",
				`REGEXP_REPLACE('Ann Lee', '(\w+) (\w+)', '$2, $1')`, "Lee, Ann",
			},
		},
		{
			name: "SIMILAR TO", traits: fallible, resolve: takes(types.Boolean, 2, text, text, text), kernel: similarKernel,
			manual: Manual{
				"string SIMILAR TO pattern [ESCAPE string]", "Is LIKE with the alternatives, groups, classes and repetitions of a regular expression.",
				"'abc' SIMILAR TO '(a|x)[b-d]+'", "TRUE",
			},
		},
	}
}

// maxRegexpSize bounds a pattern's bytes, and its terms once repetitions are written out.
const maxRegexpSize = 100_000

// program is a compiled regular expression, and its size.
type program struct {
	re    *regexp.Regexp
	terms int
}

// regexps spares the planner and each task of a job from compiling the same pattern.
var regexps = sync.OnceValue(func() *lru.Cache[string, program] {
	cache, _ := lru.New[string, program](32) // only a size below 1 is an error
	return cache
})

func compileRegexp(source string) (program, error) {
	if re, ok := regexps().Get(source); ok {
		return re, nil
	}
	terms, err := checkRegexp(source)
	if err != nil {
		return program{}, fmt.Errorf("regular expression %.100q: %w", source, err)
	}
	re, err := regexp.Compile(source)
	if err == nil {
		regexps().Add(source, program{re, terms})
	}
	return program{re, terms}, err
}

// regexpFor returns the pattern of a row whose first arguments are a string and a pattern.
func regexpFor(patterns *compiled[program], r row) (*regexp.Regexp, error) {
	p, err := patterns.of(r.text(1))
	if err != nil {
		return nil, err
	}
	return p.re, checkMatchSteps(r.text(0), p.terms)
}

func checkRegexp(source string) (terms int, err error) {
	tooLarge := fmt.Errorf("it has more than %d terms", maxRegexpSize)
	if len(source) > maxRegexpSize {
		return 0, tooLarge
	}
	if feature := javaOnlyFeature(source); feature != "" {
		return 0, fmt.Errorf("%s is not supported", feature)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return 0, fmt.Errorf("%s at %.40q", bad.Code, bad.Expr)
	} else if err != nil {
		return 0, err
	}
	if terms = regexpSize(tree); terms > maxRegexpSize {
		return 0, tooLarge
	}
	return terms, nil
}

func regexpSize(tree *syntax.Regexp) int {
	size := 1 + len(tree.Rune)/2
	for _, sub := range tree.Sub {
		size += regexpSize(sub)
	}
	return size * max(tree.Min, tree.Max, 1)
}

// javaOnlyFeature names the first thing in a pattern that Java has, and that RE2 lacks or would read as something else.
func javaOnlyFeature(s string) string {
	inClass := false
	for ; s != ""; s = s[1:] {
		starts := func(prefix string) bool { return strings.HasPrefix(s, prefix) }
		switch {
		case starts(`\Q`):
			_, rest, _ := strings.Cut(s, `\E`)
			s = " " + rest
		case s[0] == '\\' && len(s) > 1:
			if s = s[1:]; '1' <= s[0] && s[0] <= '9' || s[0] == 'k' {
				return "a back-reference"
			}
			if end := strings.IndexByte(s, '}'); len(s) > 1 && s[1] == '{' && end > 0 && strings.IndexByte("pPx", s[0]) >= 0 {
				s = s[end:]
			}
		case inClass && starts("&&"):
			return "an intersection of classes"
		case inClass && starts("[:") && strings.Contains(s, ":]"):
			s = s[strings.Index(s, ":]")+1:]
		case inClass && s[0] == '[':
			return "a class within a class"
		case inClass:
			inClass = s[0] != ']'
		case s[0] == '[':
			inClass = true
		case starts("(?="), starts("(?!"):
			return "lookahead"
		case starts("(?<="), starts("(?<!"):
			return "lookbehind"
		case starts("(?>"):
			return "an atomic group"
		case starts("*+"), starts("++"), starts("?+"), starts("}+"):
			return "a possessive quantifier"
		}
	}
	return ""
}

func regexpInt(f func(re *regexp.Regexp, s []byte) int64) func(*Call) Kernel {
	return func(c *Call) Kernel {
		patterns := compiled[program]{compile: compileRegexp}
		return intKernel(c, func(r row) (int64, error) {
			re, err := regexpFor(&patterns, r)
			if err != nil {
				return 0, err
			}
			return f(re, r.text(0)), nil
		})
	}
}

func regexpText(f func(dst []byte, re *regexp.Regexp, r row) ([]byte, error)) func(*Call) Kernel {
	return func(c *Call) Kernel {
		patterns := compiled[program]{compile: compileRegexp}
		return textKernel(c, func(dst []byte, r row) ([]byte, error) {
			re, err := regexpFor(&patterns, r)
			if err != nil {
				return nil, err
			}
			return f(dst, re, r)
		})
	}
}

// countMatches counts by replacing, which unlike finding keeps no list of the matches.
func countMatches(re *regexp.Regexp, s []byte) (n int64) {
	re.ReplaceAllFunc(s, func([]byte) []byte {
		n++
		return nil
	})
	return n
}

func extractMatch(dst []byte, re *regexp.Regexp, r row) ([]byte, error) {
	s, group := r.text(0), r.integerOr(2, 0)
	if group < 0 || group > int64(re.NumSubexp()) {
		return nil, fmt.Errorf("the pattern %.100q has no group %d; put parentheses around the part that you want", re, group)
	}
	match := re.FindSubmatchIndex(s)
	if match == nil || match[2*group] < 0 {
		return nil, errNull
	}
	return append(dst, s[match[2*group]:match[2*group+1]]...), nil
}

func similarKernel(c *Call) Kernel {
	var escape string
	patterns := compiled[program]{compile: func(source string) (program, error) { return compileSimilar(source, escape) }}
	return intKernel(c, func(r row) (int64, error) {
		if given := r.textOr(2, nil); string(given) != escape {
			escape, patterns.valid = string(given), false
		}
		re, err := regexpFor(&patterns, r)
		if err != nil {
			return 0, err
		}
		return bit(re.Match(r.text(0))), nil
	})
}

// compileSimilar translates the pattern of SIMILAR TO.
func compileSimilar(source, escape string) (program, error) {
	if countChars([]byte(escape)) > 1 {
		return program{}, fmt.Errorf("the ESCAPE must be one character, not %.100q", escape)
	}
	var re strings.Builder
	escaped, classes, groups := false, 0, 0
	for _, char := range source {
		switch {
		case !escaped && string(char) == escape:
			escaped = true
		case escaped, char == '\\', classes == 0 && strings.ContainsRune(".^$", char):
			fmt.Fprintf(&re, `\x{%x}`, char)
			escaped = false
		case classes > 0, char == '[':
			classes += int(bit(char == '[') - bit(char == ']'))
			re.WriteRune(char)
		case char == '%':
			re.WriteString("(?:.*)")
		case char == '_':
			re.WriteByte('.')
		default:
			if groups += int(bit(char == '(') - bit(char == ')')); groups < 0 {
				return program{}, fmt.Errorf("the pattern %.100q closes a group that it did not open", source)
			}
			re.WriteRune(char)
		}
	}
	if escaped {
		return program{}, fmt.Errorf("the pattern %.100q ends with its escape character", source)
	}
	return compileRegexp("(?s)^(?:" + similarClasses().Replace(re.String()) + ")$")
}

// similarClasses respells SQL's named classes.
var similarClasses = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("[:ALPHA:]", "[:alpha:]", "[:UPPER:]", "[:upper:]", "[:LOWER:]", "[:lower:]", "[:DIGIT:]", "[:digit:]",
		"[:ALNUM:]", "[:alnum:]", "[:SPACE:]", " ", "[:WHITESPACE:]", "[:space:]")
})
