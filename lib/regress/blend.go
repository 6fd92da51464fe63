package regress

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/regress/internal/learner"
)

// blend is the second stage: it turns the learners' opinion into a logistic law.
// The centre is a weighted mean of theirs, and the scale a product of powers of three signs of trouble.
type blend struct {
	// Errors predicts the size of the centre's error, from the inputs and the centre.
	Errors learner.Forest `json:"errors"`
	// Unit is the typical size of an error.
	Unit         float64               `json:"unit"`
	Coefficients [coefficients]float64 `json:"coefficients"`
	// MeanSpread and MeanUsualError centre the logarithms of those signs.
	MeanSpread     float64 `json:"meanSpread"`
	MeanUsualError float64 `json:"meanUsualError"`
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
	usualErrorPower
	tailWeight
	coefficients
)

// priorSD is the spread of each coefficient's Gaussian prior. It decides the fit only on a small table.
var priorSD = [coefficients]float64{3, 3, 3, 3, forestGate: 1, offset: 1, gain: 1, logScale: 3,
	spreadPower: 0.25, disagreementPower: 0.25, usualErrorPower: 0.4, tailWeight: 1.5}

const (
	// leastScale, in standard deviations of the target, is about what float32 learners can resolve.
	leastScale = 1e-7
	// mostTail keeps the variance finite, which needs less than a half.
	mostTail = 0.35
	// mostBlendRows are plenty for so few coefficients.
	mostBlendRows = 6_000
)

// sign is the logarithm of a size that may be zero.
func (b *blend) sign(size float64) float64 { return math.Log(size/b.Unit + 0.05) }

func (b *blend) guess(o opinion) logistic {
	c, spread := &b.Coefficients, b.sign(o.spread)-b.MeanSpread
	var weights [learners]float64
	for k := range weights {
		weights[k] = math.Exp(c[k])
	}
	weights[byForest] *= math.Exp(c[forestGate] * spread)
	mean, variance := stat.PopMeanVariance(o.means[:], weights[:])
	power := c[logScale] + c[spreadPower]*spread + c[usualErrorPower]*(b.sign(o.usualError)-b.MeanUsualError) +
		c[disagreementPower]*math.Log(math.Sqrt(max(variance, 0))/b.Unit+0.5)
	return logistic{
		centre: mean + b.Unit*(c[offset]+c[gain]*mean),
		scale:  clamp(b.Unit*math.Exp(power), leastScale, 100),
		tail:   max(1e-3, mostTail/(1+math.Exp(-c[tailWeight]))),
	}
}

// errorInputs are those of the forest of errors.
func errorInputs(x []float64, o opinion) []float64 {
	return append(slices.Clip(x), (o.means[byForest]+o.means[byBoost]+o.means[byNetworks])/3)
}

// guessAt is guess for a new row.
func (b *blend) guessAt(x []float64, o opinion) logistic {
	o.usualError = b.Errors.Predict(errorInputs(x, o)).Mean * b.Unit
	return b.guess(o)
}

// fitBlend fits the coefficients twice: the errors of the first fit are a sign for the second.
// It also returns each training row's held-out guess.
func fitBlend(ctx context.Context, d learner.Data, places []atom, heldOut []opinion) (*blend, []logistic, error) {
	b, n := &blend{Unit: math.Inf(1)}, float64(len(heldOut))
	var errs [learners]float64
	for i, o := range heldOut {
		for k, mean := range o.means {
			errs[k] += math.Abs(mean-d.Y[i]) / n
		}
	}
	b.Unit = max(floats.Min(errs[:]), leastScale)
	for k, e := range errs {
		b.Coefficients[k] = -2 * math.Log(max(e, leastScale)/b.Unit)
	}
	start := b.Coefficients
	for _, o := range heldOut {
		b.MeanSpread += b.sign(o.spread) / n
	}
	b.MeanUsualError = b.sign(0)
	b.maximize(ctx, start, places, heldOut)

	sizes := learner.Data{X: make([][]float64, len(d.Y)), Y: make([]float64, len(d.Y)), Effort: d.Effort / 2, Seed: d.Seed}
	for i, o := range heldOut {
		centre := b.guess(o).centre
		// A centre that lies deep in an open cell has made no error.
		if sizes.X[i] = errorInputs(d.X[i], o); places[i].Low > -far && places[i].High < far || centre < places[i].Low || centre > places[i].High {
			sizes.Y[i] = math.Abs(centre-d.Y[i]) / b.Unit
		}
	}
	forest, votes, err := learner.FitForest(ctx, sizes, 15)
	if err != nil {
		return nil, nil, err
	}
	b.Errors, b.MeanUsualError = forest, 0
	for i, vote := range votes {
		heldOut[i].usualError = vote.Mean * b.Unit
		b.MeanUsualError += b.sign(heldOut[i].usualError) / n
	}
	b.maximize(ctx, start, places, heldOut)

	guesses := make([]logistic, len(heldOut))
	for i, o := range heldOut {
		guesses[i] = b.guess(o)
	}
	// Fitted coefficients suit their own rows a little better than new ones.
	b.Coefficients[logScale] += math.Log1p(coefficients / n)
	return b, guesses, ctx.Err()
}

// maximize moves the coefficients to the peak of their posterior, under a prior that is centred on start.
func (b *blend) maximize(ctx context.Context, start [coefficients]float64, places []atom, heldOut []opinion) {
	rows := learner.EveryFew(len(places), mostBlendRows)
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
	if b == nil || !(b.Unit >= leastScale) {
		return fmt.Errorf("the blend is missing, or its unit is below %g", leastScale)
	}
	return b.Errors.Validate(inputs + 1)
}
