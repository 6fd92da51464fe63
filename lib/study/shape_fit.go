package study

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
)

// ShapeFit is how well one model has learned the shape of a task's law, in the data's units.
type ShapeFit struct {
	// Model is a solver's name or "DeepHetero".
	Model string
	// Mean is the average over evenly spaced inputs.
	Mean Shape
	// Density is the predicted density at the points Y, for the input X.
	X          float64
	Y, Density []float64
}

// Shapes compares one run's calibrated network, under the budget's solvers on the calibrated grid, with
// the budget's DeepHetero. The network's laws come from quadrature.
func (lab *Lab) Shapes(ctx context.Context, task oracle.Task, number int) ([]ShapeFit, error) {
	chains, err := lab.calibratedChains()
	if err != nil {
		return nil, err
	}
	b := lab.Budget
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

var shapes = Experiment[shapeSettings, []ShapeFit]{"shapes", 1, func(ctx context.Context, s shapeSettings, run Run) ([]ShapeFit, error) {
	p := s.Chains.Problem(run, run.Network.Score())
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true})
	if err != nil {
		return nil, err
	}
	laws, err := gaussianLaws(ctx, run, s.Gaussian, p.Inputs)
	results = append(results, chain.Result{Solver: s.Gaussian.Name(), Final: laws})
	fits := make([]ShapeFit, len(results))
	for n := 0; n < len(results) && err == nil; n++ {
		fits[n], err = fitShape(run, p.Inputs, results[n])
	}
	return fits, err
}}

// gaussianLaws returns DeepHetero's standardized laws. A baseline only draws samples, and this many
// pin its Gaussian's variance to 0.5%.
func gaussianLaws(ctx context.Context, run Run, recipe baseline.Recipe, inputs [][]float64) ([]chain.Law, error) {
	recipe.Seed = run.Seed
	model, err := shared(ctx).TrainBaseline(ctx, run.Data, recipe)
	if err != nil {
		return nil, err
	}
	samples, err := model.Sample(ctx, inputs, baseline.MaxSamples, recipe.Seed)
	laws, scale := make([]chain.Law, len(samples)), run.Data.YScale
	for i := range samples {
		mean, sd := stat.MeanStdDev(samples[i], nil)
		laws[i] = gaussianLaw((mean-scale.Mean[0])/scale.SD[0], sd/scale.SD[0])
	}
	return laws, err
}

func fitShape(run Run, inputs [][]float64, result chain.Result) (ShapeFit, error) {
	scale, share := run.Data.YScale, 1/float64(len(inputs))
	fit := ShapeFit{Model: result.Solver}
	for i, law := range result.Final {
		shape, err := CompareShape(law, run.Task.Law(inputs[i][0]).Standardize(scale))
		if err != nil {
			return ShapeFit{}, err
		}
		fit.Mean.VarError += share * shape.VarError
		fit.Mean.TotalVariation += share * shape.TotalVariation
		fit.Mean.Wasserstein += share * shape.Wasserstein * scale.SD[0]
		fit.Mean.ModeWeight += share * shape.ModeWeight
		fit.Mean.Outside99 += share * shape.Outside99
		fit.Mean.Outside999 += share * shape.Outside999
	}
	shown := 3 * len(inputs) / 4
	fit.X = inputs[shown][0]
	truth := run.Task.Law(fit.X).Standardize(scale)
	mean, sd := truth.Mean()[0], math.Sqrt(truth.Cov()[0][0])
	edges := floats.Span(make([]float64, 242), mean-6*sd, mean+6*sd)
	below := tabulate(result.Final[shown].CDF, edges)
	for j := 1; j < len(edges); j++ {
		fit.Y = append(fit.Y, scale.Mean[0]+scale.SD[0]*(edges[j-1]+edges[j])/2)
		fit.Density = append(fit.Density, (below[j]-below[j-1])/(edges[j]-edges[j-1])/scale.SD[0])
	}
	return fit, nil
}
