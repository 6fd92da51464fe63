package overwrite

import (
	"os"
	"testing"
)

func TestFilesThatDoNotExistYet(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink(".", "here"); err != nil {
		t.Fatal(err)
	}
	first := AtPath("first", "new/a.png")
	for path, clashes := range map[string]bool{"./new//a.png": true, "here/new/a.png": true, "new/b.png": false, "a.png": false} {
		if err := Check(nil, []File{first, AtPath("second", path)}); (err != nil) != clashes {
			t.Errorf("%s beside new/a.png gives %v", path, err)
		}
	}
	if err := first.Writable(); err != nil {
		t.Error(err)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the check left something behind: %v", entries)
	}
}

func TestStreamsThatAreNoFilesNeverClash(t *testing.T) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = null.Close() }()
	if err := Check([]File{Stream("in", null)}, []File{Stream("out", null)}); err != nil {
		t.Error(err)
	}
}
