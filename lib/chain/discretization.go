package chain

import (
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// OracleError sets the bounds of section A.3 beside the divergences that they bound, at one input.
// The score is the true one, so all of the error comes from the start and the steps.
type OracleError struct {
	// Start is KL(p_T ‖ N(0, 1)), and StartBound is Lemma A.6's bound on it (equation 20).
	Start, StartBound float64
	// KL is KL(p_δ ‖ q*_δ), and Bound is Proposition A.7's bound on it: Start + ScoreChange + StateChange.
	KL, Bound float64
	// ScoreChange is the sum in equation 22. StateChange is equation 23, which ExpInt does not have.
	ScoreChange, StateChange float64
	// Sigma is Σ_K (equation 18), with this input's second moment as M₂.
	// Proposition A.12 multiplies it by an unknown constant.
	Sigma float64
}

// OracleBounds returns the oracle chain's error and its bounds, for EM or ExpInt on Gaussian data
// in standardized units. The chain is then Gaussian too, so nothing is sampled.
func OracleBounds(data Normal, method solver.Solver, grid ou.Grid) (OracleError, error) {
	if !(data.Var > 0) || finite([]float64{data.Mean, data.Var}) != nil {
		return OracleError{}, fmt.Errorf("the data need a finite mean and a positive variance, not %+v", data)
	}
	if err := grid.Validate(); err != nil {
		return OracleError{}, err
	}
	steps, err := method.Tableaux(grid)
	if err != nil {
		return OracleError{}, err
	}
	is := func(known solver.Solver) bool {
		theirs, err := known.Tableaux(grid)
		return err == nil && reflect.DeepEqual(steps, theirs)
	}
	euler := is(solver.EM)
	if !euler && !is(solver.ExpInt) {
		return OracleError{}, fmt.Errorf("the bounds of section A.3 are for EM and ExpInt, and %q steps like neither", method.Name)
	}

	horizon := grid[grid.Steps()]
	e := OracleError{
		Start: data.at(horizon).divergence(Normal{Var: 1}), StartBound: data.startBound(horizon),
		KL: data.at(grid[0]).divergence(data.oracleChain(steps, grid)),
	}
	for k := 1; k < len(grid); k++ {
		h := grid[k] - grid[k-1]
		e.ScoreChange += overStep(grid[k-1], grid[k], data.scoreChange)
		e.Sigma += math.Pow(h/ou.NoiseVar(grid[k-1]), 2)
		if euler {
			e.StateChange += overStep(grid[k-1], grid[k], data.stateChange)
			e.Sigma += data.secondMoment() * h * h * h
		}
	}
	e.Bound = e.Start + e.ScoreChange + e.StateChange
	if err := finite([]float64{e.StartBound, e.KL, e.Bound, e.Sigma}); err != nil {
		return OracleError{}, err
	}
	return e, nil
}

// at returns p_t, for data of the law n.
func (n Normal) at(t float64) Normal {
	mean, variance := ou.Moments(t, n.Mean, n.Var)
	return Normal{mean, variance}
}

func (n Normal) secondMoment() float64 { return n.Mean*n.Mean + n.Var }

// divergence returns KL(n ‖ other). Log1p keeps its digits when the variances are close.
func (n Normal) divergence(other Normal) float64 {
	shift, excess := n.Mean-other.Mean, (n.Var-other.Var)/other.Var
	return (shift*shift/other.Var + excess - math.Log1p(excess)) / 2
}

// startBound is equation 20.
func (n Normal) startBound(horizon float64) float64 {
	left := math.Exp(-horizon)
	return (-math.Log1p(-left) + left*n.secondMoment()) / 2
}

// oracleChain returns q*_δ. The true score is a line, so equations 7 and 8 have no remainder.
func (n Normal) oracleChain(steps []solver.Tableau, grid ou.Grid) Normal {
	q := Normal{Var: 1}
	for k := grid.Steps(); k >= 1; k-- {
		p, a, b := n.at(grid[k]), steps[k].Weights[0], steps[k].Weights[1]
		j := a - b/p.Var
		q = Normal{Mean: a*q.Mean - b*(q.Mean-p.Mean)/p.Var, Var: j*j*q.Var + steps[k].Noise}
	}
	return q
}

// scoreChange is E[(s*(t, Y_t) − s*(later, Y_later))²], the integrand of equation 22.
// The scores have the variances 1/v_t and 1/v_later, and the covariance α/v_later.
func (n Normal) scoreChange(t, later float64) float64 {
	alpha := ou.Decay(later - t)
	return 1/n.at(t).Var + (1-2*alpha)/n.at(later).Var
}

// stateChange is E[(Y_t − Y_later)²], the integrand of equation 23.
func (n Normal) stateChange(t, later float64) float64 {
	alpha := ou.Decay(later - t)
	return (1-alpha)*(1-alpha)*n.at(t).secondMoment() + ou.NoiseVar(later-t)
}

// overStep integrates f(t, to) over a step. It works in log t, because 1/v_t can be as steep as 1/t.
func overStep(from, to float64, f func(t, later float64) float64) float64 {
	inLog := func(u float64) float64 { return f(math.Exp(u), to) * math.Exp(u) }
	return quad.Fixed(inLog, math.Log(from), math.Log(to), 32, quad.Legendre{}, 0)
}
