package pipeline

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/scorenet"
)

// The third stage is a score network for the normal scores z of one target, or of all together.

const (
	// The network trains on about this many examples, and is validated on about this many.
	trainingExamples, validationExamples = 20_000, 1_500
	// maxExampleCells bounds the memory of a wide table's repeats.
	maxExampleCells = 5_000_000
	// maxScore cuts off a wild value's score, which would swamp the loss.
	maxScore = 6
)

// condition is what a score network is told about a row: the guesses, then the inputs.
func condition(x []float64, guesses ...logistic) []float64 {
	c := make([]float64, 0, 2*len(guesses)+len(x))
	for _, guess := range guesses {
		c = append(c, clamp(guess.centre, -maxInput, maxInput), math.Log(guess.scale))
	}
	return append(c, x...)
}

// jittered returns the guess with some noise. A held-out guess leans slightly away from its own row's target, as the
// mean of the others does. Among rows with equal inputs a network would read the target from that, and be too sure.
func (l logistic) jittered(random *rand.Rand) logistic {
	l.centre += 0.5 * l.scale * random.NormFloat64()
	l.scale *= math.Exp(0.15 * random.NormFloat64())
	return l
}

// heldOutTarget is one target at the training rows, with the guesses that were made without them.
type heldOutTarget struct {
	places  []atom
	guesses []logistic
	shape   *shape
}

// middles returns what the learners aim at.
func (t heldOutTarget) middles() []float64 {
	middles := make([]float64, len(t.places))
	for i, at := range t.places {
		middles[i] = at.Middle
	}
	return middles
}

// fitDiffusion trains a network on four fifths of the rows, and stops it on the rest.
func fitDiffusion(ctx context.Context, d learner.Data, targets []heldOutTarget, name string, work *workspace) (*scorenet.Network, error) {
	x, n, random := d.X, len(d.X), seed.New(d.Seed, seed.Example, -1, 0)
	conditions, guesses := make([][]float64, n), make([]logistic, len(targets))
	for i := range conditions {
		for t, target := range targets {
			guesses[t] = target.guesses[i]
		}
		conditions[i] = condition(x[i], guesses...)
	}
	// A small table is repeated, with fresh draws within cells and a blur that fades as rows are added.
	// The blur keeps N(0, 1) as it is, and keeps the network from learning single rows.
	blur := min(0.9, 2.5/math.Sqrt(float64(d.Groups())))
	examples := func(rows []int, wanted int) (set dataset.Set) {
		for range max(1, min(wanted, maxExampleCells/len(x[0]))/len(rows)) {
			for _, i := range rows {
				z := make([]float64, len(targets))
				for t, target := range targets {
					score := clamp(target.shape.apply(target.guesses[i].drawScore(target.places[i], random.Float64())), -maxScore, maxScore)
					z[t] = math.Sqrt(1-blur*blur)*score + blur*random.NormFloat64()
					guesses[t] = target.guesses[i].jittered(random)
				}
				set.X, set.Y = append(set.X, condition(x[i], guesses...)), append(set.Y, z)
			}
		}
		return set
	}
	train, validation := splitRows(d, random)
	data := dataset.Splits{
		Name:  name,
		Train: examples(train, trainingExamples), Validation: examples(validation, validationExamples),
		XScale: conditionScale(conditions, 2*len(targets)), YScale: dataset.Identity(len(targets)),
	}
	recipe := scorenet.Calibrated().WithSteps(max(10, int(2000*d.Effort*learner.Growth(n))))
	recipe.Width, recipe.Depth, recipe.Frequencies, recipe.Batch = 48, 3, 2, 128
	recipe.LearningRate = 4e-3
	recipe.KeepBest, recipe.Seed = true, d.Seed
	return resumable(ctx, work, name, func(ctx context.Context) (*scorenet.Network, error) {
		return scorenet.Train(ctx, data, recipe)
	})
}

// splitRows holds out whole groups.
func splitRows(d learner.Data, random *rand.Rand) (train, validation []int) {
	groups := d.Groups()
	out := max(1, min(groups/5, validationExamples*groups/len(d.X)))
	for i, place := range d.Places(random) {
		if place < out {
			validation = append(validation, i)
		} else {
			train = append(train, i)
		}
	}
	return train, validation
}

// conditionScale standardizes the guesses, and shrinks the inputs the more, the more there are of them and the
// fewer rows. The network then learns what all rows share before it can learn the rows by heart.
func conditionScale(conditions [][]float64, guesses int) dataset.Scale {
	scale := dataset.ScaleOf(conditions)
	inputs := float64(len(scale.SD) - guesses)
	shrink := math.Sqrt(1 + 1000*inputs/float64(len(conditions)))
	for j, sd := range scale.SD {
		if scale.SD[j] = shrink; j < guesses {
			scale.SD[j] = max(sd, 0.5) * math.Sqrt(1+500/float64(len(conditions)))
		}
	}
	return scale
}

func validateDiffusion(network *scorenet.Network, inputs, targets int) error {
	if err := network.Validate(); err != nil {
		return err
	}
	if len(network.XScale.Mean) != 2*targets+inputs || len(network.YScale.Mean) != targets {
		return errors.New("a score network does not fit the columns")
	}
	return nil
}
