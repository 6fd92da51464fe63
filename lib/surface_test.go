package lib_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
)

const (
	modulePath = "github.com/varpath/varpath/"
	libPath    = modulePath + "lib/"
)

// exportedPackages reads the library's public packages as the compiler sees them.
var exportedPackages = sync.OnceValues(func() (packages []*types.Package, err error) {
	list := exec.Command("go", "list", "-export", "-f", "{{if .GoFiles}}{{.ImportPath}} {{.Export}}{{end}}", "./...")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := map[string]string{}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[path])
	})
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
		p, err := compiled.Import(path)
		if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
})

func exportedObjects(packages []*types.Package) (objects []types.Object) {
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, p.Scope().Lookup(name))
			}
		}
	}
	return objects
}

func qualified(o types.Object) string {
	if o.Pkg() == nil {
		return o.Name()
	}
	return strings.TrimPrefix(o.Pkg().Path(), libPath) + "." + o.Name()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
