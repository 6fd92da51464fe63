package lib_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The method is what a student reads first, so it may not lean on the course or on the tools for users' own work.
func TestImportsRunOneWay(t *testing.T) {
	method := []string{"ou", "process", "oracle", "solver", "scorenet", "chain", "mechanism"}
	above := []string{"study", "figure", "baseline", "chart", "show", "tidy", "adapt", "inspect", "regress"}

	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...", "../internal/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list gave %q, %v", listing, err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(strings.ReplaceAll(line, libPath, ""))
		name, dependencies := paths[0], paths[1:]
		for _, dependency := range dependencies {
			if slices.Contains(method, name) && slices.Contains(above, dependency) {
				t.Errorf("%s is a part of the method, and depends on %s", name, dependency)
			}
			if strings.Contains(dependency, "/gonb") && name != "show" && name != modulePath+"internal/cell" {
				t.Errorf("%s depends on the notebook's kernel, through %s", name, dependency)
			}
		}
	}
}
