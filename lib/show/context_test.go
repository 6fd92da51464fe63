package show

import (
	"strings"
	"testing"
	"time"

	"github.com/varpath/varpath/lib/progress"
)

// train reports 100 steps to a board whose clock advances by pace at each.
func train(pace time.Duration) {
	clock := time.Unix(1, 0)
	b := &board{id: "board", now: func() time.Time { return clock }}
	for step := 1; step <= 100; step++ {
		clock = clock.Add(pace)
		b.update(progress.Event{Task: "training", Done: step, Total: 100, Loss: 1 / float64(step), HasLoss: true})
	}
}

func TestQuickWorkShowsNoProgress(t *testing.T) {
	shown := capture(t)
	train(time.Millisecond)
	if len(*shown) != 0 {
		t.Errorf("%d outputs, want none", len(*shown))
	}
}

func TestSlowWorkSaysHowLongIsLeft(t *testing.T) {
	shown := capture(t)
	train(time.Second)
	if got := (*shown)[38].text; !strings.Contains(got, "40 of 100") || !strings.HasSuffix(got, "about 1m0s left") {
		t.Errorf("got %q", got)
	}
}

func TestLongWorkShowsACurveAndEndsAsOneLine(t *testing.T) {
	shown := capture(t)
	train(20 * time.Millisecond)
	if len(*shown) != 4 {
		t.Fatalf("two seconds gave %d updates, want three bars and the end", len(*shown))
	}
	first, last := (*shown)[0], (*shown)[3]
	if !strings.Contains(first.html, `<progress value="26" max="100">`) || !strings.Contains(first.html, "<img") {
		t.Errorf("want a bar and a curve, got %.200s", first.html)
	}
	if last.text != "Finished training: 100 of 100, loss 0.01" || len(last.html) > 200 || last.progressID != first.progressID {
		t.Errorf("want one line in the bar's place, got %+v", last)
	}
}

func TestAResumedCurveHasItsBeginningAndItsOwnPace(t *testing.T) {
	shown, clock := capture(t), time.Unix(1, 0)
	b := &board{id: "board", now: func() time.Time { return clock }}
	b.resume("training", []float64{25, 50}, []float64{3, 2})
	for step := 51; step <= 60; step++ {
		clock = clock.Add(time.Second)
		b.update(progress.Event{Task: "training", Done: step, Total: 100, Loss: 1, HasLoss: true})
	}
	if steps := b.tasks[0].steps; len(steps) != 12 || steps[0] != 25 {
		t.Errorf("the curve has the steps %v", steps)
	}
	if got := (*shown)[len(*shown)-1].text; !strings.HasSuffix(got, "about 40s left") {
		t.Errorf("got %q", got)
	}
}
