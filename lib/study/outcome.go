package study

import (
	"cmp"
	"slices"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
)

// Protocol is a way of measuring a run.
type Protocol int

const (
	// Sampled is the paper's protocol: Monte Carlo, with independent noise for the learned and oracle chains.
	// Endpoint figures are on the test set, and paths at the budget's PathInputs evenly spaced inputs.
	Sampled Protocol = iota
	// Exact is quadrature at those evenly spaced inputs. Its scores are expectations under the task's
	// true law, so that neither the samples nor a test set add noise.
	Exact
)

// Outcome is what one run shows under one protocol.
type Outcome struct {
	Task string
	Run  int
	// X holds the inputs of the endpoint figures, and TrueVar σ²(x) at them.
	X, TrueVar []float64
	// Truth holds what the true law scores: only RMSE and CRPS are set.
	Truth   metric.Scores
	Solvers []Findings
	// Floor is the variance MSE that sampling alone gives the true law. It is zero under the Exact protocol.
	Floor float64
	// Baselines is set by Lab.Piece and Lab.Study, under the Sampled protocol.
	Baselines []Model
}

// Findings is one solver's part of an Outcome.
type Findings struct {
	Solver string
	Scores metric.Scores
	// Var is the endpoint variance at each input, and Accounting its error as in Table 10,
	// both in the data's units. Accounting.Learned is the variance MSE.
	Var        []float64
	Accounting mechanism.Accounting
	// HighRatio is the mean of Var over the mean of σ², in the regime of highest variance.
	HighRatio float64
	// OuterShare is the share of the variance in the outermost 1% of each law. It is set under the Exact protocol.
	OuterShare float64
	// Paths summarizes the decomposition over all path inputs, in standardized units, and Regimes by variance.
	Paths   mechanism.Summary
	Regimes []RegimeSummary
	KLProxy float64
	// Panel is set for run 1 under the Sampled protocol.
	Panel *Panel
}

// Panel is what Figures 3 to 6 show of one solver's samples.
type Panel = measure.Panel

// RegimeSummary is the decomposition over the inputs of one variance regime.
type RegimeSummary struct {
	Name string
	mechanism.Summary
	// LeftoverShare is transport's share if the remainder is taken to be all that the other terms leave over.
	LeftoverShare float64
}

func newOutcome(run Run, p chain.Problem) Outcome {
	o := Outcome{Task: run.Task.Name, Run: run.Number, X: dataset.Column(p.Inputs, 0), TrueVar: run.Task.Vars(p.Inputs)}
	for _, s := range p.Solvers {
		o.Solvers = append(o.Solvers, Findings{Solver: s.Name})
	}
	return o
}

// keepTotals drops what an outcome holds for each input, which is nearly all of its stored size.
func (o *Outcome) keepTotals() {
	o.X, o.TrueVar = nil, nil
	for s := range o.Solvers {
		o.Solvers[s].Var = nil
	}
}

func highRatio(variances, trueVar []float64) (float64, error) {
	regimes, err := mechanism.Regimes(trueVar)
	if err != nil {
		return 0, err
	}
	learned, truth := 0.0, 0.0
	for _, i := range regimes[len(regimes)-1].Inputs {
		learned, truth = learned+variances[i], truth+trueVar[i]
	}
	return learned / truth, nil
}

func (f *Findings) decompose(learned, oracle []mechanism.Path, trueVar []float64) error {
	all, err := mechanism.DecomposeAll(learned, oracle)
	if err != nil {
		return err
	}
	if f.Paths, err = mechanism.Summarize(all); err != nil {
		return err
	}
	regimes, err := mechanism.Regimes(trueVar)
	if err != nil {
		return err
	}
	withoutResidual, err := mechanism.DecomposeAll(leftOver(learned), leftOver(oracle))
	if err != nil {
		return err
	}
	for _, regime := range regimes {
		summary, printedErr := regime.Summarize(all)
		leftover, leftoverErr := regime.Summarize(withoutResidual)
		if err := cmp.Or(printedErr, leftoverErr); err != nil {
			return err
		}
		// Only the totals of a regime are reported, and its paths would triple the stored size.
		summary.Time, summary.Gap, summary.Contribution = nil, nil, mechanism.Parts{}
		f.Regimes = append(f.Regimes, RegimeSummary{regime.Name, summary, leftover.TransportShare})
	}
	f.KLProxy, err = mechanism.KLProxy(learned, oracle)
	return err
}

// leftOver solves equation 8 for the remainder, so that the paths have no residual.
func leftOver(paths []mechanism.Path) (solved []mechanism.Path) {
	for _, p := range paths {
		p.Remainder = slices.Clone(p.Remainder)
		for k := 1; k <= p.Steps(); k++ {
			p.Remainder[k] = p.Var[k-1] - p.J[k]*p.J[k]*p.Var[k] - p.Injected[k]
		}
		solved = append(solved, p)
	}
	return solved
}
