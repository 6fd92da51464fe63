//go:build varpath

package dispatcher

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/janpfeifer/gonb/internal/goexec"
)

const (
	runAbove = `Choose "Run All Above Selected Cell" in the Run menu, and then run this cell again.`
	forget   = "Declarations outlive their cells. If the error is in code that you deleted, run %rm NAME, or %reset to forget all."
)

// slips are mistakes that the compiler's message gives away.
var slips = []struct {
	message *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`expected declaration, found|non-declaration statement outside function body`),
		"A statement must stand below a line that holds only %%. Above it go the declarations: import, func, var, const and type."},
	{regexp.MustCompile(`operator \^ not defined`), "In Go, ^ is not a power. Write x*x, or math.Pow(x, y)."},
	{regexp.MustCompile(`1 variable but .* returns 2 values|multiple-value .*error\)\) in single-value context`),
		"This call also returns an error. Wrap it in show.Must(…), which gives the value or ends the cell with the error's message."},
	{regexp.MustCompile(`redeclared|already declared|(too many|not enough) (arguments|return values)`), forget},
}

var undefined = regexp.MustCompile(`undefined: (?:(\w+)\.)?(\w+)`)

// advise puts a line of advice before a compiler's error. Where the advice is sure, it stands alone.
func advise(state *goexec.State, cell, value string, traceback []string) (string, []string) {
	alone := func(line string) (string, []string) { return line, []string{line} }
	first := func(lines ...string) (string, []string) { return value, slices.Concat(lines, []string{""}, traceback) }
	for _, slip := range slips {
		if slip.message.MatchString(value) {
			return first(slip.advice)
		}
	}
	found := undefined.FindStringSubmatch(value)
	if found == nil {
		return value, traceback
	}
	missing, qualifier, name := found[0], found[1], found[2]
	known := state.Definitions

	if qualifier != "" {
		if near := nearest(name, exportedBy(state, qualifier)); near != "" {
			return alone(fmt.Sprintf("Package %s has no %s (%s). Did you mean %[1]s.%[4]s?", qualifier, name, missing, near))
		}
		return alone(fmt.Sprintf("Package %s has no %s (%s). Type \"%[1]s.\" and press Tab to see what it has.", qualifier, name, missing))
	}
	if inMath := strings.ToUpper(name[:1]) + name[1:]; strings.Contains(cell, name+"(") &&
		slices.Contains(exportedBy(state, "math"), inMath) {
		return alone(fmt.Sprintf("Go has no function %s (%s). Write math.%s.", name, missing, inMath))
	}
	if len(known.Imports)+len(known.Functions)+len(known.Variables) == 0 {
		return alone("The cells above have not been run (" + missing + "). " + runAbove)
	}
	names := slices.Concat(slices.Collect(maps.Keys(known.Functions)), slices.Collect(maps.Keys(known.Variables)),
		slices.Collect(maps.Keys(known.Constants)), slices.Collect(maps.Keys(known.Types)), slices.Collect(maps.Keys(known.Imports)),
		regexp.MustCompile(`\b[A-Za-z]\w*`).FindAllString(cell, -1))
	if near := nearest(name, names); near != "" {
		return first(fmt.Sprintf("Nothing is called %s. Did you mean %s? If a cell above declares it, run that cell first.", name, near))
	}
	return first("Does a cell above declare it ("+missing+")? "+runAbove, forget)
}

// nearest returns the name that was most likely meant, or "" if none is close.
func nearest(typed string, names []string) (best string) {
	least := len(typed)/3 + 1 // so that a short name is not taken for any other
	for _, name := range slices.Sorted(slices.Values(names)) {
		a, b := strings.ToLower(typed), strings.ToLower(name)
		distance := levenshtein.ComputeDistance(a, b)
		if len(a) >= 4 && strings.HasPrefix(b, a) {
			distance = min(distance, 1)
		}
		if name != typed && distance < least {
			best, least = name, distance
		}
	}
	return best
}

// exportedBy lists the top-level names of a package that the cells call by a name. A standard one need not have been imported.
func exportedBy(state *goexec.State, qualifier string) (names []string) {
	path := qualifier
	if known, imported := state.Definitions.Imports[qualifier]; imported {
		path = known.Path
	}
	list := exec.Command("go", "list", "-f", `{{.Dir}}{{range .GoFiles}}{{"\n"}}{{.}}{{end}}`, path)
	list.Dir = state.TempDir
	listing, _ := list.Output() // with no listing there is no suggestion
	lines := strings.Split(strings.TrimSpace(string(listing)), "\n")
	for _, name := range lines[1:] {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(lines[0], name), nil, 0)
		if err == nil {
			names = slices.AppendSeq(names, maps.Keys(file.Scope.Objects))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !ast.IsExported(name) })
}
