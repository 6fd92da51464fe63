package lib_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers is the table of docs/architecture.md, from the bottom up.
var layers = [][]string{
	{"internal/misuse", "internal/version"},
	{"ou", "mechanism", "metric", "dataset", "progress", "backend", "internal/seed", "internal/atomicfile"},
	{"process", "internal/overall", "internal/engine", "internal/store", "internal/table", "internal/density", "chart/internal/render"},
	{"internal/variables"},
	{"scorenet", "adapt", "baseline", "oracle", "solver", "chart", "regress/internal/learner"},
	{"internal/device"}, {"internal/scoretable"}, {"internal/walk"},
	{"chain"}, {"inspect", "regress/internal/pipeline", "internal/key"}, {"study", "regress", "tidy"}, {"figure"}, {"show"},
}

func TestImportsRunOneWay(t *testing.T) {
	const format = `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`
	listing, err := exec.Command("go", "list", "-f", format, "./...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list gave %q, %v", listing, err)
	}
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, strings.TrimPrefix(path, libPath)) })
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s has no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, libPath) && layer(imported) >= layer(paths[0]) ||
				strings.Contains(imported, "/gonb") && paths[0] != libPath+"show" {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
