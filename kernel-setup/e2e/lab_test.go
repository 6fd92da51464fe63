package e2e_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// patience bounds every wait. It guards against a hang and measures nothing.
const patience = 8 * time.Minute

func browserPath(t *testing.T) string {
	t.Helper()
	if path := os.Getenv("VARPATH_BROWSER"); path != "" {
		return path
	}
	path, found := launcher.LookPath()
	if !found {
		skipUnlessRequired(t, "no Chromium or Chrome is installed (VARPATH_BROWSER may name one)")
	}
	return path
}

// TestBrowserIsInstalled lets "make test" say that it skipped the others.
func TestBrowserIsInstalled(t *testing.T) {
	_, err := exec.LookPath(browserPath(t))
	check(t, err)
}

// tab is a page of a headless browser whose methods end the test when they fail.
type tab struct {
	t    *testing.T
	page *rod.Page
}

func openTab(t *testing.T, url string) tab {
	t.Helper()
	launch := launcher.New().Bin(browserPath(t)).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1") // Pages must work offline.
	control, err := launch.Launch()
	check(t, err)
	t.Cleanup(func() { launch.Kill(); launch.Cleanup() })
	browser := rod.New().ControlURL(control).NoDefaultDevice()
	check(t, browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{})
	check(t, err)
	b := tab{t, page}
	b.resize(1100)
	b.visit(url)
	return b
}

func (b tab) resize(width int) {
	b.t.Helper()
	check(b.t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 1500, DeviceScaleFactor: 1}))
}

func (b tab) visit(url string) {
	b.t.Helper()
	check(b.t, b.page.Navigate(url))
	check(b.t, b.page.WaitLoad())
}

func (b tab) eval(expression string) *proto.RuntimeRemoteObject {
	b.t.Helper()
	result, err := b.page.Timeout(patience).Eval("() => " + expression)
	check(b.t, err)
	return result
}

func (b tab) text(expression string) string { b.t.Helper(); return b.eval(expression).Value.Str() }
func (b tab) number(expression string) int  { b.t.Helper(); return b.eval(expression).Value.Int() }

func (b tab) count(selector string) int {
	b.t.Helper()
	return b.number("document.querySelectorAll(`" + selector + "`).length")
}

func (b tab) waitFor(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.eval("Boolean(" + condition + ")").Value.Bool(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s on this page:\n%s", condition, b.text("document.body.innerText"))
		}
	}
}

// Script for the notebook in front, and for the text under its cells.
const (
	panel   = "window.jupyterapp?.shell.currentWidget"
	outputs = "[...document.querySelectorAll('.jp-OutputArea-output')].map(o => o.textContent).join('\\n')"
)

// failures selects what a cell that failed leaves under itself.
const failures = `[data-mime-type="application/vnd.jupyter.stderr"], [data-mime-type="application/vnd.jupyter.error"]`

// startLab starts JupyterLab as "make lab" does, on dir and with settings of its own.
func startLab(t *testing.T, dir string, env ...string) (address, token string) {
	t.Helper()
	needKernel(t)
	private := t.TempDir()
	// JupyterLab otherwise leaves the cells that are out of sight out of the page.
	settings := filepath.Join(private, "@jupyterlab", "notebook-extension")
	check(t, os.MkdirAll(settings, 0o755))
	check(t, os.WriteFile(filepath.Join(settings, "tracker.jupyterlab-settings"),
		[]byte(`{"windowingMode": "none", "scrollPastEnd": false}`), 0o644))

	server := exec.Command("../lab.sh", "--no-browser", "--port="+freePort(t),
		"--ServerApp.root_dir="+dir, "--LabApp.expose_app_in_browser=True",
		"--LabApp.user_settings_dir="+private, "--LabApp.workspaces_dir="+private)
	server.Env = append(os.Environ(), env...)
	log, err := server.StderrPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM) // The server stops its kernels and exits.
		defer time.AfterFunc(time.Minute, func() { _ = server.Process.Kill() }).Stop()
		if err := server.Wait(); err != nil {
			t.Logf("JupyterLab did not stop cleanly: %v", err)
		}
	})

	announcement := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/\S*\?token=(\w+)`)
	var seen strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := announcement.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			awaitListener(t, match[1])
			return "http://" + match[1], match[2]
		}
		seen.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("JupyterLab did not start:\n%s", &seen)
	return "", ""
}

// freePort keeps the tests' servers away from the user's own, and from each other.
func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// awaitListener is needed because the server prints its address before it listens.
func awaitListener(t *testing.T, address string) {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			check(t, connection.Close())
			return
		}
	}
	t.Fatalf("JupyterLab never listened on %s", address)
}

// openInLab opens a notebook in a new JupyterLab and waits for its kernel.
func openInLab(t *testing.T, path string, env ...string) tab {
	t.Helper()
	browserPath(t)
	address, token := startLab(t, filepath.Dir(path), env...)
	b := openTab(t, address+"/lab/tree/"+filepath.Base(path)+"?token="+token)
	b.waitFor(panel + "?.sessionContext?.session?.kernel?.connectionStatus == 'connected'")
	b.eval("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
	return b
}

// start begins a JupyterLab command, and finish waits for it.
func (b tab) start(command string) {
	b.t.Helper()
	b.eval("{ window.running = jupyterapp.commands.execute('" + command + "') }")
}

func (b tab) finish() {
	b.t.Helper()
	b.eval("window.running.then(() => true)")
}

func (b tab) runAll() {
	b.t.Helper()
	b.start("notebook:run-all-cells")
	b.finish()
	if b.count(failures) > 0 {
		b.t.Fatalf("a cell failed:\n%s", b.text(outputs))
	}
}
