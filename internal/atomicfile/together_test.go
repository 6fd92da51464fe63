package atomicfile

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func contents(t *testing.T, folder string) map[string]string {
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		all[entry.Name()] = string(data)
	}
	return all
}

func TestWriteAllWritesAllOrNothing(t *testing.T) {
	folder := t.TempDir()
	if err := WriteAll(folder, map[string][]byte{"a": []byte("old"), "stale": []byte("old"), "mine": []byte("kept")}, nil); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(folder, "z"), 0o755); err != nil {
		t.Fatal(err)
	}
	before := contents(t, folder)
	err := WriteAll(folder, map[string][]byte{"a": []byte("new"), "z": nil}, []string{"stale"})
	if got := contents(t, folder); err == nil || !maps.Equal(got, before) {
		t.Errorf("after %v, the folder holds %v", err, got)
	}
	err = WriteAll(folder, map[string][]byte{"a": []byte("new"), "b": []byte("new")}, []string{"stale"})
	if got := contents(t, folder); err != nil || !maps.Equal(got, map[string]string{"a": "new", "b": "new", "mine": "kept", "z": ""}) {
		t.Errorf("after %v, the folder holds %v", err, got)
	}
}

func TestAFailedMoveUndoesTheOthers(t *testing.T) {
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	if err := Write(in("a"), []byte("kept")); err != nil {
		t.Fatal(err)
	}
	err := moveAll([]move{{in("a"), in("b")}, {in("absent"), in("a")}})
	if got := contents(t, folder); err == nil || !maps.Equal(got, map[string]string{"a": "kept"}) {
		t.Errorf("after %v, the folder holds %v", err, got)
	}
}
