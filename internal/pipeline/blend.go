package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/learner"
)

// blend is the second stage: it turns the learners' predictions into a logistic law.
// The centre is a weighted mean of theirs, and the scale a product of powers of three predictors of error.
type blend struct {
	// Errors predicts the size of the centre's error, from the inputs and the centre.
	Errors learner.Forest `json:"errors"`
	// Unit is the typical size of an error.
	Unit         float64               `json:"unit"`
	Coefficients [coefficients]float64 `json:"coefficients"`
	// MeanSpread and MeanUsualError centre the logarithms of those predictors.
	MeanSpread     float64 `json:"meanSpread"`
	MeanLocalError float64 `json:"meanUsualError"`
}

// Positions in blend.Coefficients. The first are the logarithms of the learners' weights.
const (
	// forestGate lets the forest count for more where its trees agree, as they do on a repeated row.
	forestGate = learners + iota
	offset
	gain
	logScale
	spreadPower
	disagreementPower
	localErrorPower
	tailWeight
	coefficients
)

// priorSD is the spread of each coefficient's Gaussian prior. It decides the fit only on a small table.
var priorSD = [coefficients]float64{3, 3, 3, 3, forestGate: 1, offset: 1, gain: 1, logScale: 3,
	spreadPower: 0.25, disagreementPower: 0.25, localErrorPower: 0.4, tailWeight: 1.5}

const (
	// minScale, in standard deviations of the target, is about what float32 learners can resolve.
	minScale = 1e-7
	// maxTail keeps the variance finite, which needs less than a half.
	maxTail = 0.35
	// maxBlendRows are plenty for so few coefficients.
	maxBlendRows = 6_000
)

// logSize is the logarithm of a size that may be zero.
func (b *blend) logSize(size float64) float64 { return math.Log(size/b.Unit + 0.05) }

func (b *blend) guess(base basePrediction) logistic {
	c, spread := &b.Coefficients, b.logSize(base.spread)-b.MeanSpread
	var weights [learners]float64
	for k := range weights {
		weights[k] = math.Exp(c[k])
	}
	weights[byForest] *= math.Exp(c[forestGate] * spread)
	mean, variance := stat.PopMeanVariance(base.means[:], weights[:])
	power := c[logScale] + c[spreadPower]*spread + c[localErrorPower]*(b.logSize(base.localError)-b.MeanLocalError) +
		c[disagreementPower]*math.Log(math.Sqrt(max(variance, 0))/b.Unit+0.5)
	return logistic{
		centre: mean + b.Unit*(c[offset]+c[gain]*mean),
		scale:  clamp(b.Unit*math.Exp(power), minScale, 100),
		tail:   max(1e-3, maxTail/(1+math.Exp(-c[tailWeight]))),
	}
}

// errorInputs are those of the forest of errors.
func errorInputs(x []float64, base basePrediction) []float64 {
	return append(slices.Clip(x), (base.means[byForest]+base.means[byBoost]+base.means[byNetworks])/3)
}

// guessAt is guess for a new row.
func (b *blend) guessAt(x []float64, base basePrediction) logistic {
	base.localError = b.Errors.Predict(errorInputs(x, base)).Mean * b.Unit
	return b.guess(base)
}

// fitBlend fits the coefficients twice: the errors of the first fit are a predictor for the second.
// It also returns each training row's held-out guess.
func fitBlend(ctx context.Context, d learner.Data, places []atom, heldOut []basePrediction) (*blend, []logistic, error) {
	b, n := &blend{Unit: math.Inf(1)}, float64(len(heldOut))
	var errs [learners]float64
	for i, base := range heldOut {
		for k, mean := range base.means {
			errs[k] += math.Abs(mean-d.Y[i]) / n
		}
	}
	b.Unit = max(floats.Min(errs[:]), minScale)
	for k, e := range errs {
		b.Coefficients[k] = -2 * math.Log(max(e, minScale)/b.Unit)
	}
	start := b.Coefficients
	for _, base := range heldOut {
		b.MeanSpread += b.logSize(base.spread) / n
	}
	b.MeanLocalError = b.logSize(0)
	b.maximize(ctx, start, places, heldOut)

	sizes := learner.Data{X: make([][]float64, len(d.Y)), Y: make([]float64, len(d.Y)), Effort: d.Effort / 2, Seed: d.Seed,
		Group: d.Group}
	for i, base := range heldOut {
		centre, at := b.guess(base).centre, places[i]
		sizes.X[i] = errorInputs(d.X[i], base)
		// A centre that lies deep in an open cell has made no error.
		if at.Low > -unbounded && at.High < unbounded || centre < at.Low || centre > at.High {
			sizes.Y[i] = math.Abs(centre-d.Y[i]) / b.Unit
		}
	}
	forest, votes, err := learner.FitForest(ctx, sizes, 15)
	if err != nil {
		return nil, nil, err
	}
	b.Errors, b.MeanLocalError = forest, 0
	for i, vote := range votes {
		heldOut[i].localError = vote.Mean * b.Unit
		b.MeanLocalError += b.logSize(heldOut[i].localError) / n
	}
	b.maximize(ctx, start, places, heldOut)

	guesses := make([]logistic, len(heldOut))
	for i, base := range heldOut {
		guesses[i] = b.guess(base)
	}
	// Fitted coefficients suit their own rows a little better than new ones.
	b.Coefficients[logScale] += math.Log1p(coefficients / float64(d.Groups()))
	return b, guesses, ctx.Err()
}

// maximize moves the coefficients to the peak of their posterior, under a prior that is centred on start.
func (b *blend) maximize(ctx context.Context, start [coefficients]float64, places []atom, heldOut []basePrediction) {
	rows := learner.EveryFew(len(places), maxBlendRows)
	best, bestLoss := b.Coefficients, math.Inf(1)
	loss := func(c []float64) float64 {
		b.Coefficients = [coefficients]float64(c)
		sum := 0.0
		for k, sd := range priorSD {
			distance := (c[k] - start[k]) / sd
			sum += distance * distance / 2
		}
		for _, i := range rows {
			sum -= b.guess(heldOut[i]).logLikelihood(places[i])
		}
		if math.IsNaN(sum) {
			return math.Inf(1)
		}
		if sum < bestLoss {
			best, bestLoss = b.Coefficients, sum
		}
		return sum / float64(len(rows))
	}
	// A line search that gives up near the peak is no failure, and best holds the best point either way.
	_, _ = optimize.Minimize(optimize.Problem{
		Func:   loss,
		Grad:   func(gradient, c []float64) { fd.Gradient(gradient, loss, c, &fd.Settings{Step: 1e-6}) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, slices.Clone(best[:]), &optimize.Settings{MajorIterations: 80, GradientThreshold: 1e-4}, &optimize.BFGS{})
	b.Coefficients = best
}

func (b *blend) validate(inputs int) error {
	if b == nil || !(b.Unit >= minScale) {
		return fmt.Errorf("the blend is missing, or its unit is below %g", minScale)
	}
	return b.Errors.Validate(inputs + 1)
}
