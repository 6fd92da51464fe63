package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/chain"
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

// Shapes compares each of a problem's solvers, by quadrature, and then a Gaussian baseline with the true laws.
func (t Truth) Shapes(ctx context.Context, p chain.Problem, gaussian *baseline.Model) ([]ShapeFit, error) {
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true, MomentsOnly: true})
	if err != nil {
		return nil, err
	}
	laws, err := t.gaussianLaws(ctx, gaussian, p.Inputs)
	if err != nil {
		return nil, err
	}
	var fits []ShapeFit
	for _, result := range append(results, chain.Result{Solver: gaussian.Recipe.Name(), Final: laws}) {
		fit, err := t.fitShape(p.Inputs, result)
		if err != nil {
			return nil, err
		}
		fits = append(fits, fit)
	}
	return fits, nil
}

// gaussianLaws returns DeepHetero's standardized laws. A baseline only draws samples, and this many
// pin its Gaussian's variance to 0.5%.
func (t Truth) gaussianLaws(ctx context.Context, model *baseline.Model, inputs [][]float64) ([]chain.Law, error) {
	samples, err := model.Sample(ctx, inputs, baseline.MaxSamples, model.Recipe.Seed)
	laws := make([]chain.Law, len(samples))
	for i := range samples {
		mean, sd := stat.MeanStdDev(samples[i], nil)
		laws[i] = gaussianLaw((mean-t.Scale.Mean[0])/t.Scale.SD[0], sd/t.Scale.SD[0])
	}
	return laws, err
}

func (t Truth) fitShape(inputs [][]float64, result chain.Result) (ShapeFit, error) {
	scale, share := t.Scale, 1/float64(len(inputs))
	fit := ShapeFit{Model: result.Solver}
	for i, law := range result.Final {
		shape, err := CompareShape(law, t.Task.Law(inputs[i][0]).Standardize(scale))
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
	truth := t.Task.Law(fit.X).Standardize(scale)
	mean, sd := truth.Mean()[0], math.Sqrt(truth.Cov()[0][0])
	edges := floats.Span(make([]float64, 242), mean-6*sd, mean+6*sd)
	below := tabulate(result.Final[shown].CDF, edges)
	for j := 1; j < len(edges); j++ {
		fit.Y = append(fit.Y, scale.Mean[0]+scale.SD[0]*(edges[j-1]+edges[j])/2)
		fit.Density = append(fit.Density, (below[j]-below[j-1])/(edges[j]-edges[j-1])/scale.SD[0])
	}
	return fit, nil
}
