package kernelsetup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// fakeConda leaves a file in the prefix for each run that reached it, and then does as $THEN says.
const fakeConda = `#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2" && touch "$2/run-$$" && echo "$2" >>"$VARPATH_CACHE/calls" && eval "$THEN"
`

// machine has an empty cache and only the programs that a test gives it.
type machine struct {
	t          *testing.T
	bin, cache string
}

func newMachine(t *testing.T, fakes map[string]string) machine {
	t.Helper()
	m := machine{t, t.TempDir(), filepath.Join(t.TempDir(), "my cache")}
	for _, name := range strings.Fields("bash cksum cut dirname ln mkdir readlink rm sed sh sleep touch tr") {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(m.bin, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, script := range fakes {
		if err := os.WriteFile(filepath.Join(m.bin, name), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func (m machine) setup(then string, args ...string) (string, error) {
	cmd := exec.Command("./setup.sh", args...)
	cmd.Env = []string{"PATH=" + m.bin, "VARPATH_CACHE=" + m.cache, "THEN=" + then}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C goes to a whole group of processes
	said, err := cmd.CombinedOutput()
	return string(said), err
}

func (m machine) installJupyter() {
	if said, err := m.setup("sleep 0.2", "jupyter"); err != nil {
		m.t.Errorf("%v:\n%s", err, said)
	}
}

func (m machine) expect(condaCalls, runsInPrefix int) {
	m.t.Helper()
	calls, _ := os.ReadFile(filepath.Join(m.cache, "calls"))
	runs, _ := filepath.Glob(filepath.Join(m.cache, "envs", "*", "run-*"))
	if got := strings.Count(string(calls), "\n"); got != condaCalls || len(runs) != runsInPrefix {
		m.t.Errorf("conda ran %d times and the prefix holds the work of %d, want %d and %d",
			got, len(runs), condaCalls, runsInPrefix)
	}
}

func prerequisites(conda string) map[string]string {
	return map[string]string{"go": "#!/bin/sh\necho cc", "cc": "#!/bin/sh", conda: fakeConda}
}

func TestAMissingPrerequisiteGetsOneSentence(t *testing.T) {
	for missing, advice := range map[string]string{"go": "go.dev/dl", "cc": "build-essential", "conda": "get micromamba"} {
		fakes := prerequisites("conda")
		delete(fakes, missing)
		said, err := newMachine(t, fakes).setup("", "jupyter", "kernel", "xla", "warm")
		if err == nil || strings.Count(said, "\n") != 1 || !strings.Contains(said, advice) {
			t.Errorf("without %s: %v:\n%s", missing, err, said)
		}
	}
}

func TestAnOldGoIsRefusedBeforeAnyWork(t *testing.T) {
	fakes := prerequisites("conda")
	fakes["go"] = "#!/bin/sh\necho go1.22.5"
	m := newMachine(t, fakes)
	if said, err := m.setup("", "jupyter"); err == nil || !strings.Contains(said, "too old") {
		t.Errorf("%v:\n%s", err, said)
	}
	m.expect(0, 0)
}

func TestRepeatingSetUpInstallsNothing(t *testing.T) {
	for _, conda := range []string{"micromamba", "mamba", "conda"} {
		m := newMachine(t, prerequisites(conda))
		m.installJupyter()
		m.installJupyter()
		m.expect(1, 1)
	}
}

func TestSetUpStartsCleanAfterAFault(t *testing.T) {
	for then, message := range map[string]string{
		"kill -INT 0":  "Run the same command again",
		"kill -KILL 0": "",
		"exit 1":       "free disk space",
	} {
		m := newMachine(t, prerequisites("micromamba"))
		if said, err := m.setup(then, "jupyter"); err == nil || !strings.Contains(said, message) {
			t.Errorf("after %s: %v:\n%s", then, err, said)
		}
		m.installJupyter()
		m.expect(2, 1)
	}
}

func TestTwoSetUpsAtOnceInstallOnce(t *testing.T) {
	m := newMachine(t, prerequisites("micromamba"))
	var both sync.WaitGroup
	both.Go(m.installJupyter)
	both.Go(m.installJupyter)
	both.Wait()
	m.expect(1, 1)
}

// Each of the two fakes waits for the other, so they end only if they run at once.
func TestStepsOverlapAndAreNumbered(t *testing.T) {
	meet := func(mine, other string) string {
		return `mkdir -p "$VARPATH_CACHE"; touch "$VARPATH_CACHE/` + mine + `"; n=0; until [ -e "$VARPATH_CACHE/` + other + `" ]; do ` +
			`n=$((n+1)); [ $n -lt 600 ] || exit 1; sleep 0.1; done`
	}
	fakes := prerequisites("micromamba")
	fakes["go"] = "#!/bin/sh\ncase \"$*\" in *env\\ CC|*GOVERSION) echo cc; exit; esac\n" + meet("compiling", "downloading")
	said, err := newMachine(t, fakes).setup(meet("downloading", "compiling"), "jupyter", "warm")
	for _, want := range []string{"[1/2] Installing", "[2/2] Compiling"} {
		if err != nil || !strings.Contains(said, want) {
			t.Errorf("%v, and no %q in:\n%s", err, want, said)
		}
	}
}

func TestACacheThatCannotBeWrittenIsNamed(t *testing.T) {
	m := newMachine(t, prerequisites("micromamba"))
	m.cache = filepath.Join(m.bin, "cc", "below a file")
	if said, err := m.setup("", "jupyter"); err == nil || !strings.Contains(said, "set VARPATH_CACHE") {
		t.Errorf("%v:\n%s", err, said)
	}
}
