package measure

import (
	"math"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/mechanism"
)

// Trial shows where one network's variance error comes from. It is computed by quadrature and averaged
// over evenly spaced inputs. Its paths are indexed like Time.
//
// J is the regression slope: a ReLU network's derivative at one point is mostly noise.
type Trial struct {
	Time []float64
	// Flatness is 1 − β/β*, where β = Cov(Y, s)/Var(Y) is the learned score's slope over the first solver's law
	// and β* is the oracle's. It is positive where the network pulls too weakly.
	Flatness []float64
	// Solvers follows the budget's.
	Solvers []Distortion
}

// Distortion is one solver's part of a Trial.
type Distortion struct {
	Solver string
	// Error is the mean of |v/σ² − 1|, and Ratio the geometric mean of v/σ².
	Error, Ratio float64
	// Survival[k] is the geometric mean of Π_{1:k}·v*_k/v*_0 for the true score: the share of a small
	// relative error at t_k that is left at t_0.
	Survival []float64
	// Entered[k] is the part of the final gap, relative to v*_0, that the steps down to t_k have made.
	// Entered[0] is the whole of it, and Transport is the part of that whole that is due to transport.
	Entered   []float64
	Transport float64
}

// Trial compares each solver's learned chain with its oracle chain. Both must use the regression slope.
func (t Truth) Trial(inputs [][]float64, learned, oracle []chain.Result) (Trial, error) {
	trial := Trial{Time: learned[0].Grid, Flatness: flatness(learned[0].Paths, oracle[0].Paths)}
	for s, result := range learned {
		d, err := distortion(result.Paths, oracle[s].Paths, t.RelativeErrors(inputs, result.Vars()))
		if err != nil {
			return Trial{}, err
		}
		d.Solver = result.Solver
		trial.Solvers = append(trial.Solvers, d)
	}
	return trial, nil
}

func flatness(learned, exact []mechanism.Path) []float64 {
	slope := func(p mechanism.Path, k int) float64 { return p.ScoreCov[k] / p.Var[k] }
	mean := make([]float64, len(learned[0].Time))
	for i := range learned {
		for k := range mean {
			mean[k] += (1 - slope(learned[i], k)/slope(exact[i], k)) / float64(len(learned))
		}
	}
	return mean
}

func distortion(learned, exact []mechanism.Path, errs []float64) (Distortion, error) {
	all, err := mechanism.DecomposeAll(learned, exact)
	if err != nil {
		return Distortion{}, err
	}
	n, share := len(learned[0].Time), 1/float64(len(learned))
	d := Distortion{Error: MeanAbs(errs), Ratio: 1, Survival: make([]float64, n), Entered: make([]float64, n)}
	for k := range d.Survival {
		d.Survival[k] = 1
	}
	for i, parts := range all {
		truth, made, product := exact[i], parts.Endpoint, 1.0
		d.Ratio *= math.Pow(1+errs[i], share)
		d.Transport += share * parts.Contribution.Transport[0] / truth.Var[0]
		for k := 1; k < n; k++ {
			product *= truth.J[k] * truth.J[k]
			d.Survival[k] *= math.Pow(product*truth.Var[k]/truth.Var[0], share)
			d.Entered[k-1] += share * (made.Transport[k] + made.Injection[k] + made.Remainder[k] + made.Residual[k]) / truth.Var[0]
		}
	}
	for k := n - 2; k >= 0; k-- {
		d.Entered[k] += d.Entered[k+1]
	}
	return d, nil
}
