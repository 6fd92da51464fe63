package scorenet

import (
	"math"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

func snrRecipe() Recipe {
	r := Paper()
	r.Objective.Weight, r.Horizon, r.DropoutAt, r.Thinning = SNRWeight(Gamma), 20, AfterLast, 8
	return r
}

func sineData(t *testing.T) dataset.Splits {
	data, err := oracle.Sine.Draw(oracle.Sizes{Train: 4096, Validation: 2, Test: 2}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func firstExamples(n int) []int {
	examples := make([]int, n)
	for i := range examples {
		examples[i] = i
	}
	return examples
}

// Averaged over the offset, each row must have the weight that it had.
func TestThinningIsUnbiased(t *testing.T) {
	data, recipe := sineData(t), snrRecipe()
	recipe.Thinning = 0
	whole := learner{recipe: recipe, xScale: data.XScale, yScale: data.YScale}.trainingBatch(data.Train, firstExamples(13), 0)
	const offsets = 20_000
	mean := map[[3]float32]float64{}
	for i := range offsets {
		kept := whole.thinned(8, (float64(i)+0.5)/offsets)
		for row, weight := range kept.weight {
			mean[[3]float32{kept.x[row], kept.t[row], kept.target[row]}] += float64(weight) / float64(kept.rows) / offsets
		}
	}
	for row, weight := range whole.weight {
		got := mean[[3]float32{whole.x[row/recipe.Times], whole.t[row], whole.target[row]}] * float64(whole.rows)
		if !(math.Abs(got-float64(weight)) < 1e-4) {
			t.Errorf("the row at t = %g has the mean weight %g, want %g", whole.t[row], got, weight)
		}
	}
}

// The gradients of two batches differ by about their own size. Thinning must move one by far less.
func TestThinningBarelyMovesTheGradient(t *testing.T) {
	data, short := sineData(t), snrRecipe().WithSteps(300)
	short.Width, short.Batch, short.LearningRate = 24, 64, 1e-2
	network, err := Train(t.Context(), data, short)
	if err != nil {
		t.Fatal(err)
	}
	gradient := func(thinning, first int) []float64 {
		l := network.learner()
		l.recipe.Thinning = thinning
		program, err := engine.NewProgram(func(args []*graph.Node) []*graph.Node {
			return graph.Gradient(l.loss(l.layout.Unpack(args[0]), args[1:], true), args[0])
		})
		if err != nil {
			t.Fatal(err)
		}
		defer program.Close()
		weights := engine.Tensor(network.Weights, len(network.Weights))
		outputs, err := program.Run([]*tensors.Tensor{weights}, l.trainingBatch(data.Train, firstExamples(512), first).tensors()...)
		if err != nil {
			t.Fatal(err)
		}
		var values []float64
		for _, v := range tensors.MustCopyFlatData[float32](outputs[0]) {
			values = append(values, float64(v))
		}
		return values
	}
	var moved, noise float64
	for i := range 8 {
		whole := gradient(0, 1024*i)
		moved += floats.Distance(whole, gradient(8, 1024*i), 2)
		noise += floats.Distance(whole, gradient(0, 1024*i+512), 2)
	}
	if t.Logf("thinning moves the gradient by %.2g of what another batch does", moved/noise); !(moved > 0 && moved < 0.05*noise) {
		t.Error("it should move it, and by less than 0.05")
	}
}

func TestThinningIsRefusedWhereAllTimesCount(t *testing.T) {
	recipe := snrRecipe()
	if err := recipe.Validate(); err != nil {
		t.Error(err)
	}
	recipe.Objective.Weight = ScoreWeight(Gamma)
	if err := recipe.Validate(); err == nil || !strings.Contains(err.Error(), "set it to 0") {
		t.Errorf("the error is %v", err)
	}
}
