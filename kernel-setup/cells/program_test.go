// Package cells_test runs the Go cells of the notebooks and the manual, with no kernel.
//
// The kernel links a program for every cell, which takes most of a notebook's time. Here all of a notebook's cells are linked once.
// Each still runs as a process of its own, so that package variables and init functions behave as they do in the kernel.
package cells_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// codeCells returns the source of each of a notebook's cells, which is empty for a cell of text.
func codeCells(t *testing.T, notebook string) (sources []string) {
	var parsed struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	check(t, json.Unmarshal([]byte(notebook), &parsed))
	for _, cell := range parsed.Cells {
		if cell.Type != "code" {
			cell.Source = nil
		}
		sources = append(sources, strings.Join(cell.Source, ""))
	}
	return sources
}

type declaration struct {
	names []string
	code  string
}

// program is some cells, as one Go program that takes a cell's number.
type program struct {
	imports      []string
	declarations []declaration
	// bodies holds what stands below %%, by the cell's number from 1.
	bodies map[int]string
	binary string
}

func parse(t *testing.T, cells []string) *program {
	p := &program{bodies: map[int]string{}}
	for i, cell := range cells {
		above, below, runs := strings.Cut("\n"+cell+"\n", "\n%%\n")
		if runs {
			p.bodies[i+1] = below
		}
		p.declare(t, "package main"+above+"\n")
	}
	return p
}

// declare lets a later declaration replace an earlier one of the same name, as the kernel does.
func (p *program) declare(t *testing.T, source string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	text := func(node ast.Node) string { return source[node.Pos()-1 : node.End()-1] }
	for _, spec := range file.Imports {
		if !slices.Contains(p.imports, text(spec)) {
			p.imports = append(p.imports, text(spec))
		}
	}
	for _, node := range file.Decls {
		d := declaration{declaredNames(node), text(node)}
		if len(d.names) == 0 {
			continue
		}
		p.declarations = slices.DeleteFunc(p.declarations, func(old declaration) bool { return slices.Equal(old.names, d.names) })
		p.declarations = append(p.declarations, d)
	}
}

func declaredNames(node ast.Decl) (names []string) {
	if function, ok := node.(*ast.FuncDecl); ok {
		if function.Recv != nil {
			return []string{function.Name.Name, "a method"}
		}
		return []string{function.Name.Name}
	}
	for _, spec := range node.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

func (p *program) declares(name string) bool {
	return slices.ContainsFunc(p.declarations, func(d declaration) bool { return slices.Contains(d.names, name) })
}

// reach returns a cell's statements, with every declaration that they lead to.
func (p *program) reach(cell int) string {
	code := p.bodies[cell]
	for grown := true; grown; {
		grown = false
		for _, d := range p.declarations {
			named := regexp.MustCompile(`[^.\w](` + strings.Join(d.names, "|") + `)\b`).MatchString(" " + code)
			if named && !strings.Contains(code, d.code) {
				code += "\n" + d.code
				grown = true
			}
		}
	}
	return code
}

func (p *program) build(t *testing.T) {
	var source strings.Builder
	fmt.Fprintf(&source, "package main\n\nimport (\n%s\n)\n\n", strings.Join(p.imports, "\n"))
	for _, d := range p.declarations {
		fmt.Fprintf(&source, "%s\n\n", d.code)
	}
	source.WriteString("func main() {\nswitch os.Args[1] {\n")
	for cell, body := range p.bodies {
		fmt.Fprintf(&source, "case \"%d\":\n%s\n", cell, body)
	}
	source.WriteString("}\n}\n")
	p.binary = compile(t, source.String())
}

// compile adds the standard imports with the kernel's own goimports, and links with the checkout's module.
func compile(t *testing.T, source string) (binary string) {
	dir := t.TempDir()
	path, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "cells")
	check(t, os.WriteFile(path, []byte(source), 0o644))
	const script = `source kernel-setup/paths.sh && "$tools/goimports" -srcdir . -w "$1" && go build -ldflags='-s -w' -o "$2" "$1"`
	build := exec.Command("bash", "-c", script, "bash", path, binary)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the cells do not compile (run make setup first): %v\n%s", err, output)
	}
	return binary
}

// run returns what a cell printed. As in "make notebooks", anything on standard error is a failure.
func (p *program) run(t *testing.T, cell int, dir string, env ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.Command(p.binary, fmt.Sprint(cell))
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = slices.Concat(os.Environ(), env, []string{"TMPDIR=" + filepath.Dir(p.binary)})
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Errorf("cell %d failed (%v): %.600s\n%s", cell, err, &complaints, p.bodies[cell])
	}
	return string(output)
}

// scratch returns a folder that has the course's data files, and nothing else of the checkout.
func scratch(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "notebooks", "data"), os.DirFS(filepath.Join(root, "notebooks", "data"))))
	return dir
}

// smoke is the environment of a lab that trains tiny networks into a store.
func smoke(store string) []string {
	return []string{"VARPATH_BUDGET=smoke", "VARPATH_STORE=" + store, "VARPATH_PRETRAINED=off", "VARPATH_READING=", "VARPATH_EXPORT="}
}
