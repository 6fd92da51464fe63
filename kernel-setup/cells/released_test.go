package cells_test

import (
	"flag"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

var release = flag.String("release", "", "the commit whose notebooks must run unchanged on today's library")

// "make released" runs this. It needs the repository's history.
func TestAReleasesNotebooksStillRun(t *testing.T) {
	if *release == "" {
		t.Skip("no -release is given")
	}
	shipped, err := filepath.Abs(filepath.Join(root, "notebooks", "pretrained"))
	check(t, err)
	for _, name := range []string{"01-tour", "07-gap", "15-samplers", "16-no-oracle"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			notebook, err := exec.Command("git", "show", *release+":notebooks/"+name+".ipynb").Output()
			check(t, err)
			p := parse(t, codeCells(t, string(notebook)))
			p.build(t)
			dir, store := filepath.Join(scratch(t), "notebooks"), t.TempDir()
			for _, cell := range slices.Sorted(maps.Keys(p.bodies)) {
				p.run(t, cell, dir, "VARPATH_BUDGET=standard", "VARPATH_STORE="+store, "VARPATH_PRETRAINED="+shipped)
			}
		})
	}
}
