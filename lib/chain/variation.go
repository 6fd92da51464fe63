package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Variation sets the terms of Proposition 3.1 beside the distances that they bound. The proposition's
// constant C is unknown, so the terms do not add up to a number. Averages are over the problem's inputs.
type Variation struct {
	Solver string

	// ScoreError is ε_s (equation 13) and Transfer is R_{p→q} (equation 14).
	ScoreError, Transfer float64
	// Gamma and Sigma are Γ_K and Σ_K (equation 18). The bound has √Σ_K.
	Gamma, Sigma float64
	// Initialization is √(1 + M₂)·e^(−T/2), where M₂ is the largest E[Y₀² | x].
	Initialization float64
	// GridRatio is the largest h_k/ϑ²(t_{k−1}), which equation 19 needs below an unknown 1/K₀.
	GridRatio float64

	// TV is the measured total variation between q_δ and p_δ. LearnedToOracle is that between q_δ and
	// q*_δ, and OracleToTarget that between q*_δ and p_δ.
	TV, LearnedToOracle, OracleToTarget float64
	// KL is the measured KL(q_δ ‖ q*_δ), and KLBound is Proposition A.5's bound on it, ε_s²/2 + R².
	KL, KLBound float64
	// Pinsker is √(KL/2), which bounds LearnedToOracle.
	Pinsker float64
}

// TotalVariation returns the terms of Proposition 3.1 for each solver, by quadrature.
// The task is the truth, and the scale is the one that the problem's score standardizes y with.
func TotalVariation(ctx context.Context, problem Problem, task oracle.Task, scale dataset.Scale) ([]Variation, error) {
	p, err := problem.plan(0)
	if err := cmp.Or(err, problem.oneStep("Proposition 3.1")); err != nil {
		return nil, err
	}
	for s, steps := range p.Steps {
		if slices.ContainsFunc(steps[1:], notGaussianStep) {
			return nil, fmt.Errorf("the terms of Proposition 3.1 do not apply to %s: its proof compares Gaussian steps "+
				"A·y + B·s + σ·z and divides by σ², and without noise the learned and oracle steps are point masses, "+
				"infinitely far apart in KL", p.Names[s])
		}
	}
	if problem.Start != nil {
		return nil, errors.New("the terms of Proposition 3.1 assume the start N(0, 1): leave Start empty")
	}
	learned, err := Exact(ctx, problem, Quadrature{Laws: true})
	if err != nil {
		return nil, err
	}
	exact, err := Exact(ctx, problem.With(task.Score(scale)), Quadrature{Final: true})
	if err != nil {
		return nil, err
	}
	truths := make([]oracle.Law, len(problem.Inputs))
	for i, x := range problem.Inputs {
		truths[i] = task.Law(x[0]).Standardize(scale)
	}
	variations, err := problem.scoreTerms(ctx, p.Steps, task.Score(scale), truths, learned)
	if err != nil {
		return nil, err
	}
	for s := range variations {
		variations[s].setGridTerms(p.Grid, p.Steps[s], truths)
		if err := variations[s].measure(learned[s], exact[s], truths, p.Grid[0]); err != nil {
			return nil, err
		}
	}
	return variations, nil
}

// notGaussianStep says that a step is not A·y + B·s + σ·z with σ > 0.
func notGaussianStep(step solver.Tableau) bool { return step.Noise == 0 || len(step.Stages) > 1 }

