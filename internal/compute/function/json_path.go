package function

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// jsonPath is a path such as lax $.a[0].*.
type jsonPath struct {
	// lax makes a missing value empty and not an error.
	lax bool
	// many is set if a step is a wildcard. The result is then an array of the matches.
	many  bool
	steps []jsonStep
}

// jsonStep selects from an object by key, from an array by index, or everything from either.
type jsonStep struct {
	all, byIndex bool
	key          string
	index        int
}

const (
	jsonSpace    = " \t\r\n"
	maxJSONSteps = 100
)

func compileJSONPath(source string) (*jsonPath, error) {
	p, s := &jsonPath{}, strings.TrimSpace(source)
	if mode, rest, _ := strings.Cut(s, " "); strings.EqualFold(mode, "lax") || strings.EqualFold(mode, "strict") {
		p.lax, s = strings.EqualFold(mode, "lax"), strings.TrimSpace(rest)
	}
	rest, ok := strings.CutPrefix(s, "$")
	for ok && rest != "" {
		if len(p.steps) == maxJSONSteps {
			return nil, fmt.Errorf("a JSON path may have at most %d steps", maxJSONSteps)
		}
		var step jsonStep
		s = rest
		step, rest, ok = cutJSONStep(s)
		p.steps, p.many = append(p.steps, step), p.many || step.all
	}
	if !ok {
		return nil, fmt.Errorf("JSON path %.100q: %.20q is not supported; write $ and then .key, ['key'], [index], .* or [*]", source, s)
	}
	return p, nil
}

func cutJSONStep(s string) (step jsonStep, rest string, ok bool) {
	if s[0] == '.' && !strings.HasPrefix(s, ".[") {
		end := strings.IndexAny(s[1:]+".", ".[") + 1
		key := s[1:end]
		return jsonStep{key: key, all: key == "*"}, s[end:], key != "" && !strings.ContainsAny(key, `( "'`)
	}
	if s, ok = strings.CutPrefix(strings.TrimPrefix(s, "."), "["); !ok || s == "" {
		return step, "", false
	}
	if quote := s[:1]; quote == "'" || quote == `"` {
		step.key, rest, ok = strings.Cut(s[1:], quote+"]")
		return step, rest, ok && !strings.ContainsAny(step.key, quote+`\`)
	}
	inside, rest, ok := strings.Cut(s, "]")
	if inside == "*" {
		return jsonStep{all: true}, rest, ok
	}
	index, err := strconv.Atoi(strings.TrimSpace(inside))
	return jsonStep{byIndex: true, index: index}, rest, ok && err == nil
}

var (
	errNotJSON     = errors.New("the text is not JSON, or nests more than 10000 levels deep")
	errNoJSONValue = errors.New("the path finds no value")
)

// jsonFinder follows paths. It reuses its memory, so a result is valid until the next search.
type jsonFinder struct {
	values, next [][]byte
	array        []byte
}

// follow leaves in values what a path selects, and reports whether the document is JSON.
func (f *jsonFinder) follow(document []byte, p *jsonPath) bool {
	if !json.Valid(document) {
		return false
	}
	f.values = append(f.values[:0], bytes.Trim(document, jsonSpace))
	for _, step := range p.steps {
		f.next = f.next[:0]
		for _, value := range f.values {
			f.next = step.appendMatches(f.next, value)
		}
		f.values, f.next = f.next, f.values
	}
	return true
}

// find returns the text of the value at a path. If there is none, or it is null, a lax path gives nil and a strict one an error.
func (f *jsonFinder) find(document []byte, p *jsonPath) ([]byte, error) {
	switch {
	case !f.follow(document, p):
		return nil, errNotJSON
	case p.many:
		f.array = append(append(append(f.array[:0], '['), bytes.Join(f.values, []byte(","))...), ']')
		return f.array, nil
	case len(f.values) > 0 && f.values[0][0] != 'n':
		return f.values[0], nil
	case p.lax:
		return nil, nil
	default:
		return nil, errNoJSONValue
	}
}

// appendMatches appends what the step selects from a valid value. Of keys that repeat, the last counts.
func (step jsonStep) appendMatches(matches [][]byte, value []byte) [][]byte {
	isObject, start := value[0] == '{', len(matches)
	if !isJSONContainer(value) || !step.all && step.byIndex == isObject {
		return matches
	}
	for rest := value[1 : len(value)-1]; ; {
		var key, member []byte
		if isObject {
			key, rest = cutJSONValue(rest)
		}
		if member, rest = cutJSONValue(rest); len(member) == 0 {
			break
		}
		if step.all || step.byIndex {
			matches = append(matches, member)
		} else if string(jsonText(key)) == step.key {
			matches = append(matches[:start], member)
		}
	}
	if !step.byIndex {
		return matches
	}
	elements, index := matches[start:], step.index
	if index < 0 {
		index += len(elements)
	}
	if index < 0 || index >= len(elements) {
		return matches[:start]
	}
	return append(matches[:start], elements[index])
}

func isJSONContainer(value []byte) bool { return value[0] == '{' || value[0] == '[' }

// cutJSONValue cuts the next key or value from the inside of a valid object or array.
func cutJSONValue(s []byte) (value, rest []byte) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; s[i] != '"'; i++ {
				i += int(bit(s[i] == '\\'))
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',', ':':
			if depth == 0 {
				return bytes.Trim(s[:i], jsonSpace), s[i+1:]
			}
		}
	}
	return bytes.Trim(s, jsonSpace), nil
}

// jsonText returns a valid scalar as text: a string without its quotes and escapes, and anything else as written.
func jsonText(scalar []byte) []byte {
	if scalar[0] != '"' {
		return scalar
	}
	if bytes.IndexByte(scalar, '\\') >= 0 {
		var text string
		if json.Unmarshal(scalar, &text) == nil {
			return []byte(text)
		}
	}
	return scalar[1 : len(scalar)-1]
}
