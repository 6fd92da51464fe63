package study

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

// OracleAbove returns the run's learned score, with the true score in its place at all times past t.
func (r Run) OracleAbove(t float64) ou.Score {
	misuse.Check(r.Network.Validate())
	learned, truth := r.Network.Score(), r.Task.Score(r.Data.YScale)
	spliced, inputs := learned, len(r.Network.XScale.Mean)
	// The time is a condition and no constant, so that one compiled graph serves every t.
	spliced.Condition = func(x []float64) ([]float64, error) {
		first, firstErr := learned.Condition(x)
		second, secondErr := truth.Condition(x)
		return slices.Concat(first, []float64{t}, second), errors.Join(firstErr, secondErr)
	}
	spliced.Graph = func(q ou.Query) *graph.Node {
		columns := func(from, to int) ou.Query {
			part := q
			part.X = graph.Slice(q.X, graph.AxisRange(), graph.AxisRange(from, to))
			return part
		}
		late := graph.GreaterThan(q.T, graph.Reshape(graph.Slice(q.X, graph.AxisElem(0), graph.AxisElem(inputs))))
		return graph.Where(late, truth.Graph(columns(inputs+1, q.X.Shape().Dim(1))), learned.Graph(columns(0, inputs)))
	}
	return spliced
}

// Intervention is one solver's errors when the true score replaces the network at large times.
// Each slice has an entry for each of the times that were asked for.
type Intervention struct {
	Solver string
	// VarError is the root mean square of v/σ² − 1 over evenly spaced inputs, and MeanError that of (m − μ)/σ.
	VarError, MeanError []float64
}

// Intervene runs the budget's chains by quadrature on [Run.OracleAbove], for each of some times.
// An infinite time leaves the network as it is.
func (lab *Lab) Intervene(ctx context.Context, task oracle.Task, number int, times ...float64) ([]Intervention, error) {
	if lab == nil {
		return nil, errNoLab
	}
	chains, err := lab.Budget.Chains()
	if err == nil && (len(times) == 0 || slices.ContainsFunc(times, math.IsNaN)) {
		err = errors.New("an intervention needs times, past which the true score takes over")
	}
	if err := errors.Join(err, checkScalar(task)); err != nil {
		return nil, err
	}
	chains.Inputs = min(chains.Inputs, 32)
	return intervention.On(ctx, lab, lab.Budget.Subject(task, number), interventionSettings{chains, times})
}

type interventionSettings struct {
	Chains Chains
	Times  []float64
}

var intervention = Experiment[interventionSettings, []Intervention]{"intervention", 1, intervene}

func intervene(ctx context.Context, s interventionSettings, run Run) ([]Intervention, error) {
	if err := run.Network.Validate(); err != nil {
		return nil, err
	}
	found := make([]Intervention, len(s.Chains.Solvers))
	for _, t := range s.Times {
		p := s.Chains.Problem(run, run.OracleAbove(t))
		results, err := chain.Exact(ctx, p, chain.Quadrature{})
		if err != nil {
			return nil, err
		}
		for n, result := range results {
			shifts := run.Data.YScale.Restore(result.Means())
			for i, x := range p.Inputs {
				shifts[i] = (shifts[i] - run.Task.Mean(x[0])) / math.Sqrt(run.Task.Var(x[0]))
			}
			found[n] = Intervention{result.Solver, append(found[n].VarError, rootMeanSquare(run.relativeErrors(p.Inputs, result.Vars()))),
				append(found[n].MeanError, rootMeanSquare(shifts))}
		}
	}
	return found, nil
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}
