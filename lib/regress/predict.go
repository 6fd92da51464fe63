package regress

import (
	"context"
	"errors"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/solver"
)

// Limits on a prediction.
const (
	MaxSamples = pipeline.MaxSamples
	MaxSteps   = pipeline.MaxSteps
)

// Solving says how the diffusion is run backwards. Its zero value is the default.
type Solving struct {
	// Solver defaults to PF-ODE. With this network's preconditioned head it does not inflate the variance,
	// as it does with the paper's network, and it has the least step error for its cost.
	Solver solver.Solver
	// Steps is the solver's number of steps. The default is 64, or 32 for a solver with two stages such as PF-ODE.
	Steps int
	// Samples is the number of draws for each row. The laws do not depend on it, nor on Seed.
	Samples int
	Seed    uint64
}

// Prediction is the result for one row. Both fields follow the order of [Model.Targets].
type Prediction struct {
	Laws []Law
	// Samples[t][j] is draw j of target t. The draws of the same j belong together.
	Samples [][]float64
}

// Predict returns a prediction for every row of a table, in order. A law takes about 2 kB.
func (m *Model) Predict(ctx context.Context, t *Table, solving Solving) ([]Prediction, error) {
	var all []Prediction
	if err := m.PredictEach(ctx, t, solving, func(p Prediction) error { all = append(all, p); return nil }); err != nil {
		return nil, err
	}
	return all, nil
}

// PredictEach is Predict for a large table: it hands each prediction to use, in order, and keeps none.
func (m *Model) PredictEach(ctx context.Context, t *Table, solving Solving, use func(Prediction) error) error {
	if use == nil {
		return errors.New("the function given to PredictEach is nil")
	}
	_, rows, err := m.encode(ctx, t, (*table.Schema).Inputs)
	if err != nil {
		return err
	}
	return m.parts.Predict(ctx, rows, pipeline.Solving(solving), func(p pipeline.Prediction) error {
		laws := make([]Law, len(p.Laws))
		for t, law := range p.Laws {
			laws[t] = Law{law}
		}
		return use(Prediction{laws, p.Samples})
	})
}
