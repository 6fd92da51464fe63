package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var release = flag.String("release", "", "pin the present commands, flags and make targets as the release of this name")

// commandLines has one line for each thing that a user's script can rely on.
func commandLines(cmd *cobra.Command) []string {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	path := cmd.CommandPath()
	lines := []string{"command " + path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, fmt.Sprintf("command %s alias %s", path, alias))
	}
	describe := func(f *pflag.Flag) {
		name := fmt.Sprintf("flag %s --%s", path, f.Name)
		lines = append(lines, fmt.Sprintf("%s %s default %q", name, f.Value.Type(), f.DefValue))
		if f.Shorthand != "" {
			lines = append(lines, name+" shorthand -"+f.Shorthand)
		}
		if f.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			lines = append(lines, name+" optional")
		}
	}
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, child := range cmd.Commands() {
		lines = append(lines, commandLines(child)...)
	}
	return lines
}

func makeTargets(t *testing.T) (lines []string) {
	makefile, err := os.ReadFile("../../Makefile")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range regexp.MustCompile(`(?m)^([a-z][\w -]*):(?:[^=]|$)`).FindAllSubmatch(makefile, -1) {
		for target := range strings.FieldsSeq(string(rule[1])) {
			lines = append(lines, "make "+target)
		}
	}
	return lines
}

// A listing in testdata/released is never edited. docs/install.md says how to add one.
func TestWhatWasReleasedStays(t *testing.T) {
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	present := append(commandLines(root), makeTargets(t)...)
	if *release != "" {
		pin(t, filepath.Join("testdata", "released", *release+".txt"), present)
	}
	paths, _ := filepath.Glob("testdata/released/*.txt")
	if len(paths) == 0 {
		t.Fatal("no release is pinned")
	}
	for _, path := range paths {
		released, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(released)) {
			if line = strings.TrimSpace(line); !slices.Contains(present, line) {
				t.Errorf("%s: gone or changed: %s", path, line)
			}
		}
	}
}

func pin(t *testing.T, path string, lines []string) {
	if _, err := os.Stat(path); err == nil {
		t.Fatalf("%s is already pinned", path)
	}
	err := os.WriteFile(path+".part", []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	if err == nil {
		err = os.Rename(path+".part", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}
