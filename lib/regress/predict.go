package regress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Limits on a prediction.
const (
	MaxSamples = 100_000
	MaxSteps   = 2_000
)

// defaultEvaluations is the number of times that a solver asks for the score, unless its steps are set.
const defaultEvaluations = 64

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

func (s Solving) solver() solver.Solver {
	if s.Solver.Step == nil && s.Solver.Name == "" {
		return solver.PFODE
	}
	return s.Solver
}

func (s Solving) problem(network *scorenet.Network, conditions [][]float64) (chain.Problem, error) {
	if s.Samples < 0 || s.Samples > MaxSamples {
		return chain.Problem{}, fmt.Errorf("the number of samples, %d, must be from 0 to %d", s.Samples, MaxSamples)
	}
	if s.Steps < 0 || s.Steps > MaxSteps {
		return chain.Problem{}, fmt.Errorf("the number of steps, %d, must be from 1 to %d", s.Steps, MaxSteps)
	}
	method := s.solver()
	step, err := method.Tableau(2, 1)
	if err != nil {
		return chain.Problem{}, err
	}
	grid, err := ou.Schedule{}.Grid(cmp.Or(s.Steps, defaultEvaluations/max(1, len(step.Stages))))
	return chain.Problem{Score: network.Score(), Solvers: []solver.Solver{method}, Grid: grid, Inputs: conditions}, err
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
	data, err := m.encode(ctx, t, m.parts.Schema.Inputs)
	if err != nil {
		return err
	}
	return m.predict(ctx, data.X, solving, use)
}

// Rows are predicted in batches of at most so many rows, and so many samples.
const batchRows, batchSamples = 1_024, 1 << 21

func (m *Model) predict(ctx context.Context, x [][]float64, solving Solving, use func(Prediction) error) error {
	size, first := max(1, min(batchRows, batchSamples/max(1, solving.Samples))), 0
	for batch := range slices.Chunk(x, size) {
		predictions, err := m.predictBatch(ctx, batch, first, len(x), solving)
		if err != nil {
			return err
		}
		for _, p := range predictions {
			if err := use(p); err != nil {
				return err
			}
		}
		first += len(batch)
	}
	progress.Report(ctx, progress.Event{Task: "predicting", Done: len(x), Total: len(x)})
	return nil
}

func (m *Model) predictBatch(ctx context.Context, x [][]float64, first, total int, solving Solving) ([]Prediction, error) {
	predictions, parts := make([]Prediction, len(x)), len(m.parts.Targets)
	if m.parts.Joint != nil && solving.Samples > 0 {
		parts++
	}
	// part folds the progress of one of the batch's runs into that of the whole table.
	part := func(k int) context.Context {
		return progress.With(ctx, func(e progress.Event) {
			if e.Notice == "" {
				done := first + len(x)*(k*e.Total+e.Done)/(parts*e.Total)
				e = progress.Event{Task: "predicting", Done: min(done, total-1), Total: total}
			}
			progress.Report(ctx, e)
		})
	}
	for t := range m.parts.Targets {
		laws, err := m.parts.Targets[t].laws(part(t), x, solving)
		if err != nil {
			return nil, fmt.Errorf("predicting %q: %w", m.Targets()[t], err)
		}
		for i, law := range laws {
			predictions[i].Laws = append(predictions[i].Laws, law)
		}
	}
	if solving.Samples == 0 {
		return predictions, nil
	}
	return predictions, m.sample(part(parts-1), predictions, x, first, solving)
}

// guesses runs the first two stages, and also returns the conditions for the third.
func (g *marginal) guesses(ctx context.Context, x [][]float64) (guesses []logistic, conditions [][]float64, err error) {
	opinions, err := g.Means.opinions(ctx, x)
	if err != nil {
		return nil, nil, err
	}
	for i, o := range opinions {
		guess := g.Blend.guessAt(x[i], o)
		if err := dataset.CheckRow([]float64{guess.centre, guess.scale}, 2); err != nil {
			return nil, nil, fmt.Errorf("the model's first guess is unusable: %w", err)
		}
		guesses, conditions = append(guesses, guess), append(conditions, condition(x[i], guess))
	}
	return guesses, conditions, nil
}

func (g *marginal) laws(ctx context.Context, x [][]float64, solving Solving) ([]Law, error) {
	guesses, conditions, err := g.guesses(ctx, x)
	if err != nil {
		return nil, err
	}
	problem, err := solving.problem(g.Diffusion, conditions)
	if err != nil {
		return nil, err
	}
	finals, err := finalLaws(ctx, problem)
	if err != nil {
		return nil, err
	}
	laws := make([]Law, len(x))
	for i, final := range finals {
		laws[i] = newLaw(&g.Axis, guesses[i], final.Y, final.Below)
		if !laws[i].usable() {
			return nil, errors.New("the law is not finite: the solver needs more steps, or the model is damaged")
		}
	}
	return laws, nil
}

// fallbackSamples stand in for quadrature where it fails.
const fallbackSamples = 10_000

// finalLaws returns the law of the solver's last step at each input, by quadrature if it can.
func finalLaws(ctx context.Context, problem chain.Problem) ([]chain.Law, error) {
	results, cause := chain.Exact(ctx, problem, chain.Quadrature{Final: true})
	if cause == nil {
		return results[0].Final, nil
	}
	results, err := chain.Sample(ctx, problem, chain.Sampling{Samples: fallbackSamples})
	if err != nil {
		return nil, err
	}
	progress.Notify(ctx, fmt.Sprintf("Quadrature could not follow the solver, so the laws of %d rows come from %d samples each.", len(problem.Inputs), fallbackSamples))
	below, laws := make([]float64, fallbackSamples), make([]chain.Law, len(problem.Inputs))
	for j := range below {
		below[j] = (float64(j) + 0.5) / fallbackSamples
	}
	for i, samples := range results[0].Samples {
		slices.Sort(samples)
		laws[i] = chain.Law{Y: samples, Below: below}
	}
	return laws, nil
}
