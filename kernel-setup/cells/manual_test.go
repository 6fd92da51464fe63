package cells_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A fenced block of the manual. A comment on the line above it can say why it is not run.
var block = regexp.MustCompile("(?s)(<!-- not run: [^\n]*-->\n+)?```(go|sh)\n(.*?)\n```")

var (
	command    = regexp.MustCompile(`^(?:\w+=\S+ )*(?:bin/)?varpath `)
	makeTarget = regexp.MustCompile(`^(?:\w+=\S+ )*make ([a-z-]+)`)
)

// What the manual shows is the library's promise, so each page's Go cells and commands are run, in order.
func TestTheManualsExamplesRun(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(bin, "varpath"), "./cmd/varpath")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	makefile := read(t, filepath.Join(root, "Makefile"))
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := scratch(t)
			check(t, os.Symlink(bin, filepath.Join(dir, "bin")))
			env := append(smoke(t.TempDir()), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
			var cells []string
			for _, found := range block.FindAllStringSubmatch(read(t, page), -1) {
				runs, language, code := found[1] == "", found[2], found[3]
				switch {
				case language == "sh":
					tryCommands(t, code, runs, makefile, dir, env)
				case strings.HasPrefix(code, "package main"):
					whole := program{binary: compile(t, code)}
					if runs {
						whole.run(t, 1, dir, env...)
					}
				case runs:
					cells = append(cells, code)
				}
			}
			if len(cells) == 0 {
				return
			}
			p := parse(t, cells)
			p.build(t)
			for _, cell := range slices.Sorted(maps.Keys(p.bodies)) {
				p.run(t, cell, dir, env...)
			}
		})
	}
}

// tryCommands runs a block's varpath commands. Of one that is not run it checks the flags, and of make's that the target exists.
func tryCommands(t *testing.T, code string, runs bool, makefile, dir string, env []string) {
	for line := range strings.Lines(strings.ReplaceAll(code, "\\\n", " ")) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		if target := makeTarget.FindStringSubmatch(line); target != nil && !strings.Contains(makefile, "\n"+target[1]+":") {
			t.Errorf("%s: there is no such target", line)
		}
		if !command.MatchString(line) {
			continue
		}
		if !runs {
			line = regexp.MustCompile(` [<>|].*|$`).ReplaceAllString(line, " --help")
		}
		shell := exec.Command("bash", "-o", "pipefail", "-c", line)
		shell.Dir, shell.Env = dir, append(os.Environ(), env...)
		if output, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%.1000s", line, err, output)
		}
	}
}
