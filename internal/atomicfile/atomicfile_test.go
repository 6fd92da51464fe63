//go:build unix

package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/varpath/varpath/internal/atomicfile"
)

// A limit on the size of files makes a write fail half way, as a full disk does, and needs no root.
func TestFullDiskLeavesTheOldFileWhole(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "table.csv")
	var before syscall.Rlimit
	if err := errors.Join(atomicfile.Write(file, []byte("old")), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before)); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	failure := atomicfile.Write(file, make([]byte, 2<<20))
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	kept, _ := os.ReadFile(file)
	if left, _ := os.ReadDir(filepath.Dir(file)); !errors.Is(failure, syscall.EFBIG) || string(kept) != "old" || len(left) != 1 {
		t.Errorf("got %v, the contents %.10q, and the files %v", failure, kept, left)
	}
}
