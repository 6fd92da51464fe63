package scorenet_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
)

// goldenRuns spell out every setting, so that they stay the same when a named recipe changes.
func goldenRuns() map[string]scorenet.Recipe {
	plain := scorenet.Recipe{
		Width: 8, Depth: 2, Frequencies: 2, Dropout: 0.1, DropoutAt: scorenet.AfterFirst,
		Delta: 1e-3, Horizon: 10, Times: 4,
		Objective: scorenet.Objective{Head: process.MinusNoise, Weight: scorenet.ScoreWeight(0.7617)},
		Steps:     30, Batch: 32, LearningRate: 5e-3, Warmup: 3, WeightDecay: 0.05, Clip: 1, EMA: 0.8, Seed: 1,
	}
	preconditioned := plain
	preconditioned.Dropout = 0
	preconditioned.Objective = scorenet.Objective{Head: process.EDM, Times: scorenet.EvenInAngle}
	return map[string]scorenet.Recipe{"dropout": plain, "preconditioned": preconditioned}
}

func goldenWeights(t *testing.T, recipe scorenet.Recipe) []float32 {
	var train dataset.Set
	for i := range 200 {
		x := float64(i) / 200
		train.X, train.Y = append(train.X, []float64{x}), append(train.Y, []float64{math.Sin(6*x) + x*math.Cos(float64(i*i))})
	}
	data, err := dataset.New("golden", train, dataset.Set{}, dataset.Set{})
	if err != nil {
		t.Fatal(err)
	}
	network, err := scorenet.Train(t.Context(), data, recipe)
	if err != nil {
		t.Fatal(err)
	}
	return network.Weights
}

// Stored networks are found by their recipe, so a recipe must go on giving the weights that it gave when released.
// Release 353d53a wrote testdata/golden.json, which is never written again.
func TestTrainingGivesTheReleasedWeights(t *testing.T) {
	const tolerance = 1e-4 // far above another processor's rounding, and a fiftieth of one update
	var golden map[string][]float32
	text, err := os.ReadFile("testdata/golden.json")
	if err == nil {
		err = json.Unmarshal(text, &golden)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, recipe := range goldenRuns() {
		got, want := goldenWeights(t, recipe), golden[name]
		if len(got) != len(want) {
			t.Fatalf("%s: there are %d weights, want %d", name, len(got), len(want))
		}
		worst := 0.0
		for i := range want {
			worst = max(worst, math.Abs(float64(got[i]-want[i])))
		}
		if t.Logf("%s: the weights moved by up to %.2g", name, worst); !(worst <= tolerance) {
			t.Errorf("%s: that is more than %g", name, tolerance)
		}
	}
}
