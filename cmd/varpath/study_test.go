package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// onSmokeRun prepares a command for one small run, on the backend that the tests use.
func onSmokeRun(command, store string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], command, "--budget", "smoke", "--task", "sine", "--run", "2", "--store", store)
	cmd.Env = append(os.Environ(), "VARPATH_TEST_AS_COMMAND=1")
	return cmd
}

func TestKilledStudyResumesToTheSameTable(t *testing.T) {
	// Two processes share the first store, as two kernels would.
	shared, killed := t.TempDir(), t.TempDir()
	var tables [2]string
	var group sync.WaitGroup
	for i := range tables {
		group.Go(func() {
			var notices strings.Builder
			cmd := onSmokeRun("study", shared)
			cmd.Stderr = &notices
			output, err := cmd.Output()
			if tables[i] = string(output); err != nil || strings.Count(tables[i], "Sine-Hetero,2,") != 3 {
				t.Errorf("got %q, %v, and the notices %s", output, err, &notices)
			}
		})
	}
	group.Wait()

	// The first process dies with a lock held and nothing stored, and the others after a network and a result.
	for _, entries := range []string{"locks/*", "network/*.entry", "result/*.entry"} {
		cmd := onSmokeRun("study", killed)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			if found, _ := filepath.Glob(filepath.Join(killed, entries)); len(found) > 0 {
				break
			}
		}
		if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
			t.Fatalf("the study ended before it was killed: %v", err)
		}
	}
	if resumed, err := onSmokeRun("study", killed).Output(); err != nil || string(resumed) != tables[0] || tables[1] != tables[0] {
		t.Errorf("the resumed study gave %v and\n%s\nand the two whole ones\n%s\n%s", err, resumed, tables[0], tables[1])
	}
	expectExit(t, onSmokeRun("retrain", killed), 0, "PF-ODE,mean variance", "0.1,true,true")
}

func TestStudyCommandsRefuseWrongFlags(t *testing.T) {
	expectExit(t, withoutXLA(t, "study", "--task", "cosine"), exitUsage, "cubic-step")
	expectExit(t, withoutXLA(t, "study", "--task", "rotating"), exitUsage, "scalar response")
	expectExit(t, withoutXLA(t, "study", "--run", "0"), exitUsage, "counts from 1")
	expectExit(t, withoutXLA(t, "study", "--budget", "huge"), exitUsage, "smoke, standard or paper")
	expectExit(t, withoutXLA(t, "figures", "figure99"), exitUsage, "figure99")
	expectExit(t, withoutXLA(t, "retrain"), exitUsage, "task")
}

func TestStudyRunsWithoutXLAAndSaysSo(t *testing.T) {
	expectExit(t, withoutXLA(t, "study", "--budget", "smoke", "--task", "curve", "--run", "1"), 0, "pure Go backend",
		"Curve-Hetero,1,PF-ODE")
}
