package pipeline

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// size is a power law for how large a target of either sign is. The stages then fit the target over its size.
// A target of one sign needs none, since its axis can be a logarithm.
type size struct {
	// Line predicts log |y| from the standardized inputs, followed by the Logs.
	Line learner.Ridge `json:"line"`
	Logs []logInput    `json:"logs"`
	// Range holds the least and greatest logarithm of a size in training.
	Range [2]float64 `json:"range"`
}

// logInput is the logarithm of an input's absolute value, which counts as at least Floor.
type logInput struct {
	Feature int     `json:"feature"`
	Warp    warp    `json:"warp"`
	Floor   float64 `json:"floor"`
}

// features follows a row past the training range, by the distances in beyond, only in the logarithms.
func (s *size) features(x, beyond []float64) []float64 {
	features := slices.Clone(x)
	for _, in := range s.Logs {
		v := x[in.Feature]
		if beyond != nil {
			v += beyond[in.Feature]
		}
		features = append(features, math.Log(max(math.Abs(in.Warp.undo(v)), in.Floor)))
	}
	return features
}

// at returns the size at a row, within a thousand times the training range. Over the fillings of a row with unknown values
// it is the root mean square. Without a power law it is 1.
func (s *size) at(rows Rows, i int) float64 {
	if s == nil {
		return 1
	}
	const reach = 3 * math.Ln10
	var sizes []float64
	for _, x := range rows.fillings(i, func(int) bool { return false }) {
		sizes = append(sizes, math.Exp(clamp(s.Line.Predict(s.features(x, rows.beyond[i])), s.Range[0]-reach, s.Range[1]+reach)))
	}
	return floats.Norm(sizes, 2) / math.Sqrt(float64(len(sizes)))
}

// fitSize returns nil and the target itself, unless held-out rows are likelier with the target over its size.
func (m *Model) fitSize(ctx context.Context, data training, y []float64, settings Settings) (*size, []float64, error) {
	values, _ := tabulate(y)
	// A tenth of the values must have each sign. A few that stray past zero show noise that does not shrink with the size.
	if tenth := len(values) / 10; len(values) <= maxLevels || values[tenth] >= 0 || values[len(values)-1-tenth] <= 0 {
		return nil, y, nil
	}
	s := new(size)
	for _, column := range data.rows.columns {
		if column.Field.Kind != table.Number {
			continue
		}
		in := logInput{Feature: column.First, Warp: m.Inputs[column.First], Floor: 1e100}
		for i := range y {
			if size := math.Abs(column.Number(data.rows.index[i])); size > 0 {
				in.Floor = min(in.Floor, size/100)
			}
		}
		s.Logs = append(s.Logs, in)
	}
	var logs learner.Data
	for _, i := range learner.EveryFew(len(y), 5*probeRows) {
		if y[i] != 0 {
			logs.X = append(logs.X, s.features(data.rows.X[i], nil))
			logs.Y = append(logs.Y, math.Log(math.Abs(y[i])))
		}
	}
	if len(logs.Y) <= maxLevels {
		return nil, y, nil
	}
	line, heldOut, err := learner.FitRidge(logs)
	if err != nil {
		return nil, y, err
	}
	slices.Sort(heldOut)
	s.Line, s.Range = line, [2]float64{heldOut[0], heldOut[len(heldOut)-1]}
	if stat.Quantile(0.95, stat.Empirical, heldOut, nil)-stat.Quantile(0.05, stat.Empirical, heldOut, nil) < math.Ln10 {
		return nil, y, nil
	}
	scaled, meanLogSize := make([]float64, len(y)), 0.0
	for i := range y {
		size := s.at(data.rows, i)
		scaled[i] = y[i] / size
		meanLogSize += math.Log(size) / float64(len(y))
	}
	without, errWithout := heldOutLoss(ctx, data, y, settings)
	with, errWith := heldOutLoss(ctx, data, scaled, settings)
	if err := errors.Join(errWithout, errWith); err != nil || with+meanLogSize > without-leastGain {
		return nil, y, err
	}
	return s, scaled, nil
}

// heldOutLoss is the quick learner's mean negative log likelihood, up to a constant, if its errors follow a Laplace law.
func heldOutLoss(ctx context.Context, data training, y []float64, s Settings) (float64, error) {
	p, err := probeOf(data, y, s)
	if err != nil {
		return 0, err
	}
	errs, err := p.errorsAt(ctx, p.sample(), nil, noColumn)
	loss, w := math.Log(meanSize(errs)), newWarp(y)
	for _, value := range y {
		loss -= w.logSlope(value) / float64(len(y))
	}
	return loss, err
}

func (s *size) validate(inputs int) error {
	if s == nil {
		return nil
	}
	if slices.ContainsFunc(s.Logs, func(in logInput) bool { return in.Feature < 0 || in.Feature >= inputs }) {
		return errors.New("a target's size does not fit the columns")
	}
	return dataset.CheckRow(s.Line.Slopes, inputs+len(s.Logs))
}