// scoreTerms averages Δ_k = (s − s*)² under the forward laws p and under each learned chain's laws q.
func (p Problem) scoreTerms(ctx context.Context, steps [][]solver.Tableau, oracleScore ou.Score, truths []oracle.Law,
	learned []Result,
) ([]Variation, error) {
	score, err := device.Scalar(p.Score, p.Inputs)
	if err != nil {
		return nil, err
	}
	defer score.Close()
	trueScore, err := device.Scalar(oracleScore, p.Inputs)
	if err != nil {
		return nil, err
	}
	defer trueScore.Close()
	underP, underQ := walk.Matrix[float64](len(learned), len(truths)), walk.Matrix[float64](len(learned), len(truths))
	laws := make([]walk.Nodes, len(truths))
	for k := p.Grid.Steps(); k > 0; k-- {
		for i, truth := range truths {
			laws[i] = walk.MixtureNodes(truth.Diffuse(p.Grid[k]))
		}
		forward, forwardErr := walk.Misfit(ctx, score, trueScore, p.Grid[k], laws)
		for s := range learned {
			for i, law := range learned[s].Laws {
				laws[i] = walk.Nodes{Y: law[k].Y, Weight: law[k].Weight}
			}
			reverse, reverseErr := walk.Misfit(ctx, score, trueScore, p.Grid[k], laws)
			if err := cmp.Or(forwardErr, reverseErr, finite(forward, reverse)); err != nil {
				return nil, err
			}
			b, noise := steps[s][k].Weights[1], steps[s][k].Noise
			floats.AddScaled(underP[s], b*b/noise, forward)
			floats.AddScaled(underQ[s], b*b/noise, reverse)
		}
	}
	variations, n := make([]Variation, len(learned)), float64(len(truths))
	for s := range variations {
		squaredError, squaredTransfer := floats.Sum(underP[s])/n, 0.0
		for i := range truths {
			squaredTransfer += max(0, underQ[s][i]-underP[s][i]) / 2 / n
		}
		variations[s] = Variation{Solver: learned[s].Solver, ScoreError: math.Sqrt(squaredError),
			Transfer: math.Sqrt(squaredTransfer), KLBound: squaredError/2 + squaredTransfer}
	}
	return variations, nil
}

func (v *Variation) setGridTerms(grid ou.Grid, steps []solver.Tableau, truths []oracle.Law) {
	secondMoment := 0.0
	for _, truth := range truths {
		secondMoment = max(secondMoment, math.Pow(truth.Mean()[0], 2)+truth.Cov()[0][0])
	}
	// Σ_K has the term M₂·Σh³ unless the step integrates the linear drift exactly, as ExpInt's does.
	cubes := 0.0
	for k := 1; k < len(grid); k++ {
		h := grid[k] - grid[k-1]
		v.Gamma += math.Pow(h/ou.NoiseVar(grid[k-1]), 2)
		if math.Abs(steps[k].Weights[0]*ou.Decay(h)-1) > 1e-14 {
			cubes += h * h * h
		}
	}
	v.Sigma = v.Gamma + secondMoment*cubes
	v.GridRatio = grid.MaxRatio()
	v.Initialization = math.Sqrt(1+secondMoment) * ou.Decay(grid[grid.Steps()])
}

func (v *Variation) measure(learned, exact Result, truths []oracle.Law, delta float64) error {
	n := float64(len(truths))
	for i, truth := range truths {
		q, qStar, target := learned.Final[i], exact.Final[i], truth.Diffuse(delta)
		whole, wholeErr := q.TotalVariation(target.CDF)
		learning, learningErr := q.TotalVariation(qStar.CDF)
		solving, solvingErr := qStar.TotalVariation(target.CDF)
		if err := cmp.Or(wholeErr, learningErr, solvingErr); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
		v.TV += whole / n
		v.LearnedToOracle += learning / n
		v.OracleToTarget += solving / n
		v.KL += q.divergence(qStar, exact.Paths[i].Mean[0], exact.Paths[i].Var[0]) / n
	}
	v.Pinsker = math.Sqrt(v.KL / 2)
	return nil
}

// divergence returns KL(l ‖ other). Beyond its nodes the other law goes on as the Gaussian with its moments.
func (l Law) divergence(other Law, mean, variance float64) float64 {
	logDensity := func(i int) float64 { return math.Log(max(other.Density(other.Y[1+i]), 1e-300)) }
	total := 0.0
	for i, y := range l.Y {
		if density := l.Density(y); density > 0 && l.Weight[i] > 0 {
			tail := -(y-mean)*(y-mean)/(2*variance) - math.Log(2*math.Pi*variance)/2
			total += l.Weight[i] * (math.Log(density) - interpolate(other.Y[1:], y, tail, tail, logDensity))
		}
	}
	return max(0, total)
}
