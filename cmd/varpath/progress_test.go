package main

import (
	"strings"
	"testing"
	"time"

	"github.com/varpath/varpath/lib/progress"
)

// metered returns what a meter writes for four steps of this length, with a notice after the second.
func metered(columns int, step time.Duration) string {
	var out strings.Builder
	m := newMeter(&out)
	clock := m.lastDraw
	m.columns, m.now = columns, func() time.Time { return clock }
	for done := 1; done <= 4; done++ {
		clock = clock.Add(step)
		m.report(progress.Event{Task: "training", Done: done, Total: 4, Loss: 0.5, HasLoss: true})
		if done == 2 {
			m.report(progress.Event{Notice: "look"})
		}
	}
	return out.String()
}

func TestMeter(t *testing.T) {
	for name, c := range map[string]struct{ got, want string }{
		"quick work": {metered(0, time.Second), "varpath: look\n"},
		"a log":      {metered(0, logInterval/2), "training: 2/4, loss 0.5\nvarpath: look\ntraining: 4/4, loss 0.5\n"},
		"a narrow terminal": {metered(33, logInterval/2),
			"[============            ] train\r\x1b[Kvarpath: look\ntraining: 4/4, loss 0.5\n"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
