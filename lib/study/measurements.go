package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// This file holds the measurements that the manual offers for any run. Their arithmetic is in internal/measure.

// The results of [Lab.Trial], [Lab.Shapes], [CompareShape] and [Lab.Audition].
type (
	Trial      = measure.Trial
	Distortion = measure.Distortion
	Shape      = measure.Shape
	ShapeFit   = measure.ShapeFit
	Audition   = measure.Audition
)

// Trial shows where the variance error of one run's network comes from. It uses as many steps as the budget's grid has.
func (lab *Lab) Trial(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) (Trial, error) {
	if lab == nil {
		return Trial{}, errNoLab
	}
	chains, err := lab.Budget.ChainsFor(recipe)
	if err != nil {
		return Trial{}, err
	}
	return trial.On(ctx, lab, Subject{task, number, recipe}, chains)
}

var trial = Experiment[Chains, Trial]{Name: "trial", Version: 1, Measure: func(ctx context.Context, chains Chains, run Run) (Trial, error) {
	p, ideal := chains.problems(run)
	p.Regression, ideal.Regression = true, true
	learned, oracle, err := exact(ctx, p, ideal, chain.Quadrature{})
	if err != nil {
		return Trial{}, err
	}
	return run.truth().Trial(p.Inputs, learned, oracle)
}}

// Intervention is one solver's errors when the true score replaces the network at large times.
// Each slice has an entry for each of the times that were asked for.
type Intervention struct {
	Solver string
	// VarError is the root mean square of v/σ² − 1 over evenly spaced inputs, and MeanError that of (m − μ)/σ.
	VarError, MeanError []float64
}

// Intervene runs the budget's chains by quadrature, with the true score in the network's place past each of some times.
// An infinite time leaves the network as it is.
func (lab *Lab) Intervene(ctx context.Context, task oracle.Task, number int, times ...float64) ([]Intervention, error) {
	if lab == nil {
		return nil, errNoLab
	}
	if len(times) == 0 || slices.ContainsFunc(times, math.IsNaN) {
		return nil, errors.New("an intervention needs times, past which the true score takes over")
	}
	chains, err := lab.Budget.Chains()
	if err := cmp.Or(err, measure.CheckScalar(task), lab.Budget.Recipe(task, number).Validate()); err != nil {
		return nil, err
	}
	chains.Inputs = min(chains.Inputs, 32)
	return intervention.On(ctx, lab, lab.Budget.Subject(task, number), interventionSettings{chains, times})
}

type interventionSettings struct {
	Chains Chains
	Times  []float64
}

var intervention = Experiment[interventionSettings, []Intervention]{Name: "intervention", Version: 1, Measure: intervene}

func intervene(ctx context.Context, s interventionSettings, run Run) ([]Intervention, error) {
	found := make([]Intervention, len(s.Chains.Solvers))
	learned, ideal := s.Chains.problems(run)
	for _, takeover := range s.Times {
		p, err := learned.Mend(ideal.Score, func(t, _ *graph.Node) *graph.Node {
			return graph.GreaterThan(t, graph.Const(t.Graph(), min(takeover, math.MaxFloat32)))
		})
		if err != nil {
			return nil, err
		}
		results, err := chain.Exact(ctx, p, chain.Quadrature{MomentsOnly: true})
		if err != nil {
			return nil, err
		}
		for n, result := range results {
			f := &found[n]
			f.Solver = result.Solver
			f.VarError = append(f.VarError, measure.RootMeanSquare(run.truth().RelativeErrors(p.Inputs, result.Vars())))
			f.MeanError = append(f.MeanError, measure.RootMeanSquare(run.truth().MeanErrors(p.Inputs, result.Means())))
		}
	}
	return found, nil
}

// CompareShape holds a law from quadrature against a scalar truth in the same units.
func CompareShape(predicted chain.Law, truth oracle.Law) (Shape, error) {
	return measure.CompareShape(predicted, truth)
}

// Shapes compares one run's calibrated network, under the budget's solvers on the calibrated grid, with
// the budget's DeepHetero. The network's laws come from quadrature.
func (lab *Lab) Shapes(ctx context.Context, task oracle.Task, number int) ([]ShapeFit, error) {
	if lab == nil {
		return nil, errNoLab
	}
	b := lab.Budget
	chains, err := b.CalibratedChains()
	if err != nil {
		return nil, err
	}
	position := slices.IndexFunc(b.Baselines, func(r baseline.Recipe) bool { return r.Dropout == 0 })
	if position < 0 {
		return nil, errors.New("the budget's Baselines have no DeepHetero to compare shapes with")
	}
	return shapes.On(ctx, lab, Subject{task, number, b.Calibrated}, shapeSettings{chains, b.Baselines[position]})
}

type shapeSettings struct {
	Chains   Chains
	Gaussian baseline.Recipe
}

var shapes = Experiment[shapeSettings, []ShapeFit]{Name: "shapes", Version: 1, Measure: fitShapes}

func fitShapes(ctx context.Context, s shapeSettings, run Run) ([]ShapeFit, error) {
	s.Gaussian.Seed = run.Seed
	gaussian, err := shared(ctx).TrainBaseline(ctx, run.Data, s.Gaussian)
	if err != nil {
		return nil, err
	}
	return run.truth().Shapes(ctx, s.Chains.Problem(run, run.Network.Score()), gaussian)
}

// Audition measures one run of a task under a reading, with seeds that the study does not use.
//
// It is a record of how the reading was chosen, so it takes from the lab's budget only whether that is the
// smoke budget. Its networks are not shipped.
func (lab *Lab) Audition(ctx context.Context, reading Reading, task oracle.Task, number int) (Audition, error) {
	if lab == nil {
		return Audition{}, errNoLab
	}
	b := Standard()
	if lab.Budget.Name == Smoke().Name {
		b = Smoke()
	}
	b = b.Under(reading)
	b.Seed = 1
	b.Solvers = []solver.Solver{solver.EM, solver.PFODE}
	b.PathInputs = min(b.PathInputs, 48)
	chains, err := b.Chains()
	if err := cmp.Or(err, measure.CheckScalar(task)); err != nil {
		return Audition{}, err
	}
	searching := *lab
	searching.Budget = b
	return audition.On(ctx, &searching, b.Subject(task, number), auditionSettings{chains, b.draws(), scorenet.Gamma})
}

type auditionSettings struct {
	Chains Chains
	Draws  measure.Draws
	Gamma  float64
}

var audition = Experiment[auditionSettings, Audition]{Name: "audition", Version: 1, Apart: true, Measure: audit}

func audit(ctx context.Context, s auditionSettings, run Run) (Audition, error) {
	return run.truth().Audit(ctx, *run.Network, run.Data, s.Chains.Problem(run, run.Network.Score()), s.Draws, s.Gamma)
}
