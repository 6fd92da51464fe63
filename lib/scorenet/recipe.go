// Package scorenet is the learned score: the network of C.1, trained by denoising score matching.
package scorenet

import (
	"cmp"
	"fmt"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// Placement says after which trunk layers dropout sits. The paper does not say.
type Placement string

// The placements.
const (
	AfterFirst Placement = "first"
	AfterLast  Placement = "last"
	AfterEvery Placement = "every"
)

// Recipe is everything that decides a trained network, apart from the data.
// Start from Paper, Standard or Calibrated and change fields.
type Recipe struct {
	// Width is the size of every hidden layer, and Depth the number of trunk layers.
	Width, Depth int
	// Frequencies is F_σ, the number of dyadic Fourier frequencies that encode log ϑ_t.
	Frequencies int
	// Dropout is the chance of dropping a unit during training, and DropoutAt says where.
	Dropout   float64
	DropoutAt Placement

	// Objective is what the network is trained to do: its head, how training times are drawn, and their weight in the loss.
	Objective Objective
	// Delta and Horizon bound the training times.
	Delta, Horizon float64
	// Times is the number of diffusion times drawn for each example.
	Times int
	// Thinning, if it is above 1, saves work where the objective gives most times almost no weight. All of a batch is drawn,
	// but the network sees only one noised example in Thinning: the heavy ones, and a reweighted sample of the light ones.
	// The gradient stays unbiased. A value that would add more than 1% to the weights' mean square is refused.
	Thinning int

	// Steps is the number of updates, and Batch the number of examples in each.
	Steps, Batch int
	// LearningRate is reached after Warmup steps, and then falls to zero along a cosine.
	LearningRate float64
	Warmup       int
	// WeightDecay is AdamW's. Clip bounds the gradient's norm. Zero turns either off.
	WeightDecay, Clip float64
	// EMA is the decay of the moving average of the weights, which is the network that is kept.
	EMA float64
	// KeepBest keeps the average with the least loss on the validation split, and ends a run that has
	// stopped improving on it. A small training set needs that.
	KeepBest bool
	// Seed decides the starting weights, the order of the examples and all training noise.
	Seed uint64
}

// paperExamples is the size of the training set that the paper's epochs refer to.
const paperExamples = 45_000

// The γ of Tables 6 and 7. The paper does not say what it weights: see [ScoreWeight] and [SNRWeight].
const Gamma, XsinxGamma = 0.7617, 0.8174

// Paper returns Table 6: 500 epochs in batches of 1,024.
func Paper() Recipe {
	return Recipe{
		Width: 128, Depth: 4, Frequencies: 8, Dropout: 0.1, DropoutAt: AfterFirst,
		Objective: Objective{Head: process.MinusNoise, Times: EvenInTime, Weight: ScoreWeight(Gamma)},
		Delta:     ou.DefaultDelta, Horizon: ou.DefaultHorizon, Times: 8,
		Steps: 500 * paperExamples / 1024, Batch: 1024,
		LearningRate: 9.1685e-4, WeightDecay: 1e-5, Clip: 1, EMA: 0.999,
	}
}

// PaperXsinx returns Table 7, the paper's exceptions for Xsinx-Hetero.
func PaperXsinx() Recipe {
	r := Paper()
	r.Width = 256
	r.Batch = 512
	r.Steps = 300 * paperExamples / r.Batch
	r.Warmup = 50 * paperExamples / r.Batch
	r.LearningRate = 2.0271e-4
	r.WeightDecay = 1e-6
	r.Clip = 2
	r.Objective.Weight = ScoreWeight(XsinxGamma)
	return r
}

// Standard returns the paper's network with a shorter run, in smaller batches at a higher rate.
func Standard() Recipe {
	r := Paper()
	r.Batch = 128
	r.LearningRate = 2e-3
	return r.WithSteps(8_000)
}

// Calibrated returns our recipe, under which the solvers agree. It has no dropout, and its head is preconditioned:
// the score is −y + a·net/ϑ, which is right at large t whatever net is.
func Calibrated() Recipe {
	r := Standard()
	r.Objective = Objective{Head: process.EDM, Times: EvenInAngle}
	r.Dropout = 0
	r.Width = 64
	r.Batch = 256
	r.Times = 4
	r.LearningRate = 4e-3
	return r.WithSteps(5_000)
}

// CalibratedSmall returns Calibrated for a table of about a thousand rows, which that recipe would learn by heart.
// It has a strong weight decay and a shorter run, and keeps the weights that do best on the validation split.
func CalibratedSmall() Recipe {
	r := Calibrated().WithSteps(2_500)
	r.Times = 2
	r.WeightDecay = 1.5
	r.KeepBest = true
	return r
}

// WithSteps returns the recipe for a run of another length, with the warm-up scaled to 2% of it
// and the moving average to its last 5%.
func (r Recipe) WithSteps(steps int) Recipe {
	r.Steps = steps
	r.Warmup = steps / 50
	r.EMA = 1 - 20/float64(max(steps, 20))
	return r
}

// Describe names the recipe's network for a footer, by the settings that people change most.
func (r Recipe) Describe() string {
	name := fmt.Sprintf("network of width %d after %d updates", r.Width, r.Steps)
	if r.Objective.Head != process.MinusNoise {
		name += fmt.Sprintf(", with the %s head", r.Objective.Head)
	}
	return name
}

// Validate names the first setting that is out of range.
func (r Recipe) Validate() error {
	for _, size := range []struct {
		name         string
		value, limit int
	}{{"Width", r.Width, 2048}, {"Depth", r.Depth, 32}, {"Frequencies", r.Frequencies, 16}} {
		if size.value < 1 || size.value > size.limit {
			return fmt.Errorf("the setting %s = %d must be from 1 to %d", size.name, size.value, size.limit)
		}
	}
	switch {
	case !(r.Dropout >= 0 && r.Dropout < 1):
		return fmt.Errorf("the setting Dropout = %g must be at least 0 and below 1", r.Dropout)
	case r.Dropout > 0 && r.DropoutAt != AfterFirst && r.DropoutAt != AfterLast && r.DropoutAt != AfterEvery:
		return fmt.Errorf("the setting DropoutAt = %q must be %s, %s or %s", r.DropoutAt, AfterFirst, AfterLast, AfterEvery)
	}
	return r.validateTraining()
}

// validateTraining checks the settings that any network has.
func (r Recipe) validateTraining() error {
	if r.Times < 1 || r.Times > 512 {
		return fmt.Errorf("the setting Times = %d must be from 1 to 512", r.Times)
	}
	if err := cmp.Or(ou.CheckInterval(r.Delta, r.Horizon), r.Objective.validate(), r.settings().Validate()); err != nil {
		return err
	}
	return r.validateThinning()
}

func (r Recipe) settings() engine.Settings {
	return engine.Settings{
		Steps: r.Steps, Batch: r.Batch, LearningRate: r.LearningRate, Warmup: r.Warmup, Cosine: true,
		WeightDecay: r.WeightDecay, Clip: r.Clip, EMA: r.EMA, Seed: r.Seed,
	}
}

// dropsAfter says whether dropout follows a trunk layer, counted from 0.
func (r Recipe) dropsAfter(layer int) bool {
	return r.Dropout > 0 && (r.DropoutAt == AfterEvery ||
		r.DropoutAt == AfterFirst && layer == 0 || r.DropoutAt == AfterLast && layer == r.Depth-1)
}
