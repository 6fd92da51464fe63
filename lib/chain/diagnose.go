package chain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Diagnosis says how far one solver's variances can be trusted. Each slice has an entry for each input.
// For a vector response, the entries are those of the coordinate with the largest Error.
type Diagnosis struct {
	Solver string
	// Var is the solver's variance at t_0, in standardized units.
	Var []float64
	// Error estimates |v/σ² − 1|, the relative error of that variance. It joins the solver's distance from
	// a reference variance v_ref to the doubt about that reference:
	//
	//	1 + Error = (1 + |Disagreement|)·(1 + ϑ²(δ)/v_ref + 0.2·(|Drift| + |Slope|)/√v_ref).
	//
	// The term in δ is the noise that stopping early leaves. The last term is fitted and not derived:
	// it says that an inconsistent network is wrong under the SDE too, and more so where the law is narrow.
	Error []float64

	// Disagreement is v/v_ref − 1. The reference is the reverse SDE with no step error, extrapolated from
	// EM on the grid and on the refined grid: of all solvers, the SDE forgets most of a score's errors.
	Disagreement []float64
	// Refinement is v/v_refined − 1, where the refined grid halves every step. It is the part of the
	// disagreement that twice the steps would remove.
	Refinement []float64
	// Drift is log(v_ODE/v_ref), for PF-ODE on the refined grid. It is zero for a true score,
	// and gathers a network's error in slope over the whole horizon.
	Drift []float64
	// Slope is 1 + ∂s/∂y at the horizon, between y = ±1. It is zero for a true score.
	Slope []float64

	// Sampled says that the variances came from samples and not from quadrature.
	// They then put about 2/√Samples of noise into Disagreement and Drift.
	Sampled bool
}

// Diagnose estimates the relative error of each solver's variance at each input, from the score alone.
//
// It finds what the score or the grid makes inconsistent. It cannot see an error that all solvers share:
// a network that has learned the wrong law, from too little data or training or at an input unlike its
// examples, is still the exact score of some law, and passes. So a large Error is a reason for distrust,
// and a small one is no guarantee. It says nothing about the mean or the shape.
//
// It costs about two runs of Exact. A vector response, or a score that quadrature cannot resolve,
// is sampled with the settings; their Samples defaults to 2,000.
func Diagnose(ctx context.Context, problem Problem, settings Sampling) ([]Diagnosis, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	settings.Samples, settings.Trajectories = cmp.Or(settings.Samples, 2_000), false
	if settings.Samples < 2 || settings.Samples > MaxSamples {
		return nil, fmt.Errorf("the setting Samples = %d must be from 2 to %d", settings.Samples, MaxSamples)
	}
	diagnoses := make([]Diagnosis, len(problem.Solvers))
	sde, ode := problem.include(solver.EM), problem.include(solver.PFODE)
	v, err := integrateTwice(ctx, problem)
	sampled := err != nil
	if sampled {
		if v, err = sampleTwice(ctx, problem, settings); err != nil {
			return nil, err
		}
	}
	if v.slopes, err = slopeErrors(ctx, problem); err != nil {
		return nil, err
	}
	for s := range diagnoses {
		diagnoses[s] = v.diagnose(s, sde, ode, problem)
		diagnoses[s].Solver, diagnoses[s].Sampled = problem.Solvers[s].Name, sampled || v.sampled != nil && v.sampled[s]
	}
	return diagnoses, nil
}

// include returns a solver's position among the problem's, and adds it if it is missing.
func (p *Problem) include(wanted solver.Solver) int {
	t, next := p.Grid[1], p.Grid[0]
	step, _ := wanted.Tableau(t, next) // a step that fails is reported when the plan is made
	position := slices.IndexFunc(p.Solvers, func(s solver.Solver) bool {
		other, _ := s.Tableau(t, next)
		return s.Name == wanted.Name && reflect.DeepEqual(step, other)
	})
	if position < 0 {
		position, p.Solvers = len(p.Solvers), append(slices.Clip(p.Solvers), wanted)
	}
	return position
}

// twoGrids holds variances at t_0 on a grid and on its refinement. The first index is the solver,
// and the second runs over the coordinates of each input in turn.
type twoGrids struct {
	given, refined [][]float64
	// slopes holds the Slope of each coordinate.
	slopes []float64
	// sampled, if it is set, marks the solvers that quadrature had to sample.
	sampled []bool
}

// doubtWeight makes the median estimate match the median error on Xsinx-Hetero and Sine-Hetero.
const doubtWeight = 0.2

func (v twoGrids) diagnose(s, sde, ode int, p Problem) (d Diagnosis) {
	n, dim := len(v.slopes), p.Score.Dim
	disagreement, drift, errs := make([]float64, n), make([]float64, n), make([]float64, n)
	for j, slope := range v.slopes {
		// EM's error halves with the step. Extrapolating log v keeps the reference positive.
		reference := v.refined[sde][j] * v.refined[sde][j] / v.given[sde][j]
		disagreement[j], drift[j] = v.given[s][j]/reference-1, math.Log(v.refined[ode][j]/reference)
		doubt := ou.NoiseVar(p.Grid[0])/reference + doubtWeight*(math.Abs(drift[j])+math.Abs(slope))/math.Sqrt(reference)
		errs[j] = (1+math.Abs(disagreement[j]))*(1+doubt) - 1
	}
	for first := 0; first < n; first += dim {
		j := first + floats.MaxIdx(errs[first:first+dim])
		d.Var, d.Error = append(d.Var, v.given[s][j]), append(d.Error, errs[j])
		d.Disagreement = append(d.Disagreement, disagreement[j])
		d.Refinement = append(d.Refinement, v.given[s][j]/v.refined[s][j]-1)
		d.Drift, d.Slope = append(d.Drift, drift[j]), append(d.Slope, v.slopes[j])
	}
	return d
}
