package pipeline

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/metric"
)

// Scores say how well one target was predicted. Apart from Coverage, lower is better.
type Scores struct {
	Target string
	// RMSE is that of the means. It and CRPS are in the target's units.
	RMSE, CRPS float64
	// NLL is the mean of −log density, or of −log probability at a value that has one of its own.
	NLL float64
	// Coverage is the share of the targets in their central 95% interval, its ends included.
	Coverage float64
	// CoverageQICE and BinQICE are those of PIT.
	CoverageQICE, BinQICE float64

	// The rest have an entry for each scored row. Rows holds its place in the table, from 0.
	Rows []int
	// Low and High are the ends of the 95% interval.
	Observed, Mean, Low, High []float64
	// PIT is the predicted probability below the observed value, plus a random share of that value's own.
	// It is uniform if the laws are right.
	PIT metric.PIT
	// Samples holds the draws, if any were asked for.
	Samples [][]float64
}

// Evaluate scores the predictions at rows against their targets.
func (m *Model) Evaluate(ctx context.Context, rows Rows, data *table.Data, solving Solving) ([]Scores, error) {
	var scores []Scores
	for _, name := range m.Schema.TargetNames() {
		scores = append(scores, Scores{Target: name, Rows: data.Rows})
	}
	random, row := seed.New(solving.Seed, seed.Predict, -1, 0), 0
	err := m.Predict(ctx, rows, solving, func(p Prediction) error {
		for t, law := range p.Laws {
			scores[t].add(law, data.Y[row][t], random.Float64())
			if p.Samples != nil {
				scores[t].Samples = append(scores[t].Samples, p.Samples[t])
			}
		}
		row++
		return nil
	})
	for t := 0; t < len(scores) && err == nil; t++ {
		err = scores[t].finish()
	}
	if err != nil {
		return nil, err
	}
	return scores, nil
}

func (s *Scores) add(law Law, y, uniform float64) {
	n, low, high := float64(len(s.Rows)), law.Quantile(0.025), law.Quantile(0.975)
	s.Observed, s.Mean = append(s.Observed, y), append(s.Mean, law.Mean())
	s.Low, s.High = append(s.Low, low), append(s.High, high)
	s.PIT = append(s.PIT, max(0, min(law.CDF(y)-uniform*law.Probability(y), 1)))
	s.CRPS += law.CRPS(y) / n
	s.NLL -= law.LogLikelihood(y) / n
	if low <= y && y <= high {
		s.Coverage++
	}
}

func (s *Scores) finish() (err error) {
	n := float64(len(s.Rows))
	s.RMSE, s.Coverage = floats.Distance(s.Mean, s.Observed, 2)/math.Sqrt(n), s.Coverage/n
	if s.CoverageQICE, err = s.PIT.CoverageQICE(); err == nil {
		s.BinQICE, err = s.PIT.BinQICE()
	}
	return err
}
