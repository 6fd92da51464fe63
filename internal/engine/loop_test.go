package engine

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/lib/progress"
)

// straightLine is least squares on y = 3x − 1.
func straightLine(shard int) Problem {
	return Problem{Name: "a line", Layout: Linear(1, 1), Examples: 50, Shard: shard,
		Inputs: func(examples []int, _ int) []*tensors.Tensor {
			var x, y []float32
			for _, example := range examples {
				x, y = append(x, float32(example)/25-1), append(y, 3*(float32(example)/25-1)-1)
			}
			return []*tensors.Tensor{Matrix(x, len(x)), Matrix(y, len(y))}
		},
		Loss: func(w, batch []*graph.Node) *graph.Node {
			return graph.ReduceAllMean(graph.Square(graph.Sub(Affine(batch[0], w[0], w[1]), batch[1])))
		}}
}

var lineSettings = Settings{Steps: 300, Batch: 16, LearningRate: 0.1, Warmup: 5, Cosine: true, Clip: 1, EMA: 0.9, Seed: 1}

func TestTrainingFindsTheLineWhateverTheShards(t *testing.T) {
	whole, err := Train(t.Context(), straightLine(16), lineSettings)
	if err != nil || math.Abs(float64(whole.Weights[0]-3)) > 1e-3 || math.Abs(float64(whole.Weights[1]+1)) > 1e-3 {
		t.Fatalf("got %v, %v, want the weights 3 and −1", whole.Weights, err)
	}
	uneven, err := Train(t.Context(), straightLine(6), lineSettings)
	if err != nil || math.Abs(uneven.Losses[5]/whole.Losses[5]-1) > 1e-4 {
		t.Errorf("in shards of 6, 6 and 4 the losses are %v, %v, want %v", uneven.Losses[:6], err, whole.Losses[:6])
	}
}

type inMemory struct{ state *Checkpoint }

func (m *inMemory) Save(state Checkpoint) { m.state = &state }
func (m *inMemory) Load() (state Checkpoint, found bool) {
	if m.state == nil {
		return state, false
	}
	return *m.state, true
}

func TestInterruptedTrainingResumesToTheSameWeights(t *testing.T) {
	settings := lineSettings
	settings.Steps = 30 // too few to settle, so any slip shows
	want, err := Train(t.Context(), straightLine(8), settings)
	if err != nil {
		t.Fatal(err)
	}
	saved := &inMemory{}
	ctx, cancel := context.WithCancel(WithCheckpoints(t.Context(), saved))
	defer cancel()
	_, err = Train(progress.With(ctx, func(e progress.Event) {
		if e.Done == 11 {
			cancel()
		}
	}), straightLine(8), settings)
	if !errors.Is(err, context.Canceled) || saved.state == nil || saved.state.Step != 11 {
		t.Fatalf("the interrupt gave %v and the checkpoint %+v", err, saved.state)
	}
	steps := 0
	var earlierSteps, earlierLosses []float64
	ctx = OnResume(t.Context(), func(_ string, steps, losses []float64) { earlierSteps, earlierLosses = steps, losses })
	got, err := Train(progress.With(WithCheckpoints(ctx, saved), func(e progress.Event) {
		if e.HasLoss {
			steps++
		}
	}), straightLine(8), settings)
	if err != nil || steps != 19 || !slices.Equal(got.Weights, want.Weights) || !slices.Equal(got.Losses, want.Losses) {
		t.Errorf("%d more steps gave %v, %v, want 19 and %v", steps, got.Weights, err, want.Weights)
	}
	if len(earlierSteps) != 11 || earlierSteps[10] != 11 || !slices.Equal(earlierLosses, want.Losses[:11]) {
		t.Errorf("the curve before the interrupt is %v at the steps %v", earlierLosses, earlierSteps)
	}
}

func TestDivergenceNamesTheLearningRate(t *testing.T) {
	settings := lineSettings
	settings.LearningRate = 1e30
	if _, err := Train(t.Context(), straightLine(16), settings); err == nil || !strings.Contains(err.Error(), "LearningRate") {
		t.Errorf("got %v", err)
	}
}
