// Package editor is the shell's multi-line editor, as a model: keys go in by
// Press and Paste, and a Frame comes out of View. It knows no terminal and no SQL.
package editor

import (
	"iter"
	"strings"
	"unicode"
)

// Language is what the editor needs to know about the text.
type Language interface {
	// Ready reports whether Enter submits text, rather than adding a line to it.
	Ready(text string) bool
	// Highlight yields the styles of the parts of text, in order. Those that end before from may be left out.
	Highlight(text string, from int) iter.Seq[Span]
	// Complete returns what could be written at the cursor. Asked says that the user pressed Tab.
	Complete(text string, cursor int, asked bool) Completions
}

// Key is a key that types Text, or else one with a Name such as "ctrl+a", "alt+b" or "up".
type Key struct{ Name, Text string }

// Action is what a key asks of the editor's caller.
type Action uint8

// The values of Action.
const (
	None        Action = iota
	Submit             // the text is to be run
	Cancel             // the text is to be dropped
	Quit               // the input has ended
	Suspend            // the process is to be stopped
	ClearScreen        // the screen is to be wiped
	EditOutside        // the text is to go to the user's own editor
)

// Editor edits one text after another, and recalls the earlier ones.
type Editor struct {
	Prompt string // escaped, and on one line
	Color  bool

	language Language
	buffer
	recall recall
	search *search // nil unless Ctrl-R is on
	menu   menu

	killed  string // what Ctrl-Y inserts
	killing bool   // the last key cut text, so that the next cut joins it
	ctrlX   bool   // the last key was Ctrl-X
	goal    int    // the column that Up and Down aim for; noGoal after any other key

	width, height int
	top           int // the first row in the window
}

const noGoal = -1

// New returns an empty editor. The history has its oldest entry first.
func New(language Language, history []string) *Editor {
	e := &Editor{language: language, recall: recall{entries: history}, width: 80, height: 24}
	e.Reset("")
	return e
}

// Reset starts on a new text.
func (e *Editor) Reset(text string) {
	e.buffer, e.search, e.menu, e.goal, e.top = buffer{text: text, cursor: len(text)}, nil, menu{}, noGoal, 0
	e.recall.reset()
}

// Text returns what has been written.
func (e *Editor) Text() string { return e.text }

// Resize sets the size of the window.
func (e *Editor) Resize(width, height int) { e.width, e.height = max(width, minWidth), max(height, 1) }

// Paste inserts text as it is, but for line breaks, which terminals send as CR.
func (e *Editor) Paste(text string) {
	e.ctrlX = false
	if e.search != nil {
		e.searchFor(e.search.query + text)
		return
	}
	e.menu, e.killing, e.goal = menu{}, false, noGoal
	e.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// Press handles one key.
func (e *Editor) Press(key Key) Action {
	if key.Name == "ctrl+z" {
		return Suspend
	}
	if e.ctrlX && key.Name == "ctrl+e" {
		e.ctrlX = false
		return EditOutside
	}
	goal, killing := e.goal, e.killing
	e.goal, e.killing, e.ctrlX = noGoal, false, key.Name == "ctrl+x"
	if e.search != nil && e.pressInSearch(key) || e.pressInMenu(key) {
		return None
	}
	offered := len(e.menu.Items) > 0
	e.menu = menu{}
	if key.Text != "" {
		e.typeText(key.Text)
		e.menu.due = true
		return None
	}

	switch key.Name {
	case "enter", "ctrl+j":
		if e.language.Ready(e.text) {
			return Submit
		}
		e.insert("\n")
	case "ctrl+c":
		return Cancel
	case "ctrl+l":
		return ClearScreen
	case "ctrl+d", "delete":
		if e.text == "" && key.Name == "ctrl+d" {
			return Quit
		}
		e.replace(e.cursor, e.after(e.cursor), "")
	case "backspace", "ctrl+h":
		e.replace(e.before(e.cursor), e.cursor, "")
		e.menu.due = offered
	case "up", "ctrl+p":
		e.moveByRow(-1, goal)
	case "down", "ctrl+n":
		e.moveByRow(+1, goal)
	case "pgup", "alt+p":
		e.recall.step(&e.buffer, -1)
	case "pgdown", "alt+n":
		e.recall.step(&e.buffer, +1)
	case "ctrl+r":
		e.search = &search{original: e.buffer, index: len(e.recall.entries)}
	case "tab", "ctrl+space":
		e.complete()
	default:
		e.move(key.Name)
		e.cut(key.Name, killing)
		e.change(key.Name)
	}
	return None
}

func (e *Editor) move(key string) {
	switch key {
	case "left", "ctrl+b":
		e.cursor = e.before(e.cursor)
	case "right", "ctrl+f":
		e.insert(e.suggestion())
		e.cursor = e.after(e.cursor)
	case "alt+b", "alt+left", "ctrl+left":
		e.cursor = e.wordStart(inName)
	case "alt+f", "alt+right", "ctrl+right":
		e.cursor = e.wordEnd()
	case "home", "ctrl+a":
		e.cursor = e.lineStart()
	case "end", "ctrl+e":
		e.cursor = e.lineEnd()
	case "alt+<", "ctrl+home":
		e.cursor = 0
	case "alt+>", "ctrl+end":
		e.cursor = len(e.text)
	}
}

// cut removes the text that key names, and keeps it for Ctrl-Y.
func (e *Editor) cut(key string, joins bool) {
	from, to := e.cursor, e.cursor
	switch key {
	case "ctrl+k":
		to = max(e.lineEnd(), e.after(e.cursor))
	case "ctrl+u":
		from = min(e.lineStart(), e.before(e.cursor))
	case "ctrl+w":
		from = e.wordStart(not(unicode.IsSpace))
	case "alt+backspace", "ctrl+alt+h":
		from = e.wordStart(inName)
	case "alt+d", "ctrl+delete":
		to = e.wordEnd()
	}
	if from == to {
		return
	}
	if !joins {
		e.killed = ""
	}
	e.killed, e.killing = e.text[from:e.cursor]+e.killed+e.text[e.cursor:to], true
	e.replace(from, to, "")
}

func (e *Editor) change(key string) {
	switch key {
	case "alt+enter", "ctrl+alt+j":
		e.insert("\n")
	case "ctrl+y":
		e.insert(e.killed)
	case "ctrl+t":
		e.transpose()
	case "alt+u":
		e.changeWord(strings.ToUpper)
	case "alt+l":
		e.changeWord(strings.ToLower)
	case "ctrl+_":
		e.undo()
	case "alt+_":
		e.redo()
	}
}

func (e *Editor) changeWord(change func(string) string) {
	end := e.wordEnd()
	e.replace(e.cursor, end, change(e.text[e.cursor:end]))
}

// moveByRow moves through the rows on the screen, and past either end through the history.
func (e *Editor) moveByRow(step, goal int) {
	rows := e.layOut()
	at := rows.holding(e.cursor)
	if at+step < 0 || at+step == len(rows) {
		e.recall.step(&e.buffer, step)
		return
	}
	if goal == noGoal {
		goal = rows[at].columnOf(e.cursor)
	}
	e.cursor, e.goal = rows[at+step].offsetAt(goal), goal
}
