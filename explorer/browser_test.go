package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/varpath/varpath/internal/explorer/export"
)

// folder is where the tests write the explorer. Its name has a space, as a user's may.
var folder string

func TestMain(m *testing.M) {
	parent, err := os.MkdirTemp("", "varpath-explorer-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(parent) }()
	folder = filepath.Join(parent, "the explorer")
	m.Run()
}

var build = sync.OnceValues(func() (int, error) { return export.Write(context.Background(), "..", folder) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// visitor is a headless browser with one page. Whatever fails in it ends the test.
type visitor struct {
	*rod.Page
	t testing.TB
}

func newVisitor(t testing.TB, width, height int) visitor {
	t.Helper()
	program := os.Getenv("VARPATH_BROWSER")
	if program == "" {
		program, _ = launcher.LookPath()
	}
	if program == "" && os.Getenv("VARPATH_REQUIRE_BROWSER") == "" {
		t.Skip("no Chromium or Chrome is installed (VARPATH_BROWSER may name one)")
	} else if program == "" {
		t.Fatal("no Chromium or Chrome is installed")
	}
	if _, err := build(); err != nil {
		t.Fatal(err)
	}
	chromium := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0)
	chromium.Set("disable-gpu").Set("disable-quic").Set("disable-background-networking").Set("disable-component-update")
	chromium.Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address := must(chromium.Launch())
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	// The limit guards against a hang, and measures nothing.
	browser := rod.New().ControlURL(address).NoDefaultDevice().Timeout(10 * time.Minute).WithPanic(func(cause any) { t.Fatal(cause) })
	page := browser.MustConnect().MustPage().MustSetViewport(width, height, 1, width < 500)
	page.MustEvalOnNewDocument(`window.faults = [];
		addEventListener("error", (event) => faults.push(event.message));
		addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));`)
	return visitor{page, t}
}

func fileAddress(name string) string { return (&url.URL{Scheme: "file", Path: name}).String() }

// open loads the page afresh from its file, at an address.
func (v visitor) open(hash string) {
	v.t.Helper()
	v.MustNavigate("about:blank").MustNavigate(fileAddress(filepath.Join(folder, "index.html")) + hash).MustWaitLoad()
	v.settle()
}

// jump changes the address of the open page, at the worst moment: just before the page writes its own.
func (v visitor) jump(hash string) {
	v.t.Helper()
	v.MustEval(`(hash) => new Promise((done) => {
		history.replaceState(null, "", "#elsewhere");
		addEventListener("hashchange", () => done(), {once: true});
		location.hash = hash;
		writeAddress();
	})`, hash)
	v.settle()
}

// settle waits until the pictures answer the controls.
func (v visitor) settle() {
	v.t.Helper()
	faults := v.MustEval(`async () => {
		do await new Promise(requestAnimationFrame);
		while (document.querySelector("main").ariaBusy === "true" && faults.length === 0);
		return faults.join("\n");
	}`).Str()
	if faults != "" {
		v.t.Fatalf("the page failed: %s", faults)
	}
}

func (v visitor) text(selector string) string {
	return v.MustEval(`(selector) => document.querySelector(selector).textContent`, selector).Str()
}

func (v visitor) click(selector string) {
	v.t.Helper()
	v.MustElement(selector).MustClick()
	v.settle()
}

// address waits until the page has written its state to the address, and returns that.
func (v visitor) address() string {
	v.MustWait(`() => location.hash === addressOf(state)`)
	return v.MustEval(`() => location.hash`).Str()
}

// ratio reads a solver's card.
func (v visitor) ratio(solver string) float64 {
	return must(strconv.ParseFloat(strings.TrimSuffix(v.text(fmt.Sprintf(`#cards [value=%q] b`, solver)), "×"), 64))
}

// pixel returns where a time and a y lie on the screen, on the plane or the map.
func (v visitor) pixel(id string, t, y float64) proto.Point {
	at := v.MustEval(`(id, t, y) => {
		canvas(id).scrollIntoView({block: "nearest"});
		const box = canvas(id).getBoundingClientRect();
		const axes = new Axes(box.width, box.height, state.T, id === "map" ? BARS : 0);
		return [box.left + axes.x(t), box.top + axes.y(y)];
	}`, id, t, y).Arr()
	return proto.Point{X: at[0].Num(), Y: at[1].Num()}
}

// drag moves the mouse along a line with its button down.
func (v visitor) drag(from, to proto.Point) {
	v.t.Helper()
	v.Mouse.MustMoveTo(from.X, from.Y).MustDown(proto.InputMouseButtonLeft)
	if err := v.Mouse.MoveLinear(to, 6); err != nil {
		v.t.Fatal(err)
	}
	v.Mouse.MustUp(proto.InputMouseButtonLeft)
	v.settle()
}

// swipe is drag with a finger.
func (v visitor) swipe(from, to proto.Point) {
	v.t.Helper()
	v.Touch.MustStart(&proto.InputTouchPoint{X: from.X, Y: from.Y})
	for n := 1.0; n <= 6; n++ {
		at := from.Add(to.Minus(from).Scale(n / 6))
		v.Touch.MustMove(&proto.InputTouchPoint{X: at.X, Y: at.Y})
	}
	v.Touch.MustEnd()
	v.settle()
}

// download returns the file that a button saves.
func (v visitor) download(button string) []byte {
	dir := v.t.TempDir()
	wait := v.Browser().WaitDownload(dir)
	v.MustElement(button).MustClick()
	return must(os.ReadFile(filepath.Join(dir, wait().GUID)))
}

// numbers returns the saved CSV's numbers, by solver and column.
func (v visitor) numbers() map[string]map[string][]float64 {
	rows := must(csv.NewReader(strings.NewReader(string(v.download("#csv")))).ReadAll())
	all := map[string]map[string][]float64{}
	for _, row := range rows[1:] {
		cells := map[string]string{}
		for j, name := range rows[0] {
			cells[name] = row[j]
		}
		solver := cells["solver"]
		if all[solver] == nil {
			all[solver] = map[string][]float64{}
		}
		for name, cell := range cells {
			if value, err := strconv.ParseFloat(cell, 64); err == nil {
				all[solver][name] = append(all[solver][name], value)
			}
		}
	}
	return all
}
