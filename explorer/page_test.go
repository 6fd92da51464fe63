package main

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func (v visitor) expect(selector, want string) {
	v.t.Helper()
	if got := v.text(selector); !strings.Contains(got, want) {
		v.t.Errorf("%s says %q, and should hold %q", selector, got, want)
	}
}

func (v visitor) expectRatio(solver string, low, high float64) {
	v.t.Helper()
	if got := v.ratio(solver); got < low || got > high {
		v.t.Errorf("%s ends at %g times the true variance, want %g to %g", solver, got, low, high)
	}
}

func TestTheBrushesPlantAndMend(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	v.open("#score=true")
	em := v.ratio("EM")
	v.expectRatio("PF-ODE", 0.99, 1.01)

	v.drag(v.pixel("plane", 7, 3), v.pixel("plane", 7, -3))
	v.expectRatio("PF-ODE", 1.8, 2.5)
	v.expectRatio("EM", em, em+0.01)
	// The attribution finds the error where it was painted.
	ode := v.numbers()["PF-ODE"]
	for k, part := range ode["part"] {
		if painted := ode["t"][k] > 5.5 && ode["t"][k] < 8.5; painted && part < 0.001 || ode["t"][k] < 5 && part != 0 {
			t.Errorf("the step from t = %g has the part %g", ode["t"][k], part)
		}
	}

	planted := v.ratio("PF-ODE")
	v.click(`[value="mend"]`)
	v.drag(v.pixel("map", 7, 4), v.pixel("map", 7, -4))
	v.expectRatio("PF-ODE", 1, 1.15)
	v.click("#undo")
	v.expectRatio("PF-ODE", planted, planted)
	v.click("#clear")
	v.expectRatio("PF-ODE", 0.99, 1.01)
}

func TestTheKeysDoWhatThePointerDoes(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	v.open("#step=4")
	for range 30 {
		if v.MustEval(`() => document.activeElement.id`).Str() != "plane" {
			v.Keyboard.MustType(input.Tab)
		}
	}
	v.Keyboard.MustType(input.ArrowUp, input.ArrowUp)
	v.KeyActions().Press(input.ShiftLeft).Type(input.ArrowDown, input.ArrowDown, input.ArrowDown, input.ArrowDown).MustDo()
	v.settle()
	v.expect("#answer", "The ODE keeps what the SDE forgets")

	v.jump("#step=1")
	v.MustElement("#x").MustType(input.ArrowLeft)
	v.MustElement("#t").MustType(input.Home)
	v.settle()
	v.expect("#x-value", "0.845")
	v.expect("#law-title", "t = 10")
	v.MustElement("#play").MustType(input.Enter)
	v.MustWait(`() => state.t > 0 && state.t < 9`)
}

func TestTheAddressHoldsTheWholeState(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	v.open("#step=0")
	v.MustElement("#task").MustSelect("Curve")
	v.MustElement("#score").MustSelect("dropout")
	for _, id := range []string{"#x", "#K", "#T", "#size", "#t"} {
		v.MustElement(id).MustType(input.ArrowLeft, input.ArrowLeft, input.ArrowLeft, input.ArrowLeft)
	}
	v.click(`#solvers [value="DDIM"]`)
	v.click(`#solvers [value="ExpInt"]`)
	v.click(`#cards [value="EM"]`)
	v.drag(v.pixel("plane", 5, 1.234), v.pixel("plane", 0.5, -2))
	v.click(`[value="mend"]`)
	v.drag(v.pixel("plane", 6, -4), v.pixel("plane", 2, 4))

	const look = `() => [document.body.innerText, ...[...document.querySelectorAll("input")].map((i) => i.value + i.checked),
		...[...document.querySelectorAll("canvas")].map((c) => c.toDataURL())].join()`
	address, numbers, before := v.address(), v.numbers(), v.MustEval(look).Str()
	if !strings.HasPrefix(address, "#step=0&task=curve&score=dropout&x=") ||
		!strings.Contains(address, "&K=16&T=8&solvers=EM,PF-ODE,DDIM&") {
		t.Errorf("the address is %s", address)
	}
	v.open(address)
	if !reflect.DeepEqual(v.numbers(), numbers) || v.MustEval(look).Str() != before {
		t.Errorf("%s opens with other numbers or other pictures", address)
	}

	// A step's words would be false of another score.
	for address, want := range map[string]string{"#step=2&K=128": "#step=2&", "#step=2&score=true": "#step=0&"} {
		v.jump(address)
		if got := v.address(); !strings.HasPrefix(got, want) {
			t.Errorf("%s became %s", address, got)
		}
	}
}

