package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The backend is chosen once per process, so tests about that choice run this binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv("VARPATH_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

// withoutXLA prepares the command for a machine that has no plugin.
func withoutXLA(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "VARPATH_TEST_AS_COMMAND=1", "GOMLX_BACKEND=", "VARPATH_CACHE="+t.TempDir(),
		"PJRT_PLUGIN_LIBRARY_PATH="+t.TempDir())
	return cmd
}

func expectExit(t *testing.T, cmd *exec.Cmd, status int, phrases ...string) {
	t.Helper()
	said, _ := cmd.CombinedOutput()
	for _, phrase := range phrases {
		if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(said), phrase) {
			t.Errorf("exit status %d, want %d and %q in:\n%s", got, status, phrase, said)
		}
	}
}

func TestCommandLineConventions(t *testing.T) {
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"", 0, "Available Commands", ""},
		{"--version", 0, "varpath version", ""},
		{"setup --help", 0, "Examples:", ""},
		{"completion bash", 0, "bash completion", ""},
		{"__complete doc", 0, "doctor", "Completion ended"},
		{"docter", exitUsage, "", "doctor"},
		{"doctor --loud", exitUsage, "", "varpath doctor --help"},
		{"doctor twice", exitUsage, "", "twice"},
	} {
		var stdout, stderr strings.Builder
		status := execute(context.Background(), strings.Fields(c.line), &stdout, &stderr)
		says := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
		if status != c.status || !says(stdout.String(), c.stdout) || !says(stderr.String(), c.stderr) {
			t.Errorf("varpath %s: exit status %d\nstdout: %s\nstderr: %s", c.line, status, &stdout, &stderr)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(cmd.Example, "varpath "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
