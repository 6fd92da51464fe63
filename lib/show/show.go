// Package show puts pictures, tables, progress and errors under a notebook's cell.
//
// It is the one package of the library that prints and exits, since a cell is a program of its own.
// Outside a notebook, text and tables go to standard output and pictures to temporary files.
package show

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"runtime/debug"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// literal is the class that keeps MathJax from reading dollar signs as formulas.
const literal = "mathjax_ignore tex2jax_ignore"

// The kernel sets GOTRACEBACK=none, so that the library's refusal of an argument can be one line: see package misuse.
// Any other panic is a bug, and its reader needs the line on which it happened.
func init() {
	if gonbui.IsNotebook {
		debug.SetTraceback("single")
	}
}

// Textf shows a paragraph, formatted as by fmt.Printf. It is plain text, never HTML or Markdown.
// Unlike printed text, it keeps its place among pictures and tables.
func Textf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	display(output{text: text,
		html: fmt.Sprintf(`<p class="%s" style="white-space:pre-wrap">%s</p>`, literal, html.EscapeString(text))})
}

// Must returns v, unless err ends the cell as in [Check].
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Check ends the cell, with a readable message and a failing exit status, if err is not nil.
func Check(err error) {
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "Interrupted. Run the cell again to resume from what was saved.")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// output is one thing under a cell, in each form that a reader may be able to show.
type output struct {
	text, html string
	png        []byte
	// progressID names a progress display or a preview. A later output of the same name replaces it.
	progressID string
	// passing marks what depends on one run's timing and store. "make notebooks SAVE=1" leaves it out.
	passing bool
}

// display is a variable so that tests can stand in for the notebook.
var display = func(o output) {
	if gonbui.IsNotebook {
		sendToNotebook(o)
	} else {
		printOutput(o)
	}
}

func sendToNotebook(o output) {
	message := &protocol.DisplayData{Data: map[protocol.MIMEType]any{protocol.MIMETextPlain: o.text}, DisplayID: o.progressID}
	if o.html != "" {
		message.Data[protocol.MIMETextHTML] = o.html
	}
	if o.png != nil {
		message.Data[protocol.MIMEImagePNG] = o.png
		message.Metadata = map[string]any{string(protocol.MIMEImagePNG): map[string]int{"width": shownWidth(o.png)}}
	}
	if o.passing {
		message.Metadata = map[string]any{"varpath_passing": true}
	}
	gonbui.SendData(message)
	// The cell may exit next, and GoNB drops what it has not read by then.
	gonbui.Sync()
}

func printOutput(o output) {
	switch {
	case o.progressID != "":
	case o.png != nil:
		file := Must(os.CreateTemp("", "varpath-*.png"))
		_, err := file.Write(o.png)
		Check(errors.Join(err, file.Close()))
		fmt.Printf("%s\nSaved as %s\n", o.text, file.Name())
	default:
		fmt.Println(o.text)
	}
}