func TestADamagedAddressFallsBackToTheFirstViewAndStaysText(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	v.open("")
	first := v.address()
	for address, cause := range map[string]string{
		"#task=<b id=bold>sine</b>":     "task is “<b id=bold>sine</b>”",
		"#<i id=bold>=1":                "no setting “<i id”",
		"#task=bimodal&score=log-noise": "one of true, calibrated",
		"#x=7":                          "from 0 to 1",
		"#x=":                           "from 0 to 1",
		"#K=2.5":                        "whole number",
		"#K=100000":                     "from 1 to 256",
		"#T=NaN":                        "T is “NaN”",
		"#step=7":                       "step is",
		"#solvers=":                     "solvers is",
		"#solvers=EM&show=DDIM":         "show is",
		"#paint=7s8c64m":                "cut short",
		"#paint=zzzzP":                  "damaged",
		"#%E0%A4%A":                     "no setting",
	} {
		v.jump("#step=4")
		v.jump(address)
		v.expect("#notice", cause)
		if got := v.address(); got != first || v.MustHas("#bold") {
			t.Errorf("%s became %s, or its text became markup", address, got)
		}
	}
	v.open("#K=many")
	v.expect("#notice", "This is the first view")
	v.expect("#question", "three different variances")
}

func TestAChainThatFailsSaysSo(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	v.open("#step=3&T=20")
	v.expect("#notice", "PF-ODE diverged")
	v.expect(`#cards [value="PF-ODE"]`, "diverged")
	v.expect("#answer", "PF-ODE diverges")
	saved := string(v.download("#csv"))
	if !strings.Contains(saved, "PF-ODE,diverged") || strings.Contains(saved+v.text("main"), "NaN") {
		t.Error("the CSV should name the failure, and nothing should say NaN")
	}
	// These strokes cover the bulk of the plane from t = 20 to t = 1.
	v.jump("#score=true&T=20&size=-1&paint=cfdw2sdwPcfi22si2Pcf9q2s9qPcfm82sm8Pcf5k2s5kPcfqe2sqePcf1e2s1eP")
	v.expect("#notice", "PF-ODE collapsed")
}

// Each step is done by hand, as its instruction says, and then by its button. Both must lead to its lesson.
func TestTheGuidedStepsBearOutTheirWords(t *testing.T) {
	for _, width := range []int{1280, 390} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			v := newVisitor(t, width, 720)
			move := v.drag
			if width == 390 {
				if err := (proto.EmulationSetTouchEmulationEnabled{Enabled: true}).Call(v); err != nil {
					t.Fatal(err)
				}
				move = v.swipe
			}
			slide := func(id string, from, to float64) {
				box := v.MustElement(id).MustScrollIntoView().MustShape().Box()
				at := func(share float64) proto.Point {
					return proto.Point{X: box.X + 8 + share*(box.Width-16), Y: box.Y + box.Height/2}
				}
				move(at(from), at(to))
			}
			paint := func(id string, t0, y0, t1, y1 float64) { move(v.pixel(id, t0, y0), v.pixel(id, t1, y1)) }
			type span = [2]float64
			v.open("")
			opening := v.ratio("PF-ODE")
			for n, step := range []struct {
				act     func()
				lesson  string
				ode, em span
			}{
				{func() { slide("#x", 0.85, 0.75) }, "misses the most", span{2, 3}, span{0.95, 1.1}},
				{func() { slide("#K", 2.0/3, 1) }, "The error is in the network", span{0.95 * opening, 5}, span{1, 1.2}},
				{func() { slide("#T", 9.0/19, 12.0/19) }, "more time to act", span{3 * opening, 1000}, span{1, 1.3}},
				{func() { paint("plane", 7, 3, 7, -3) }, "The ODE keeps", span{1.8, 2.5}, span{1, 1.07}},
				{func() { paint("plane", 0.1, 3, 0.1, -3) }, "no time to forget", span{1.2, 1.4}, span{1.4, 1.7}},
				{func() { paint("map", 10, 4, 4, 3.8) }, "Most of the gap is gone", span{1, opening / 2}, span{1, 1.2}},
			} {
				v.expect("#progress", fmt.Sprint(n+1, " of 6"))
				if answer := v.text("#answer"); answer != "" {
					t.Errorf("step %d opens with its answer: %s", n+1, answer)
				}
				for _, act := range []func(){step.act, func() { v.click("#example") }} {
					act()
					v.expect("#answer", step.lesson)
					v.expectRatio("PF-ODE", step.ode[0], step.ode[1])
					v.expectRatio("EM", step.em[0], step.em[1])
					v.expectToFit(width)
				}
				v.click("#next")
			}
			v.expect("[aria-current]", "Free play")
			v.expectToFit(width)
		})
	}
}

