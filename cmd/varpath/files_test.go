package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestNoCommandOverwritesAFileThatItUses(t *testing.T) {
	const contents = "x,y\n1,2\n"
	for _, c := range []struct{ line, stdin, stdout, says string }{
		{line: "fit t.csv --target y --model t.csv", says: "--model t.csv would overwrite the input t.csv"},
		{line: "fit - --target y --model t.csv", stdin: "t.csv", says: "would overwrite standard input"},
		{line: "fit t.csv --target y --model hard.csv", says: "would overwrite"},
		{line: "fit soft.csv --target y --model t.csv", says: "would overwrite"},
		{line: "fit t.csv --target y --model missing/../t.csv", says: "would overwrite"},
		{line: "fit t.csv --target y --model d", says: "not a plain file"},
		{line: "fit t.csv --target y --model t.csv/m", says: "cannot be written"},
		{line: "predict t.csv --model m.png", stdout: "t.csv", says: "standard output would overwrite the input t.csv"},
		{line: "evaluate t.csv --model m.png --plot m.png", says: "--plot m.png would overwrite --model m.png"},
		{line: "evaluate t.csv --model other --plot m.png", stdout: "m.png", says: "would both be written"},
		{line: "inspect m.png --target y --held-out d/repair.csv --out d", says: "repair.csv in --out d would overwrite --held-out"},
		{line: "inspect d/repair.csv --target y --held-out t.csv --out linked", says: "would overwrite the input d/repair.csv"},
		{line: "inspect m.png --target y --held-out - --out d", stdin: "d/repair.csv", says: "would overwrite standard input"},
		{line: "benchmark d/a.model --models d", says: "a.model in --models d would overwrite"},
		{line: "survey d", stdout: "d/repair.csv", says: "standard output would overwrite"},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.Mkdir("d", 0o755); err != nil {
				t.Fatal(err)
			}
			files := []string{"t.csv", "m.png", "d/repair.csv", "d/a.model"}
			for _, name := range files {
				writeTestFile(t, ".", name, contents)
			}
			if err := errors.Join(os.Link("t.csv", "hard.csv"), os.Symlink("t.csv", "soft.csv"), os.Symlink("d", "linked")); err != nil {
				t.Fatal(err)
			}
			cmd := withoutXLA(t, strings.Fields(c.line)...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			if c.stdin != "" {
				cmd.Stdin = openTestFile(t, c.stdin, os.O_RDONLY)
			}
			if c.stdout != "" {
				cmd.Stdout = openTestFile(t, c.stdout, os.O_WRONLY|os.O_APPEND)
			}
			_ = cmd.Run()
			if status := cmd.ProcessState.ExitCode(); status != exitUsage || !strings.Contains(stderr.String(), c.says) {
				t.Errorf("exit status %d, want %d and %q in:\n%s", status, exitUsage, c.says, &stderr)
			}
			for _, name := range files {
				if now, _ := os.ReadFile(name); string(now) != contents {
					t.Errorf("%s was changed", name)
				}
			}
		})
	}
}

func openTestFile(t *testing.T, name string, flag int) *os.File {
	t.Helper()
	file, err := os.OpenFile(name, flag, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestEveryFlagThatNamesAPathIsDeclared(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			kind, _ := pflag.UnquoteUsage(flag)
			if !strings.HasPrefix(kind, "file") && !strings.HasPrefix(kind, "folder") && !strings.HasPrefix(flag.Usage, "folder") {
				return
			}
			for _, role := range []string{readsFile, writesFile, writesFolder} {
				if _, declared := flag.Annotations[role]; declared {
					return
				}
			}
			t.Errorf("%s --%s names a path: declare it with reads, writes or writesInto", cmd.Name(), flag.Name)
		})
	}
}
