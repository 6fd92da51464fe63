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
	return remember(ctx, lab, lab.local(), "samples", []any{p, settings},
		func() ([]chain.Result, error) { return chain.Sample(ctx, p, settings) })
}

// MonteCarlo is chain.MonteCarlo, stored.
func (lab *Lab) MonteCarlo(ctx context.Context, p chain.Problem, settings chain.Sampling) ([]chain.Result, error) {
	return remember(ctx, lab, lab.local(), "sampled paths", []any{p, settings},
		func() ([]chain.Result, error) { return chain.MonteCarlo(ctx, p, settings) })
}

// Exact is chain.Exact, stored.
func (lab *Lab) Exact(ctx context.Context, p chain.Problem, settings chain.Quadrature) ([]chain.Result, error) {
	return remember(ctx, lab, lab.local(), "exact paths", []any{p, settings},
		func() ([]chain.Result, error) { return chain.Exact(ctx, p, settings) })
}

// Restart is inspect.Restart, stored.
func (lab *Lab) Restart(ctx context.Context, p chain.Problem, heldOut dataset.Set, scale dataset.Scale,
	seed uint64) ([]inspect.Curve, error) {
	if p.Inputs = heldOut.X; len(p.Start) > 0 {
		p.Start = slices.Repeat(p.Start[:1], len(p.Inputs))
	}
	return remember(ctx, lab, lab.local(), "restarts", []any{p, heldOut.Y, scale, seed},
		func() ([]inspect.Curve, error) { return inspect.Restart(ctx, p, heldOut, scale, seed) })
}

// TotalVariation is chain.TotalVariation, stored.
func (lab *Lab) TotalVariation(ctx context.Context, p chain.Problem, task oracle.Task, scale dataset.Scale) ([]chain.Variation, error) {
	if lab == nil {
		return nil, errNoLab
	}
	return remember(ctx, lab, lab.store, "total variation", []any{p, p.With(task.Score(scale))},
		func() ([]chain.Variation, error) { return chain.TotalVariation(ctx, p, task, scale) })
}