// expectToFit checks that nothing sticks out sideways or is cut off, that controls suit a finger, and that every picture is drawn.
func (v visitor) expectToFit(width int) {
	v.t.Helper()
	faults := v.MustEval(`(width) => [...document.querySelectorAll("main *, header *")].filter((e) => e.checkVisibility()).flatMap((e) => {
		const box = e.getBoundingClientRect();
		const name = e.tagName + "#" + e.id + " " + e.textContent.slice(0, 30);
		if (box.left < 0 || box.right > width) return name + " sticks out";
		if (e.matches("h3 span, button") && e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0) return name + " is cut off";
		if (e.matches("button, select, input") && Math.min(box.width, box.height) < 28) return name + " is too small";
		if (e.matches("canvas") && !e.getContext("2d").getImageData(0, 0, e.width, e.height).data.some(Boolean)) return name + " is blank";
		return [];
	}).join("\n")`, width).Str()
	if faults != "" {
		v.t.Errorf("at %d px:\n%s", width, faults)
	}
}

func TestThePictureIsSavedInTheVisitorsTheme(t *testing.T) {
	v := newVisitor(t, 390, 844)
	v.open("")
	for theme, want := range map[string]float64{"light": 1, "dark": 0.1} {
		features := []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}
		if err := (proto.EmulationSetEmulatedMedia{Features: features}).Call(v); err != nil {
			t.Fatal(err)
		}
		picture := must(png.Decode(bytes.NewReader(v.download("#png"))))
		if _, green, _, _ := picture.At(2, 2).RGBA(); math.Abs(float64(green)/0xffff-want) > 0.05 {
			t.Errorf("the %s picture's background is %v", theme, picture.At(2, 2))
		}
		odePixels := 0
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				if r, g, b, _ := picture.At(x, y).RGBA(); r>>8 == 0x00 && g>>8 == 0x9e && b>>8 == 0x73 {
					odePixels++
				}
			}
		}
		if odePixels < 2000 {
			t.Errorf("the %s picture has %d pixels in PF-ODE's colour", theme, odePixels)
		}
	}
}

func TestAnyHostServesItWithNoOutsideRequest(t *testing.T) {
	v := newVisitor(t, 1280, 720)
	if size := must(build()); size >= 12e6 {
		t.Errorf("the folder holds %d bytes, and must stay under 12 MB", size)
	}
	files := http.StripPrefix("/some/where/", http.FileServer(http.Dir(folder)))
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "sine.dropout.js") {
			http.NotFound(w, r)
			return
		}
		files.ServeHTTP(w, r)
	}))
	defer host.Close()
	var requests sync.Map
	go v.EachEvent(func(e *proto.NetworkRequestWillBeSent) { requests.Store(e.Request.URL, true) })()
	v.MustNavigate(host.URL + "/some/where/#step=0").MustWaitLoad()
	v.settle()
	v.expectRatio("PF-ODE", 3, 5)

	v.MustElement("#score").MustSelect("dropout")
	v.settle()
	v.expect("#notice", "data/sine.dropout.js is missing")
	v.expect("#score :checked", "rare large t")

	if _, seen := requests.Load(host.URL + "/some/where/data/engine.js"); !seen {
		t.Error("the requests were not watched")
	}
	requests.Range(func(address, _ any) bool {
		if !strings.HasPrefix(strings.TrimPrefix(address.(string), "blob:"), host.URL) && !strings.HasPrefix(address.(string), "data:") {
			t.Errorf("the page asked for %s", address)
		}
		return true
	})
}
