package walk

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/solver"
)

func (p *Plan) allocatePaths(result *Result) {
	n := len(p.Grid)
	series := func() []float64 { return make([]float64, n) }
	matrices := func() [][][]float64 { return make([][][]float64, n) }
	for range p.Conditions {
		if p.Score.Dim > 1 {
			result.MatrixPaths = append(result.MatrixPaths, mechanism.MatrixPath{
				Time: p.Grid, Mean: make([][]float64, n), Cov: matrices(), J: matrices(), Remainder: matrices(), Injected: series(),
			})
			continue
		}
		result.Paths = append(result.Paths, mechanism.Path{
			Time: p.Grid, Mean: series(), Var: series(), J: series(), Injected: series(), Remainder: series(),
			Centre: series(), MeanRemainder: series(), ScoreVar: series(), ScoreCov: series(), MeanErr: series(), VarErr: series(),
		})
	}
}

// account writes entry k of the block's moment paths.
func (p *Plan) account(ctx context.Context, d *device.Device, b block, tr *track, k int, result *Result) error {
	dim := p.Score.Dim
	var means device.Points
	for i := range tr.clouds {
		means.Add(b.inputs[i], dim, tr.clouds[i].vectorMean(tr.clouds[i].y, dim)...)
	}
	lines, err := linearize(ctx, d, tr.steps[k], means, tr.clouds)
	if err != nil {
		return err
	}
	for i, line := range lines {
		c, mean := &tr.clouds[i], means.Y[i*dim:(i+1)*dim]
		if dim == 1 {
			c.account(&result.Paths[b.inputs[i]], k, tr.steps[k].Noise, mean[0], line[0], line[1], p.Regression)
			continue
		}
		if err := c.accountMatrix(&result.MatrixPaths[b.inputs[i]], k, tr.steps[k].Noise, mean, line, p.Regression); err != nil {
			return fmt.Errorf("input %d, t = %.4g: %w", b.inputs[i], p.Grid[k], err)
		}
	}
	return nil
}

// account is Proposition 2.1 for one step, whose tangent at the mean m is centre + j·(y − m).
func (c *cloud) account(path *mechanism.Path, k int, noise, m, centre, j float64, regression bool) {
	v, scoreMean := c.cov(c.y, m, c.y, m), c.mean(c.score)
	path.Mean[k], path.Var[k] = m, v
	path.ScoreVar[k] = c.cov(c.score, scoreMean, c.score, scoreMean)
	path.ScoreCov[k] = c.cov(c.y, m, c.score, scoreMean)
	if k == 0 {
		return
	}
	movedMean := c.mean(c.moved)
	if regression && v > 0 {
		j = c.cov(c.y, m, c.moved, movedMean) / v
	}
	// ζ = Φ(Y) − Φ(m) − J·(Y − m) is equation 51. For EM and ExpInt it is B_k·ρ_k, which turns equation 53 into 9.
	zetaMean := movedMean - centre
	zetaVar, zetaCov := 0.0, 0.0
	for i, w := range c.weight {
		zeta := c.moved[i] - centre - j*(c.y[i]-m)
		zetaVar += w * (zeta - zetaMean) * (zeta - zetaMean)
		zetaCov += w * (zeta - zetaMean) * (c.y[i] - m)
	}
	path.J[k] = j
	path.Injected[k] = noise
	path.Remainder[k] = c.unbias * (zetaVar + 2*j*zetaCov)
	path.Centre[k] = centre
	path.MeanRemainder[k] = zetaMean
}

// linearize returns, for each point, Φ followed by its Jacobian. The score's Jacobians come from automatic
// differentiation, and the chain rule carries them through the stages: for Heun that is equation 50.
func linearize(ctx context.Context, d *device.Device, step solver.Tableau, at device.Points, clouds []cloud) ([][]float64, error) {
	dim := d.Dim()
	width := dim * (1 + dim)
	// Each term, y or a stage's score, is a value followed by its Jacobian in y.
	terms := make([][][]float64, len(at.Owners))
	for i := range terms {
		identity := make([]float64, width)
		copy(identity, at.Y[i*dim:(i+1)*dim])
		for row := range dim {
			identity[dim+row*dim+row] = 1
		}
		terms[i] = [][]float64{identity}
	}
	lines := make([][]float64, len(terms))
	for _, stage := range step.Stages {
		stagePoints := device.Points{Owners: at.Owners}
		for i := range terms {
			lines[i] = combine(lines[i], stage.Weights, terms[i])
			clouds[i].addPastLine(lines[i], stage.Past, dim)
			stagePoints.Y = append(stagePoints.Y, lines[i][:dim]...)
		}
		scores, err := d.Slopes(ctx, stage.Time, stagePoints)
		if err != nil {
			return nil, err
		}
		if dataset.CheckRow(scores, len(scores)) != nil {
			return nil, fmt.Errorf("the Score or its slope is not finite at the chain's mean, t = %.4g", stage.Time)
		}
		for i := range terms {
			score := scores[i*width : (i+1)*width]
			var chained mat.Dense
			chained.Mul(mat.NewDense(dim, dim, score[dim:]), mat.NewDense(dim, dim, lines[i][dim:]))
			copy(score[dim:], chained.RawMatrix().Data)
			terms[i] = append(terms[i], score)
		}
	}
	for i := range terms {
		lines[i] = combine(lines[i], step.Weights, terms[i])
		clouds[i].addPastLine(lines[i], step.Past, dim)
	}
	return lines, nil
}
