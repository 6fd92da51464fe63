package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
)

// Field holds a scalar score and its slope in y, indexed by input, time and y.
type Field struct {
	Score, Slope [][][]float64
}

// Evaluate returns a scalar response's score, and its slope by automatic differentiation,
// at every combination of an input, a time and a standardized y.
func Evaluate(ctx context.Context, score ou.Score, inputs [][]float64, times, ys []float64) (Field, error) {
	if size := float64(len(inputs)) * float64(len(times)) * float64(len(ys)); size == 0 || size > maxValues/2 {
		return Field{}, fmt.Errorf("the inputs, times and ys make %.3g combinations: there must be from 1 to %d", size, maxValues/2)
	}
	d, err := device.Scalar(score, inputs)
	if err != nil {
		return Field{}, err
	}
	defer d.Close()
	var at device.Points
	for i := range inputs {
		at.Add(i, 1, ys...)
	}
	field := Field{walk.Matrix[[]float64](len(inputs), len(times)), walk.Matrix[[]float64](len(inputs), len(times))}
	for j, t := range times {
		values, slopes, err := d.ScalarSlopes(ctx, t, at)
		if err != nil {
			return Field{}, err
		}
		for i := range inputs {
			field.Score[i][j], field.Slope[i][j] = values[i*len(ys):(i+1)*len(ys)], slopes[i*len(ys):(i+1)*len(ys)]
		}
	}
	return field, nil
}

// Slopes returns, for each input, the three slopes of equation 66 that mechanism.SplitTransport needs.
// The problem has the learned score and one solver, and the paths are that solver's.
func Slopes(ctx context.Context, p Problem, oracleScore ou.Score, learned, oracle []mechanism.Path) ([]mechanism.Slopes, error) {
	plan, err := p.plan(5 * len(p.Grid))
	if err := cmp.Or(err, p.oneStep("the split of transport")); err != nil {
		return nil, err
	}
	if len(p.Solvers) != 1 || p.Regression {
		return nil, errors.New("the split of transport needs a problem with one solver and without Regression")
	}
	slopes := make([]mechanism.Slopes, len(p.Inputs))
	a, b := make([]float64, len(p.Grid)), make([]float64, len(p.Grid))
	for k := 1; k < len(p.Grid); k++ {
		step := plan.Steps[0][k]
		if len(step.Stages) != 1 {
			return nil, fmt.Errorf("equations 65 to 69 need a step A·y + B·s, but %s evaluates the score %d times",
				p.Solvers[0].Name, len(step.Stages))
		}
		a[k], b[k] = step.Weights[0], step.Weights[1]
	}
	learnedAtLearned, err := p.slopesAlong(ctx, p.Score, learned)
	if err != nil {
		return nil, err
	}
	oracleAtLearned, err := p.slopesAlong(ctx, oracleScore, learned)
	if err != nil {
		return nil, err
	}
	oracleAtOracle, err := p.slopesAlong(ctx, oracleScore, oracle)
	if err != nil {
		return nil, err
	}
	for i := range slopes {
		slopes[i] = mechanism.Slopes{A: a, B: b, Learned: learnedAtLearned[i],
			OracleAtLearned: oracleAtLearned[i], Oracle: oracleAtOracle[i]}
	}
	return slopes, nil
}

// slopesAlong returns a score's slope at each path's means.
func (p Problem) slopesAlong(ctx context.Context, score ou.Score, paths []mechanism.Path) ([][]float64, error) {
	if len(paths) != len(p.Inputs) {
		return nil, fmt.Errorf("there are %d paths for %d inputs", len(paths), len(p.Inputs))
	}
	d, err := device.Scalar(score, p.Inputs)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	along := walk.Matrix[float64](len(paths), len(p.Grid))
	for k, t := range p.Grid {
		var means device.Points
		for i, path := range paths {
			if len(path.Mean) != len(p.Grid) {
				return nil, fmt.Errorf("path %d has %d means for a grid of %d times", i, len(path.Mean), len(p.Grid))
			}
			means.Add(i, 1, path.Mean[k])
		}
		_, slopes, err := d.ScalarSlopes(ctx, t, means)
		if err != nil {
			return nil, err
		}
		for i, slope := range slopes {
			along[i][k] = slope
		}
	}
	return along, nil
}
