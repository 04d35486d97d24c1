package editor

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const up, down, left, right = "\x1b[A", "\x1b[B", "\x1b[D", "\x1b[C"

// typeIn presses the keys one at a time.
func typeIn(keys string, width int) *edit {
	ed := &Editor{
		Prompt: "> ", NextPrompt: ". ",
		Finished: func(string) bool { return false },
		Complete: func(_ string, cursor int) (int, []string, string) { return cursor, []string{"abc", "abd"}, "" },
	}
	e := &edit{Editor: ed, width: width, entries: []string{"old One", "two\nlines", "one more", ""}, entry: 3}
	for input := []byte(keys); ; {
		ev, length := decode(input)
		if length == 0 {
			return e
		}
		e.press(ev)
		input = input[length:]
	}
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"ae\u0301👨\u200d👩\u200d👧" + left + "\x7f": "a|👨\u200d👩\u200d👧",
		"界界界\rx\rabcd" + up + up:                  "界界|界\nx\nabcd",
		"a\rb\x01\x7f":                            "a|b",
		"one two\x17\x01\x19":                     "two|one ",
		"a b\x01\x0b\x1f":                         "|a b",
		"new" + up + up + up:                      "two|\nlines",
		"new" + up + down:                         "new|",
		"\x12one\x12" + right:                     "old O|ne",
		"new\x12lin\x07":                          "new|",
		"x\t":                                     "xab|",
		"x\t\t\t":                                 "xabd|",
		"\t\x1b[15~":                              "\t|",
		pasteStart + "a\tb\r\n\x03" + pasteEnd + "c": "a\tb\n\x03c|",
		strings.Repeat("x", 22) + up:                 "xxx|" + strings.Repeat("x", 19),
	} {
		if e := typeIn(keys, 20); e.text[:e.cursor]+"|"+e.text[e.cursor:] != want {
			t.Errorf("%q: got %q at %d, want %q", keys, e.text, e.cursor, want)
		}
	}
}

func TestAnyKeysCanBeDrawn(t *testing.T) {
	keys := []string{up, down, left, right, "a", " ", "界", "\u0301", "\xff", "\u202e", "\r", "\t", "\x1b[Z", "\x7f", "\x1b", "\x1bb", "\x1bd"}
	for c := range ' ' {
		keys = append(keys, string(c))
	}
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 12).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "height")
		e := typeIn(strings.Join(rapid.SliceOfN(rapid.SampledFrom(keys), 20, 80).Draw(t, "keys"), ""), width)
		var s screen
		if drawn := s.draw(e.rows(), e.cursor, slices.Repeat([]string{"footer"}, 3), width, height); strings.Count(drawn, "\n") >= height {
			t.Fatalf("drew %q", drawn)
		}
	})
}
