package regress

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// SolverCheck says how far one solver's variances can be trusted for one target. Its String gives the verdict in words.
//
// It names the Target, the Solver, its Steps and the number of Rows that were checked. Typical and Worst are the median and the
// greatest estimated relative error of the variance over those rows, and FromSteps is the median change when the steps are doubled.
// Trusted says that the typical error is at most 10%, and the worst at most 25%.
type SolverCheck = pipeline.SolverCheck

// CheckSolvers runs [chain.Diagnose] on up to 32 rows of a table, which need no targets. It checks solving.Solver,
// then the others among the paper's three, for each target in turn.
//
// It finds errors that depend on the solver. A model that is wrong under every solver passes: Evaluate finds those.
func (m *Model) CheckSolvers(ctx context.Context, t *Table, solving Solving) ([]SolverCheck, error) {
	_, rows, err := m.encode(ctx, t, (*table.Schema).Inputs)
	if err != nil {
		return nil, err
	}
	return m.parts.CheckSolvers(ctx, rows, pipeline.Solving(solving))
}

// Diffusion returns one target's score network, and a labelled table's rows as that network sees them, for package inspect.
// Its response is the target's normal score under the first guess, and so needs no scale.
func (m *Model) Diffusion(ctx context.Context, t *Table, target string, seed uint64) (ou.Score, dataset.Set, error) {
	data, rows, err := m.encode(ctx, t, (*table.Schema).Labelled)
	if err != nil {
		return ou.Score{}, dataset.Set{}, err
	}
	j := slices.IndexFunc(m.Targets(), func(name string) bool { return strings.EqualFold(name, target) })
	if j < 0 {
		return ou.Score{}, dataset.Set{}, fmt.Errorf("the model predicts %q, and not %q", m.Targets(), target)
	}
	set, err := m.parts.Targets[j].NormalScores(ctx, rows, dataset.Column(data.Y, j), seed)
	return m.parts.Targets[j].Diffusion.Score(), set, err
}
