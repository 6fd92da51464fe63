package figure

import (
	"math"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// On one grid, Euler's method is the same step on a flow as on VE. So their errors differ only if each has its own grid.
func TestASamplerCostsWhatItDoesOnItsOwnProcess(t *testing.T) {
	lab, err := study.Options{Budget: "smoke", Store: t.TempDir()}.Open()
	if err != nil {
		t.Fatal(err)
	}
	lab.Budget.Tasks = []oracle.Task{oracle.Sine}
	lab.Budget.Solvers = []solver.Solver{solver.Euler(process.VE), solver.Euler(process.Flow)}
	runs, err := samplerCosts(t.Context(), lab, study.Variant{Name: "oracle"})
	if err != nil {
		t.Fatal(err)
	}
	onVE, onFlow := runs[0][0], runs[0][len(runs[0])/2]
	if onVE.Solver != "Euler" || onFlow.Solver != "Euler on flow" || onVE.Steps != onFlow.Steps ||
		math.Abs(onVE.Error-onFlow.Error) < 0.01 {
		t.Errorf("got %+v and %+v", onVE, onFlow)
	}
}
