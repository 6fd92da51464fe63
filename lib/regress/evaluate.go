package regress

import (
	"context"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
)

// Scores say how well one Target was predicted, by RMSE, CRPS, NLL, Coverage, CoverageQICE and BinQICE. docs/your-own-data.md
// defines them.
//
// The other fields have an entry for each scored row. Rows holds its place in the table, from 0. Observed is its target, Mean the
// predicted mean, and Low and High the ends of the 95% interval. PIT is the predicted probability below the target, which is uniform
// if the laws are right. Samples holds the draws, if any were asked for.
type Scores = pipeline.Scores

// Evaluate scores the model on the rows of a table that have their targets, and returns one entry for each target.
// The scores come from the laws themselves, and are free of sampling noise.
func (m *Model) Evaluate(ctx context.Context, t *Table, solving Solving) ([]Scores, error) {
	data, rows, err := m.encode(ctx, t, (*table.Schema).Labelled)
	if err != nil {
		return nil, err
	}
	return m.parts.Evaluate(ctx, rows, data, pipeline.Solving(solving))
}
