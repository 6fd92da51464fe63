package study

import (
	"context"
	"slices"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/oracle"
)

// Sample is chain.Sample, stored.
func (lab *Lab) Sample(ctx context.Context, p chain.Problem, settings chain.Sampling) ([]chain.Result, error) {
	return storedChains(ctx, lab, "samples", chain.Sample, p, settings)
}

// MonteCarlo is chain.MonteCarlo, stored.
func (lab *Lab) MonteCarlo(ctx context.Context, p chain.Problem, settings chain.Sampling) ([]chain.Result, error) {
	return storedChains(ctx, lab, "sampled paths", chain.MonteCarlo, p, settings)
}

// Exact is chain.Exact, stored.
func (lab *Lab) Exact(ctx context.Context, p chain.Problem, settings chain.Quadrature) ([]chain.Result, error) {
	return storedChains(ctx, lab, "exact paths", chain.Exact, p, settings)
}

func storedChains[Settings any](ctx context.Context, lab *Lab, name string,
	engine func(context.Context, chain.Problem, Settings) ([]chain.Result, error), p chain.Problem, settings Settings,
) ([]chain.Result, error) {
	lab.note(ctx, p)
	results, err := remember(ctx, lab, lab.local(), name, []any{p, settings},
		func() ([]chain.Result, error) { return engine(ctx, p, settings) })
	// The same numbers may have been stored for this score under another name.
	for s := range results {
		results[s].Score = p.Score.Label
		results[s].Grid = p.Grid
	}
	return results, err
}

// Restart is inspect.Restart, stored.
func (lab *Lab) Restart(ctx context.Context, p chain.Problem, heldOut dataset.Set, scale dataset.Scale,
	seed uint64) ([]inspect.Curve, error) {
	if p.Inputs = heldOut.X; len(p.Start) > 0 {
		p.Start = slices.Repeat(p.Start[:1], len(p.Inputs))
	}
	lab.note(ctx, p)
	return remember(ctx, lab, lab.local(), "restart curves", []any{p, heldOut.Y, scale, seed},
		func() ([]inspect.Curve, error) { return inspect.Restart(ctx, p, heldOut, scale, seed) })
}

// TotalVariation is chain.TotalVariation, stored.
func (lab *Lab) TotalVariation(ctx context.Context, p chain.Problem, task oracle.Task, scale dataset.Scale) ([]chain.Variation, error) {
	if lab == nil {
		return nil, errNoLab
	}
	lab.note(ctx, p)
	return remember(ctx, lab, lab.store, "total variation", []any{p, p.With(task.Score(scale))},
		func() ([]chain.Variation, error) { return chain.TotalVariation(ctx, p, task, scale) })
}
