package main

import (
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// stopwatch notes when the page has shown the answer to the last press or move of the pointer, or to its own loading.
// A timer that is set while a frame is drawn runs after that frame has been painted.
const stopwatch = `
	let since = 0;
	window.laps = [];
	for (const kind of ["pointerdown", "pointermove"]) addEventListener(kind, (event) => { since = event.timeStamp }, true);
	new MutationObserver(([{target, oldValue}]) => {
		if (oldValue === "true" && target.ariaBusy === "false") setTimeout(() => laps.push(performance.now() - since));
	}).observe(document, {subtree: true, attributeFilter: ["aria-busy"], attributeOldValue: true});`

// lap waits for the stopwatch, and returns its reading in milliseconds.
func (v visitor) lap() float64 {
	return v.MustEval(`async () => {
		while (laps.length === 0) await new Promise((done) => setTimeout(done, 20));
		return laps.splice(0)[0];
	}`).Num()
}

func report(b *testing.B, laps []float64) {
	slices.Sort(laps)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(laps[len(laps)/2], "median-ms")
	b.ReportMetric(laps[len(laps)*9/10], "p90-ms")
	b.ReportMetric(laps[len(laps)-1], "worst-ms")
}

// BenchmarkFirstPicture times a new browser, with nothing cached, from the request for the page to its first picture.
func BenchmarkFirstPicture(b *testing.B) {
	var laps []float64
	for b.Loop() {
		v := newVisitor(b, 1280, 720)
		v.MustEvalOnNewDocument(stopwatch)
		v.open("")
		laps = append(laps, v.lap())
		v.Browser().MustClose()
	}
	report(b, laps)
	b.ReportMetric(float64(must(build()))/1e6, "folder-MB")
}

// BenchmarkUpdate times each move of a drag, from the mouse's event to the painted answer, with three solvers at K = 64.
func BenchmarkUpdate(b *testing.B) {
	for _, c := range []struct{ name, address, target string }{
		{"x/log-noise", "#score=log-noise", "#x"},
		{"x/dropout", "#score=dropout", "#x"},
		{"x/bimodal", "#task=bimodal&score=calibrated", "#x"},
		{"T/log-noise", "#score=log-noise", "#T"},
		{"plant/true", "#score=true", "#plane"},
		{"mend/log-noise", "#brush=mend", "#plane"},
	} {
		b.Run(c.name, func(b *testing.B) {
			v := newVisitor(b, 1280, 720)
			v.MustEvalOnNewDocument(stopwatch)
			v.open(c.address)
			v.lap()
			box := v.MustElement(c.target).MustShape().Box()
			var laps []float64
			for b.Loop() {
				// The pointer sweeps the target from corner to corner, again and again.
				share := 0.1 + 0.04*float64(len(laps)%21)
				v.Mouse.MustMoveTo(box.X+share*box.Width, box.Y+share*box.Height)
				if len(laps) == 0 {
					v.Mouse.MustDown(proto.InputMouseButtonLeft)
				}
				laps = append(laps, v.lap())
			}
			report(b, laps)
		})
	}
}
