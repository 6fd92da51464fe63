package key

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
)

// Source returns the code of a function that a notebook cell declares, and of every declaration that it leads to,
// without comments or layout. It is empty for any other function: only the kernel is sure to keep the file
// that the running program was compiled from.
func Source(function any) []string {
	v, dir := reflect.ValueOf(function), os.Getenv("GONB_TMP_DIR")
	if dir == "" || v.IsNil() {
		return nil
	}
	path, line := runtime.FuncForPC(v.Pointer()).FileLine(v.Pointer())
	if filepath.Base(filepath.Dir(path)) != filepath.Base(dir) {
		return nil
	}
	text, _ := os.ReadFile(path) // a missing file holds no declarations
	return reachable(text, line)
}

// declaration is the tokens of one top-level declaration.
type declaration struct {
	first, last int
	words       []string
}

// reachable returns the tokens of the declaration around a line, and of those that it names, and so on.
func reachable(text []byte, line int) (words []string) {
	byName := declarations(text)
	var queue []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if slices.ContainsFunc(byName[name], func(d declaration) bool { return d.first <= line && line <= d.last }) {
			queue = append(queue, name)
		}
	}
	queue = append(queue, "init") // it may set any variable
	for ; len(queue) > 0; queue = queue[1:] {
		for _, d := range byName[queue[0]] {
			words, queue = append(words, d.words...), append(queue, d.words...)
		}
		delete(byName, queue[0])
	}
	return words
}

// declarations indexes a file by the names that it declares. A method counts as part of its type.
func declarations(text []byte) map[string][]declaration {
	files, byName := token.NewFileSet(), map[string][]declaration{}
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	add := func(node ast.Node, names ...*ast.Ident) {
		from, to := files.Position(node.Pos()), files.Position(node.End())
		for _, name := range names {
			byName[name.Name] = append(byName[name.Name], declaration{from.Line, to.Line, tokens(text[from.Offset:to.Offset])})
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				add(node, node.Name)
				break
			}
			for part := range ast.Preorder(node.Recv.List[0].Type) {
				if name, ok := part.(*ast.Ident); ok {
					add(node, name)
				}
			}
		case *ast.TypeSpec:
			add(node, node.Name)
		case *ast.ValueSpec:
			add(node, node.Names...)
		default:
			return true
		}
		return false
	})
	return byName
}

func tokens(text []byte) (words []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if word == "" {
			word = kind.String()
		}
		if kind != token.SEMICOLON {
			words = append(words, word)
		}
	}
	return words
}
