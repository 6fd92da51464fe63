package chain

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/walk"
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
	settings.Samples = cmp.Or(settings.Samples, 2_000)
	settings.Trajectories = false
	if err := checkSamples(settings.Samples, 2); err != nil {
		return nil, err
	}
	diagnoses := make([]Diagnosis, len(problem.Solvers))
	sde := problem.include(solver.EM)
	ode := problem.include(solver.PFODE)
	v, slopes, err := problem.onTwoGrids(ctx, settings)
	if err != nil {
		return nil, err
	}
	for s := range diagnoses {
		diagnoses[s] = problem.diagnose(v, slopes, s, sde, ode)
	}
	return diagnoses, nil
}

// onTwoGrids returns the variances on the grid and on its refinement, and the Slope of each coordinate.
func (p Problem) onTwoGrids(ctx context.Context, settings Sampling) (v walk.TwoGrids, slopes []float64, _ error) {
	halved := p
	halved.Grid = ou.Grid{p.Grid[0]}
	for k := 1; k < len(p.Grid); k++ {
		halved.Grid = append(halved.Grid, (p.Grid[k-1]+p.Grid[k])/2, p.Grid[k])
	}
	given, givenErr := p.plan(0)
	refined, refinedErr := halved.plan(0)
	if err := cmp.Or(givenErr, refinedErr); err != nil {
		return v, nil, err
	}
	err := p.checkSize(48 * len(p.Grid))
	if err == nil {
		v, err = given.IntegrateTwice(ctx, refined)
	}
	if err != nil {
		if err := p.checkSize(settings.Samples * p.Score.Dim); err != nil {
			return v, nil, err
		}
		v, err = given.SampleTwice(ctx, refined, settings.engine())
	}
	if err != nil {
		return v, nil, err
	}
	slopes, err = given.SlopeErrors(ctx)
	return v, slopes, err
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
		p.Solvers = append(slices.Clip(p.Solvers), wanted)
		return len(p.Solvers) - 1
	}
	return position
}

// doubtWeight makes the median estimate match the median error on Xsinx-Hetero and Sine-Hetero.
const doubtWeight = 0.2

// diagnose judges solver s, with the solvers at the places sde and ode as references.
func (p Problem) diagnose(v walk.TwoGrids, slopes []float64, s, sde, ode int) Diagnosis {
	n, dim := len(slopes), p.Score.Dim
	disagreement, drift, errs := make([]float64, n), make([]float64, n), make([]float64, n)
	for j, slope := range slopes {
		// EM's error halves with the step. Extrapolating log v keeps the reference positive.
		reference := v.Refined[sde][j] * v.Refined[sde][j] / v.Given[sde][j]
		disagreement[j] = v.Given[s][j]/reference - 1
		drift[j] = math.Log(v.Refined[ode][j] / reference)
		doubt := ou.NoiseVar(p.Grid[0])/reference + doubtWeight*(math.Abs(drift[j])+math.Abs(slope))/math.Sqrt(reference)
		errs[j] = (1+math.Abs(disagreement[j]))*(1+doubt) - 1
	}
	d := Diagnosis{Solver: p.Solvers[s].Name, Sampled: v.Sampled[s]}
	for first := 0; first < n; first += dim {
		j := first + floats.MaxIdx(errs[first:first+dim])
		d.Var = append(d.Var, v.Given[s][j])
		d.Error = append(d.Error, errs[j])
		d.Disagreement = append(d.Disagreement, disagreement[j])
		d.Refinement = append(d.Refinement, v.Given[s][j]/v.Refined[s][j]-1)
		d.Drift = append(d.Drift, drift[j])
		d.Slope = append(d.Slope, slopes[j])
	}
	return d
}
