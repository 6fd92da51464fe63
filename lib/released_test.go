package lib_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/internal/atomicfile"
)

var release = flag.String("release", "", "pin the present surface as the release of this name")

// broken returns the released lines that no longer hold.
func broken(packages []*types.Package, released []string) []string {
	present := describe(packages, released)
	return slices.DeleteFunc(slices.Clone(released), func(line string) bool {
		// A value's method is also its pointer's.
		return slices.Contains(present, line) || slices.Contains(present, strings.Replace(line, "method *", "method ", 1))
	})
}

// A listing in testdata/released is never edited. docs/install.md says how to add one.
func TestWhatWasReleasedStays(t *testing.T) {
	packages := must(exportedPackages())
	if *release != "" {
		path := filepath.Join("testdata", "released", *release+".txt")
		if _, err := os.Stat(path); err == nil {
			t.Fatalf("%s is already pinned", path)
		}
		must(0, atomicfile.Write(path, []byte(strings.Join(describe(packages, nil), "\n")+"\n")))
	}
	paths := must(filepath.Glob("testdata/released/*.txt"))
	if len(paths) == 0 {
		t.Fatal("no release is pinned")
	}
	for _, path := range paths {
		released := strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' || r == '\r' })
		for _, line := range broken(packages, released) {
			t.Errorf("%s: gone or changed: %s", path, line)
		}
	}
}

func TestTheGuardTellsBreaksFromAdditions(t *testing.T) {
	const (
		point    = "type Point struct{ X float64 }; "
		norm     = "func (Point) Norm() float64; "
		others   = "func New(x ...float64) *Point; type Shape interface{ Area() float64 }; const Most = 3; "
		released = point + norm + others
		moved    = `import "b"; type Point = b.Dot; ` + others
		dot      = "type Dot struct{ X float64 }; func (Dot) Norm() float64"
	)
	edited := func(from, to string) string { return strings.Replace(released, from, to, 1) }
	for _, c := range []struct{ name, source, otherPath, other, want string }{
		{name: "additions", source: edited("X float64", "X, Y float64; hidden int") + "func (*Point) Move(); var Origin Point"},
		{name: "a renamed parameter", source: edited("x ...", "values ...")},
		{"a move into internal", moved, "internal/b", dot, ""},
		{"a move to another package", moved, "b", dot, ""},
		{"a move that loses a method", moved, "internal/b", "type Dot struct{ X float64 }", "method a.Point.Norm"},
		{name: "a slice in a struct", source: edited("X float64", "X float64; hidden []int"), want: "comparable a.Point"},
		{name: "a field's type", source: edited("X float64", "X float32"), want: "field a.Point.X"},
		{name: "a pointer receiver", source: edited("(Point)", "(*Point)"), want: "method a.Point.Norm"},
		{name: "a slice for a variadic", source: edited("...", "[]"), want: "func a.New"},
		{name: "a longer interface", source: edited("Area() float64", "Area() float64; Sides() int"), want: "type a.Shape"},
		{name: "a variable for a constant", source: edited("const", "var"), want: "const a.Most"},
	} {
		var other *types.Package
		if c.other != "" {
			other = compile(c.otherPath, "package b; "+c.other, nil)
		}
		packages := []*types.Package{compile("a", "package a; "+c.source, other)}
		if c.otherPath == "b" {
			packages = append(packages, other)
		}
		got := broken(packages, describe([]*types.Package{compile("a", "package a; "+released, nil)}, nil))
		if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], c.want)) {
			t.Errorf("%s: the guard reports %q, want %q", c.name, got, c.want)
		}
	}
}

type onlyImport struct{ *types.Package }

func (o onlyImport) Import(string) (*types.Package, error) { return o.Package, nil }

func compile(path, source string, imported *types.Package) *types.Package {
	files, config := token.NewFileSet(), types.Config{Importer: onlyImport{imported}, IgnoreFuncBodies: true}
	return must(config.Check(libPath+path, files, []*ast.File{must(parser.ParseFile(files, "", source, 0))}, nil))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
