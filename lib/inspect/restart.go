package inspect

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/solver"
)

// Restart returns a curve for each solver, and within it each coordinate, at every time of the grid. The held-out rows are in
// the data's units. Their inputs replace the problem's, and all start from its first Start.
func Restart(ctx context.Context, p chain.Problem, heldOut dataset.Set, scale dataset.Scale, seed uint64) ([]Curve, error) {
	if size := len(p.Solvers) * p.Score.Dim * len(p.Grid) * heldOut.Len(); size > mostValues || len(p.Solvers) == 0 {
		return nil, fmt.Errorf("the curves of %d Solvers would have %d points, and must have 1 to %d", len(p.Solvers), size, mostValues)
	}
	var all []Curve
	for _, method := range p.Solvers {
		one := p
		one.Solvers = []solver.Solver{method}
		s, err := Chain{Problem: one}.Sampler()
		if err != nil {
			return nil, err
		}
		found, err := inspect(ctx, s, HeldOut{Set: heldOut, Scale: scale}, seed, len(p.Grid), heldOut.Len())
		if err != nil {
			return nil, err
		}
		for _, curve := range found.Curves {
			curve.Time = p.Grid
			all = append(all, curve)
		}
	}
	return all, nil
}

// Inspection is what held-out rows show of one sampler.
type Inspection struct {
	Samples Samples
	Verdict Verdict
	// Curves has one for each coordinate, in the sampler's own time.
	Curves []Curve
}

// Inspect judges a sampler, and restarts it. The curves leave out the verdict's outliers. Sampled ones have at most 65 times,
// and those of a long response take only some of the rows. If only the restarts fail, the verdict comes with the error.
func Inspect(ctx context.Context, s Sampler, rows HeldOut, seed uint64) (Inspection, error) {
	const levels, mostResponses = 65, 40_000
	return inspect(ctx, s, rows, seed, levels, mostResponses/max(1, len(rows.Scale.SD)))
}

func inspect(ctx context.Context, s Sampler, rows HeldOut, seed uint64, mostLevels, mostRows int) (found Inspection, err error) {
	if found.Samples, err = draw(ctx, s, rows, seed); err != nil {
		return Inspection{}, err
	}
	if found.Verdict, err = Check(ctx, found.Samples); err != nil || s.About().Levels == nil {
		return found, err
	}
	kept := verdict.Ordinary(found.Verdict, mostRows)
	var inputs, targets [][]float64
	for _, i := range kept {
		inputs = append(inputs, rows.X[i])
		targets = append(targets, found.Samples.Y[i])
	}
	// The restarts must not share the samples' noise.
	restarts, err := sampler.Restart(ctx, s, inputs, targets, mostLevels, chain.Sampling{Seed: seed}.Independent().Seed)
	if err == nil {
		found.Curves, err = found.curves(s.About().Name, kept, restarts)
	}
	return found, err
}

// FromSamples is [Inspect] for samples and restarts that were made elsewhere. restarts[i][k] holds those of row i from times[k],
// and the times run from the least noisy. Each curve begins with one more entry, at times[0], for the responses themselves.
// Without times, there are no curves.
func FromSamples(ctx context.Context, samples Samples, times []float64, restarts [][][]float64) (found Inspection, err error) {
	found.Samples = samples
	if found.Verdict, err = Check(ctx, samples); err != nil || len(times) == 0 {
		return found, err
	}
	if len(restarts) != len(samples.Y) {
		return Inspection{}, fmt.Errorf("there are %d responses, and restarts for %d", len(samples.Y), len(restarts))
	}
	kept := verdict.Ordinary(found.Verdict, mostValues/4/(len(samples.Y[0])*len(times)))
	given, err := sampler.Given(samples.Y, kept, times, restarts)
	if err == nil {
		found.Curves, err = found.curves("the sampler", kept, given)
	}
	return found, err
}

func (found Inspection) curves(name string, kept []int, restarts sampler.Restarts) (curves []Curve, _ error) {
	data, dim, levels := found.Samples, len(restarts.Moments), len(restarts.Times)
	for j, ends := range restarts.Moments {
		curve := Curve{Solver: name, Coordinate: j, Dim: dim, Time: restarts.Times, Step: restarts.Steps, Sampled: restarts.Sampled}
		if data.Scale.Validate(dim) == nil {
			curve.Scale = dataset.Scale{Mean: data.Scale.Mean[j : j+1], SD: data.Scale.SD[j : j+1]}
		}
		for n, i := range kept {
			row := Row{Samples: data.Samples[i], Bias: found.Verdict.Bias[j][i], Unit: found.Verdict.Unit[i]}
			row.Y = data.Y[i][j]
			if data.X != nil {
				row.X = data.X[i]
			}
			row.Mean, row.Var = stat.MeanVariance(sampler.Coordinate(row.Samples, j, dim), nil)
			if !restarts.Sampled {
				row.Mean, row.Var = ends[n].Mean[levels], ends[n].Var[levels]
			}
			for k := range levels {
				shift := ends[n].Mean[k] - row.Mean
				row.Shift = append(row.Shift, shift)
				row.Spread = append(row.Spread, ends[n].Var[k]+shift*shift)
			}
			if !(slices.Max(row.Spread) < verdict.MaxSize) {
				return nil, fmt.Errorf("the restarts of %s diverged at row %d", name, i+1)
			}
			curve.Rows = append(curve.Rows, row)
		}
		curves = append(curves, curve)
	}
	return curves, nil
}
