package editor

import "strings"

// outcome is what a key means for the input as a whole.
type outcome int

const (
	goOn outcome = iota
	accept
	discard
	leave
	suspend
	repaint
)

// edit is the state of one input. It knows no terminal but by its width.
type edit struct {
	*Editor
	buffer
	width int
	// entries are the history and then the new text, of which entry is being edited.
	entries []string
	entry   int
	undo    []buffer
	last    key
	// goal is the column that Up and Down aim for, across shorter rows.
	goal   int
	menu   *menu
	search *search
	note   string
}

func (e *edit) rows() []row { return layOut(e.text, e.Prompt, e.NextPrompt, e.width) }

func (e *edit) press(ev event) outcome {
	e.note = ""
	if e.search != nil && e.searchKey(ev) {
		return goOn
	}
	if ev.key != keyTab && ev.key != keyBackTab {
		e.menu = nil
	}
	before := e.buffer
	result := e.apply(ev)
	// A typed word is undone as one.
	midWord := ev.key == keyText && e.last == keyText && len(ev.text) == 1 && ev.text != " "
	if e.text != before.text && ev.key != ctrlUnderscore && !midWord {
		const undoSteps = 100
		e.undo = append(e.undo[max(len(e.undo)-undoSteps, 0):], before)
	}
	e.last = ev.key
	return result
}

func (e *edit) apply(ev event) outcome {
	switch ev.key {
	case keyEnter:
		if e.Finished(e.text) {
			return accept
		}
		e.insert("\n")
	case ctrlC:
		return discard
	case ctrlZ:
		return suspend
	case ctrlL:
		return repaint
	case ctrlD:
		if e.text == "" {
			return leave
		}
		if e.cursor == len(e.text) {
			e.note = "Ctrl-C discards the input, and then Ctrl-D leaves"
		}
		e.replace(e.cursor, e.right(), "")
	case keyTab:
		e.complete(1)
	case keyBackTab:
		e.complete(-1)
	case ctrlR:
		e.search = &search{from: e.entry}
	default:
		e.moveOn(ev.key)
		e.changeOn(ev)
	}
	return goOn
}

func (e *edit) moveOn(k key) {
	switch k {
	case keyLeft, ctrlB:
		e.cursor = e.left()
	case keyRight, ctrlF:
		e.cursor = e.right()
	case keyWordLeft:
		e.cursor = e.wordLeft()
	case keyWordRight:
		e.cursor = e.wordRight()
	case keyHome, ctrlA:
		e.cursor = e.lineStart()
	case keyEnd, ctrlE:
		e.cursor = e.lineEnd()
	case keyUp:
		e.climb(-1)
	case keyDown:
		e.climb(1)
	case keyPageUp, ctrlP:
		e.recall(-1)
	case keyPageDown, ctrlN:
		e.recall(1)
	}
}

func (e *edit) changeOn(ev event) {
	switch ev.key {
	case keyText:
		e.insert(ev.text)
	case keyNewLine, ctrlO:
		e.insert("\n")
	case keyBackspace:
		e.replace(e.left(), e.cursor, "")
	case keyDelete:
		e.replace(e.cursor, e.right(), "")
	case ctrlK:
		e.kill(e.cursor, max(e.lineEnd(), e.right()))
	case ctrlU:
		e.kill(min(e.lineStart(), e.left()), e.cursor)
	case ctrlW:
		e.kill(e.fieldLeft(), e.cursor)
	case keyKillLeft:
		e.kill(e.wordLeft(), e.cursor)
	case keyKillRight:
		e.kill(e.cursor, e.wordRight())
	case ctrlY:
		e.insert(e.killed)
	case ctrlUnderscore:
		if n := len(e.undo); n > 0 {
			e.buffer, e.undo = e.undo[n-1], e.undo[:n-1]
		}
	}
}

func (e *edit) kill(from, to int) {
	if from < to {
		e.killed = strings.Clone(e.text[from:to])
		e.replace(from, to, "")
	}
}

// climb moves to the row above or below, and from the first or the last row through the history.
func (e *edit) climb(step int) {
	rows := e.rows()
	y, x := locate(rows, e.cursor)
	if e.last != keyUp && e.last != keyDown || e.goal < 0 {
		e.goal = x
	}
	// A row that holds only a prompt has no place for the cursor.
	for y += step; 0 <= y && y < len(rows); y += step {
		if len(rows[y].stops) > 0 {
			e.cursor = rows[y].nearest(e.goal)
			return
		}
	}
	e.recall(step)
	e.goal = -1
}
