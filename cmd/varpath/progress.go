package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/varpath/varpath/lib/progress"
)

const (
	barCells    = 24
	barInterval = 100 * time.Millisecond
	logInterval = 15 * time.Second
)

// meter writes progress: one bar redrawn in place on a terminal, and occasional lines in a log.
// Work that ends within one interval leaves no trace.
type meter struct {
	out      io.Writer
	columns  int // The terminal's width, or 0 for a log.
	interval time.Duration
	now      func() time.Time

	mu       sync.Mutex
	lastDraw time.Time
	drawn    map[string]bool // Unfinished tasks that the user has seen.
	barShown bool
}

func newMeter(out io.Writer) *meter {
	m := &meter{out: out, interval: logInterval, now: time.Now, lastDraw: time.Now(), drawn: map[string]bool{}}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			m.columns, m.interval = columns, barInterval
		}
	}
	return m
}

func (m *meter) report(event progress.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case event.Notice != "":
		m.writeLine("varpath: " + event.Notice)
	case event.Done >= event.Total:
		if m.drawn[event.Task] {
			delete(m.drawn, event.Task)
			m.writeLine(describeProgress(event))
		}
	case m.now().Sub(m.lastDraw) >= m.interval:
		m.lastDraw, m.drawn[event.Task] = m.now(), true
		if m.columns == 0 {
			m.writeLine(describeProgress(event))
		} else {
			m.drawBar(event)
		}
	}
}

// clear removes an unfinished bar, so that an error message starts on a clean line.
func (m *meter) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.write("")
}

func (m *meter) drawBar(event progress.Event) {
	filled := barCells * max(event.Done, 0) / max(event.Total, 1)
	line := []rune(fmt.Sprintf("[%-*s] %s", barCells, strings.Repeat("=", filled), describeProgress(event)))
	// A line that wrapped could not be redrawn.
	m.write(string(line[:min(len(line), m.columns-1)]))
	m.barShown = true
}

func (m *meter) writeLine(line string) { m.write(line + "\n") }

func (m *meter) write(text string) {
	if m.barShown {
		text, m.barShown = "\r\x1b[K"+text, false
	}
	_, _ = io.WriteString(m.out, text) // The work matters more than its progress report.
}

func describeProgress(event progress.Event) string {
	text := fmt.Sprintf("%s: %d/%d", event.Task, event.Done, event.Total)
	if event.HasLoss {
		text += fmt.Sprintf(", loss %.4g", event.Loss)
	}
	return text
}
