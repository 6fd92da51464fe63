package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type savedCell struct {
	Type     string `json:"cell_type"`
	Count    int    `json:"execution_count"`
	Source   []string
	Metadata struct{ Tags []string }
}

var localLink = regexp.MustCompile(`\]\(([\w./-]+\.\w+)(#[\w-]*)?\)`)

// This reads the saved files. "make notebooks" runs them.
func TestTheSavedCourseIsWhole(t *testing.T) {
	t.Chdir(course)
	paths, _ := filepath.Glob("[0-9]*.ipynb")
	if len(paths) == 0 {
		t.Fatal("there are no notebooks")
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			content := read(t, path)
			if len(content) > 2_000_000 {
				t.Errorf("it takes %d bytes", len(content))
			}
			var saved struct{ Cells []savedCell }
			check(t, json.Unmarshal(content, &saved))
			for i, c := range saved.Cells {
				if c.Type == "code" && (c.Count == 0 || len(c.Source) > 30) {
					t.Errorf("cell %d must be run and have at most 30 lines: it has the run number %d and %d lines",
						i+1, c.Count, len(c.Source))
				}
				for _, link := range localLink.FindAllStringSubmatch(strings.Join(c.Source, ""), -1) {
					if _, err := os.Stat(link[1]); err != nil && c.Type == "markdown" {
						t.Errorf("cell %d has a broken link: %v", i+1, err)
					}
				}
			}
			if !slices.ContainsFunc(saved.Cells, func(c savedCell) bool { return slices.Contains(c.Metadata.Tags, "solution") }) {
				t.Error("no cell is tagged as a solution")
			}
		})
	}
}
