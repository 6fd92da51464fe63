package chain

import (
	"github.com/varpath/varpath/internal/origin"
	"github.com/varpath/varpath/lib/solver"
)

// Describe returns the footer for a figure of some results: the tasks, scores, solvers and grids that made them.
func Describe(results ...[]Result) string {
	var o origin.Origin
	for _, list := range results {
		for _, result := range list {
			o.Score(result.Score)
			o.Chain(result.Solver, result.Grid)
		}
	}
	return o.String()
}

// Describe is the footer for what is computed from a problem and is not a [Result], such as a [Diagnosis].
func (p Problem) Describe() string {
	var o origin.Origin
	o.Score(p.Score.Label)
	for _, s := range p.Solvers {
		o.Chain(s.Name, p.Grid)
	}
	return o.String()
}

// By returns the problem with other solvers, for a cell that is about those in particular.
func (p Problem) By(solvers ...solver.Solver) Problem {
	p.Solvers = solvers
	return p
}
