package show

import (
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/preview"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
)

const (
	barInterval   = 500 * time.Millisecond
	curveInterval = 2 * time.Second // Drawing the curve takes time from the training that it shows.
)

// Context returns the context to give to a cell's work. Jupyter's stop button cancels it. Work that
// lasts shows a progress bar, and training a live loss curve; both shrink to one line at the end.
//
// It costs nothing until work starts, so a notebook can declare "var ctx = show.Context()" once.
func Context() context.Context { return cellContext() }

var cellContext = sync.OnceValue(func() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // A second interrupt ends a cell that does not watch its context.
	if gonbui.IsNotebook {
		ctx = preview.With(ctx, showPreview)
	}
	b := &board{id: "progress-" + gonbui.UniqueId(), now: time.Now}
	// Asking for the backend loads it, so wait until there is work that it could be slowing.
	warnIfSlow := sync.OnceFunc(func() {
		if fallback := backend.Describe().Fallback; fallback != "" {
			note(fallback, false)
		}
	})
	return progress.With(engine.OnResume(ctx, b.resume), func(event progress.Event) {
		if event.Notice != "" {
			note(event.Notice, true)
			return
		}
		warnIfSlow()
		b.update(event)
	})
})

func note(text string, passing bool) {
	display(output{passing: passing, text: "Note: " + text, html: fmt.Sprintf(
		`<p class="%s" style="border-left:4px solid #e69f00;padding-left:8px">%s</p>`, literal, html.EscapeString(text))})
}

// board is a cell's one progress display, with a bar for each task under way.
type board struct {
	id  string
	now func() time.Time

	mu       sync.Mutex
	tasks    []*task
	lastDraw time.Time
	open     bool // Bars are on the screen.
}

type task struct {
	progress.Event
	steps, losses []float64
	curve         string // An <img> element.
	curveDrawn    time.Time
	began         time.Time // of the first event,
	first         int       // and its Done, which is not 0 for work that resumes
}

func (b *board) update(event progress.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lastDraw.IsZero() {
		b.lastDraw = b.now()
	}
	t := b.record(event)
	if event.Done >= event.Total {
		b.tasks = slices.DeleteFunc(b.tasks, func(other *task) bool { return other == t })
	}
	switch {
	case len(b.tasks) == 0 && b.open:
		b.open = false
		text := "Finished " + t.String()
		display(output{progressID: b.id, passing: true, text: text,
			html: fmt.Sprintf(`<small class="%s">%s</small>`, literal, html.EscapeString(text))})
	case len(b.tasks) > 0 && b.now().Sub(b.lastDraw) >= barInterval:
		b.open = true
		b.draw()
		b.lastDraw = b.now()
	}
}

// resume starts a task's loss curve with what an interrupted run had drawn.
func (b *board) resume(name string, steps, losses []float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.named(name)
	t.steps, t.losses = steps, losses
}

func (b *board) named(name string) *task {
	i := slices.IndexFunc(b.tasks, func(t *task) bool { return t.Task == name })
	if i < 0 {
		i, b.tasks = len(b.tasks), append(b.tasks, &task{Event: progress.Event{Task: name}})
	}
	return b.tasks[i]
}

func (b *board) record(event progress.Event) *task {
	t := b.named(event.Task)
	if t.began.IsZero() {
		t.began, t.first = b.now(), event.Done
	}
	t.Event = event
	if event.HasLoss {
		t.steps, t.losses = append(t.steps, float64(event.Done)), append(t.losses, event.Loss)
	}
	return t
}

func (b *board) draw() {
	var page strings.Builder
	var lines []string
	for _, t := range b.tasks {
		if len(t.losses) > 1 && b.now().Sub(t.curveDrawn) >= curveInterval {
			// A curve that cannot be drawn is no reason to stop the training.
			curve := chart.New("", "step", "training loss").Line("", t.steps, t.losses).Size(5, 2.2).DPI(96)
			if slices.Min(t.losses) > 0 {
				curve.LogY()
			}
			if png, err := render(curve); err == nil {
				t.curve = fmt.Sprintf(`<img alt="Training loss" src="data:image/png;base64,%s">`,
					base64.StdEncoding.EncodeToString(png))
			}
			t.curveDrawn = b.now()
		}
		line := t.String() + t.left(b.now())
		lines = append(lines, line)
		fmt.Fprintf(&page, `<div class="varpath-progress %s"><p><progress value="%d" max="%d"></progress> %s</p>%s</div>`,
			literal, t.Done, t.Total, html.EscapeString(line), t.curve)
	}
	display(output{progressID: b.id, passing: true, text: strings.Join(lines, "\n"), html: page.String()})
}

// left estimates the time that remains, once there is a pace to go by.
func (t *task) left(now time.Time) string {
	spent := now.Sub(t.began)
	if t.Done <= t.first || spent < 3*time.Second {
		return ""
	}
	left := time.Duration(float64(spent) * float64(t.Total-t.Done) / float64(t.Done-t.first))
	return fmt.Sprintf(", about %v left", left.Round(time.Second))
}

func (t *task) String() string {
	text := fmt.Sprintf("%s: %d of %d", t.Task, t.Done, t.Total)
	if len(t.losses) > 0 {
		text += fmt.Sprintf(", loss %.4g", t.losses[len(t.losses)-1])
	}
	return text
}
