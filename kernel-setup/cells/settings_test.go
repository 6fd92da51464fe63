package cells_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var prefixes = flag.String("notebooks", "01 08", "the beginnings of the names of the notebooks to try, or all")

// change is what a settings line must do to the words of every figure and table.
type change struct {
	// shows must stand in some footer of a notebook that follows the budget.
	shows string
	// gone holds words that may no longer appear, unless the cell's own code matches the pattern beside them.
	gone map[string]string
}

const never = `^$`

var changes = map[string]change{
	"lab.Budget.Solvers = []solver.Solver{solver.EM, solver.DDIM}": {"EM, DDIM with",
		map[string]string{"ExpInt": `solver\.ExpInt`, "PF-ODE": `solver\.PFODE`}},
	"lab.Budget.Tasks = []oracle.Task{oracle.Sine}": {"",
		map[string]string{"Xsinx-Hetero": `oracle\.Xsinx`, "Curve-Hetero": `oracle\.Curve`, "Cubic-Step-Hetero": `oracle\.CubicStep`}},
	"lab.Budget.Steps = 32": {"K = 32,", map[string]string{"K = 24,": never}}, // the smoke budget's own K
	"lab = lab.Under(study.Literal)": {"literal",
		map[string]string{"log-noise network": `study\.LogNoise|figure\.(Intervention|Attribution)`, "log-noise reading": never}},
}

// manualLines returns the first column of the manual's table of settings.
func manualLines(t *testing.T) (lines []string) {
	page := read(t, filepath.Join(root, "docs", "notebooks.md"))
	for _, row := range regexp.MustCompile("(?m)^\\| `(lab[. ][^`]*)` \\|").FindAllStringSubmatch(page, -1) {
		lines = append(lines, row[1])
	}
	if !slices.Equal(slices.Sorted(slices.Values(lines)), slices.Sorted(maps.Keys(changes))) {
		t.Fatalf("the manual has the lines %q, and this test knows others", lines)
	}
	return lines
}

// "make settings" tries all notebooks.
func TestEveryFigureNamesWhatASettingsLineMadeItRun(t *testing.T) {
	lines, store := manualLines(t), t.TempDir()
	paths, _ := filepath.Glob(filepath.Join(root, "notebooks", "[0-9]*.ipynb"))
	for _, path := range paths {
		name := filepath.Base(path)
		wanted := func(prefix string) bool { return prefix == "all" || strings.HasPrefix(name, prefix) }
		p := parse(t, codeCells(t, read(t, path)))
		if !p.declares("lab") || !slices.ContainsFunc(strings.Fields(*prefixes), wanted) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p.declare(t, settingsCell(lines))
			p.build(t)
			dir := filepath.Join(scratch(t), "notebooks")
			for _, line := range lines {
				t.Run(line, func(t *testing.T) { tryLine(t, p, line, dir, store) })
			}
		})
	}
}

// settingsCell is the manual's init function, with the line that a variable picks. One run at a few inputs keeps it quick.
func settingsCell(lines []string) string {
	cell := `package main
import (
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)
func init() {
	lab.Budget.Runs, lab.Budget.PathInputs = 1, 6
	switch os.Getenv("SETTINGS_LINE") {
`
	for _, line := range lines {
		cell += fmt.Sprintf("case %q:\n%s\n", line, line)
	}
	return cell + "}\n}\n"
}

var (
	// A picture prints its titles, its legend and its footer. A table has only the last.
	shown = regexp.MustCompile(`(?m)(?:^Picture: (.*\nLegend: .*)\n)?^Footer: (.*)$`)
	// A cell follows the budget's solvers and grid if it asks the lab for them.
	followsBudget = regexp.MustCompile(`lab\.Problem\(|figure\.(Figure|Table)\d`)
	// The figures of the search and of the prediction are a record of what was run then.
	record = regexp.MustCompile(`figure\.(Search|ValidationLoss|Horizon|Prediction\w+)\b|lab\.Prediction\(`)
)

func tryLine(t *testing.T, p *program, line, dir, store string) {
	footers, follows := "", false
	for _, cell := range slices.Sorted(maps.Keys(p.bodies)) {
		code := p.reach(cell)
		if record.MatchString(code) {
			continue
		}
		output := p.run(t, cell, dir, append(smoke(store), "SETTINGS_LINE="+line)...)
		for _, found := range shown.FindAllStringSubmatch(output, -1) {
			legend, footer := found[1], found[2]
			for _, fault := range faults(changes[line], code, legend, footer) {
				t.Errorf("cell %d: %s:\n%s", cell, fault, found[0])
			}
			footers += footer + "\n"
			follows = follows || followsBudget.MatchString(code) && !regexp.MustCompile(`\.By\(|\.On\(|\.Under\(`).MatchString(code)
		}
	}
	if follows && !strings.Contains(footers, changes[line].shows) {
		t.Errorf("no footer says %q:\n%s", changes[line].shows, footers)
	}
}

func faults(c change, code, legend, footer string) (found []string) {
	for _, solver := range regexp.MustCompile(`\b(EM|ExpInt|PF-ODE|DDIM)\b`).FindAllString(legend, -1) {
		if !regexp.MustCompile(`\b` + solver + `\b.* K = \d`).MatchString(footer) {
			found = append(found, solver+" is drawn, and the footer does not say that it ran, or with which K")
		}
	}
	for words, ownChoice := range c.gone {
		if strings.Contains(legend+footer, words) && !regexp.MustCompile(ownChoice).MatchString(code) {
			found = append(found, fmt.Sprintf("it still says %q", words))
		}
	}
	return found
}

func TestTheCheckTellsTrueWordsFromFalse(t *testing.T) {
	solvers, steps := changes["lab.Budget.Solvers = []solver.Solver{solver.EM, solver.DDIM}"], changes["lab.Budget.Steps = 32"]
	for want, found := range map[string][]string{
		"":                faults(solvers, "p.By(solver.PFODE)", "PF-ODE", "PF-ODE with K = 24, T = 10."),
		"ExpInt is drawn": faults(steps, "x", "EM; ExpInt", "EM, DDIM with K = 32, T = 10."),
		`says "PF-ODE"`:   faults(solvers, "solver.Paper()", "PF-ODE", "PF-ODE with K = 24, T = 10."),
		`says "K = 24,"`:  faults(steps, "x", "EM", "EM with K = 24, T = 10."),
		"or with which K": faults(steps, "x", "EM", "Budget: smoke (changed)."),
	} {
		if got := strings.Join(found, "; "); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got the faults %q, want %q", got, want)
		}
	}
}
