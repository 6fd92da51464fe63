package scorenet

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

func TestEachTimeLawIsEvenInItsVariable(t *testing.T) {
	for law, variable := range map[TimeLaw]func(float64) float64{
		EvenInTime: func(t float64) float64 { return t }, EvenInLogTime: math.Log, EvenInNoise: ou.NoiseSD,
		EvenInLogNoise: func(t float64) float64 { return math.Log(ou.NoiseSD(t)) },
	} {
		for _, horizon := range []float64{10, 50} {
			low, high := variable(1e-3), variable(horizon)
			for _, u := range []float64{0, 0.3, 0.99, 1} {
				if got := (variable(law.quantile(u, 1e-3, horizon)) - low) / (high - low); !(math.Abs(got-u) < 1e-9) {
					t.Errorf("%q up to %g: the quantile %g lies at %g", law, horizon, u, got)
				}
			}
		}
	}
}

func TestAFiniteBlowUpIsAnError(t *testing.T) {
	data, err := oracle.Sine.Draw(oracle.Sizes{Train: 500, Validation: 1, Test: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	recipe := Standard().WithSteps(100)
	recipe.Width, recipe.Batch, recipe.LearningRate = 16, 16, 10
	if _, err := Train(t.Context(), data, recipe); err == nil || !strings.Contains(err.Error(), "LearningRate (10)") {
		t.Errorf("got %v", err)
	}
}

func TestABatchHasItsRecipesTimesAndWeightsWhateverTheHead(t *testing.T) {
	data, err := oracle.Sine.Draw(oracle.Sizes{Train: 3, Validation: 1, Test: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	column := func(recipe Recipe, position int) []float32 {
		l := learner{recipe: recipe, xScale: data.XScale, yScale: data.YScale}
		batch := l.noised(data.Train, []int{0, 1, 2}, func(i int) *rand.Rand { return rand.New(rand.NewPCG(uint64(i), 1)) })
		return tensors.MustCopyFlatData[float32](batch.tensors()[position])
	}
	recipe := Standard()
	recipe.Objective.Times, recipe.Objective.Weight = EvenInLogNoise, SNRWeight(0.5)
	first := recipe.TrainingTime(rand.New(rand.NewPCG(0, 1)).Float64())
	if column(recipe, times)[0] != float32(first) || column(recipe, lossWeights)[0] != float32(recipe.Objective.Weight.At(first)) {
		t.Errorf("the batch does not begin at t = %g, with the weight there", first)
	}
	for _, head := range []process.Head{process.Noise, process.Score, process.Denoiser, process.V, process.Velocity, process.EDM} {
		other := recipe
		other.Objective.Head = head
		for _, position := range []int{inputs, logNoises, noisyResponses, targets, lossWeights, times} {
			if slices.Equal(column(other, position), column(recipe, position)) == (position == targets) {
				t.Errorf("the head %s must change the targets and nothing else: see tensor %d", head, position)
			}
		}
	}
}
