package editor

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// key is a press: the character itself, a control character such as "\x01" for Ctrl-A, or one of the names below.
type key string

const (
	keyUp        key = "up"
	keyDown      key = "down"
	keyLeft      key = "left"
	keyRight     key = "right"
	keyWordLeft  key = "word left"
	keyWordRight key = "word right"
	keyHome      key = "home"
	keyEnd       key = "end"
	keyPageUp    key = "page up"
	keyPageDown  key = "page down"
	keyDelete    key = "delete"
	keyBackTab   key = "back tab"
	keyNewLine   key = "new line"
	keyKillLeft  key = "kill word left"
	keyKillRight key = "kill word right"
	keyText      key = "text"
	keyUnknown   key = "unknown"

	keyEscape    key = "\x1b"
	keyEnter     key = "\r"
	keyTab       key = "\t"
	keyBackspace key = "\x7f"

	ctrlA, ctrlB, ctrlC, ctrlD, ctrlE, ctrlF, ctrlG key = "\x01", "\x02", "\x03", "\x04", "\x05", "\x06", "\x07"
	ctrlK, ctrlL, ctrlN, ctrlO, ctrlP, ctrlR        key = "\x0b", "\x0c", "\x0e", "\x0f", "\x10", "\x12"
	ctrlU, ctrlW, ctrlY, ctrlZ, ctrlUnderscore      key = "\x15", "\x17", "\x19", "\x1a", "\x1f"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// event is a key, with what was typed or pasted if it is keyText.
type event struct {
	key  key
	text string
}

// decode returns the first event of the input and its length in bytes, which is 0 if more input is needed.
func decode(input []byte) (event, int) {
	if !utf8.FullRune(input) {
		return event{}, 0
	}
	switch c := input[0]; {
	case bytes.HasPrefix(input, []byte(pasteStart)):
		pasted, _, closed := bytes.Cut(input[len(pasteStart):], []byte(pasteEnd))
		if !closed {
			return event{}, 0
		}
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(pasted))
		return event{keyText, text}, len(pasteStart) + len(pasted) + len(pasteEnd)
	case c == '\x1b':
		return decodeEscape(input)
	case bytes.HasPrefix(input, []byte("\r\n")):
		return event{key: keyEnter}, 2
	case c == '\n':
		// Enter becomes a line feed if it is pressed while a statement runs.
		return event{key: keyEnter}, 1
	case c == '\b':
		return event{key: keyBackspace}, 1
	case c < ' ' || c == '\x7f':
		return event{key: key(input[:1])}, 1
	}
	_, size := utf8.DecodeRune(input)
	return event{keyText, string(input[:size])}, size
}

func decodeEscape(input []byte) (event, int) {
	if len(input) < 2 {
		return event{}, 0
	}
	if input[1] == '\x1b' {
		return event{key: keyEscape}, 1
	}
	_, size := utf8.DecodeRune(input[1:])
	end := 1 + size
	if input[1] == '[' || input[1] == 'O' {
		// Parameters come before the sequence's final character.
		for end < len(input) && ' ' <= input[end] && input[end] < '@' {
			end++
		}
		if end++; end > len(input) {
			return event{}, 0
		}
	}
	return event{key: named(string(input[1:end]))}, end
}

func named(sequence string) key {
	switch sequence {
	case "[A", "OA":
		return keyUp
	case "[B", "OB":
		return keyDown
	case "[C", "OC":
		return keyRight
	case "[D", "OD":
		return keyLeft
	case "[1;5C", "[1;3C", "Oc", "f":
		return keyWordRight
	case "[1;5D", "[1;3D", "Od", "b":
		return keyWordLeft
	case "[H", "OH", "[1~", "[7~":
		return keyHome
	case "[F", "OF", "[4~", "[8~":
		return keyEnd
	case "[3~":
		return keyDelete
	case "[5~":
		return keyPageUp
	case "[6~":
		return keyPageDown
	case "[Z":
		return keyBackTab
	case "\r", "\n":
		return keyNewLine
	case "OM":
		return keyEnter
	case "\x7f", "\b":
		return keyKillLeft
	case "d":
		return keyKillRight
	}
	return keyUnknown
}
