package study_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	mlcontext "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/context/initializers"
	"github.com/gomlx/gomlx/pkg/ml/layers"
	"github.com/gomlx/gomlx/pkg/ml/layers/activations"
	"github.com/gomlx/gomlx/pkg/ml/layers/batchnorm"
	"github.com/gomlx/gomlx/pkg/ml/layers/regularizers"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

type layer = func(*mlcontext.Context, *graph.Node) *graph.Node

// around returns a small model with a layer in its middle.
func around(middle layer) scorenet.Model {
	return func(ctx *mlcontext.Context, t, y, x *graph.Node) *graph.Node {
		h := layers.Dense(ctx.In("in"), graph.Concatenate([]*graph.Node{graph.Exp(graph.Neg(t)), y, x}, 1), true, 16)
		return layers.Dense(ctx.In("out"), middle(ctx.In("middle"), h), true, 1)
	}
}

func dropped(rate float64) layer {
	return func(ctx *mlcontext.Context, h *graph.Node) *graph.Node {
		return layers.DropoutStatic(ctx, activations.Swish(h), rate)
	}
}

func customSetting(t *testing.T, store, shipped string) (*study.Lab, dataset.Splits, scorenet.Recipe) {
	lab, err := study.Options{Store: store, Pretrained: shipped}.Open()
	data, dataErr := oracle.Sine.Draw(oracle.Sizes{Train: 500, Validation: 50, Test: 2}, 1)
	if err := errors.Join(err, dataErr); err != nil {
		t.Fatal(err)
	}
	recipe := scorenet.Calibrated().WithSteps(100)
	recipe.Batch = 16
	return lab, data, recipe
}

// trains says whether a call took any training step.
func trains(t *testing.T, lab *study.Lab, data dataset.Splits, model scorenet.Model, r scorenet.Recipe) (c *scorenet.Custom, did bool) {
	t.Helper()
	c, err := lab.TrainModel(progress.With(t.Context(), func(e progress.Event) { did = did || e.HasLoss }), data, model, r)
	if err != nil {
		t.Fatal(err)
	}
	return c, did
}

func TestEveryEditToAModelTrainsItAgain(t *testing.T) {
	lab, data, recipe := customSetting(t, t.TempDir(), "off")
	dense := func(change func(*mlcontext.Context) *mlcontext.Context) layer {
		return func(ctx *mlcontext.Context, h *graph.Node) *graph.Node {
			return layers.Dense(change(ctx), graph.Tanh(h), true, 8)
		}
	}
	var seen [][]float32
	for n, middle := range []layer{
		dropped(0), dropped(0.1), dropped(0.2),
		func(_ *mlcontext.Context, h *graph.Node) *graph.Node { return activations.Relu(h) },
		func(ctx *mlcontext.Context, h *graph.Node) *graph.Node {
			return layers.LayerNormalization(ctx, h, -1).Done()
		},
		dense(func(ctx *mlcontext.Context) *mlcontext.Context { return ctx }),
		dense(func(ctx *mlcontext.Context) *mlcontext.Context {
			return ctx.WithInitializer(initializers.RandomNormalFn(ctx, 0.1))
		}),
		dense(func(ctx *mlcontext.Context) *mlcontext.Context { ctx.SetParam(regularizers.ParamL2, 0.1); return ctx }),
	} {
		first, did := trains(t, lab, data, around(middle), recipe)
		second, again := trains(t, lab, data, around(middle), recipe)
		old := slices.ContainsFunc(seen, func(w []float32) bool { return slices.Equal(w, first.Weights) })
		if seen = append(seen, first.Weights); !did || old || again || !slices.Equal(first.Weights, second.Weights) {
			t.Errorf("model %d: trained %t, to old weights %t, and again %t", n, did, old, again)
		}
	}
}

func TestAModelWithDropoutResumesToTheSameWeights(t *testing.T) {
	lab, data, recipe := customSetting(t, t.TempDir(), "off")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := lab.TrainModel(progress.With(ctx, func(e progress.Event) {
		if e.Done == 40 {
			cancel()
		}
	}), data, around(dropped(0.2)), recipe)
	steps := 0
	resumed, resumeErr := lab.TrainModel(progress.With(t.Context(), func(e progress.Event) {
		if e.HasLoss {
			steps++
		}
	}), data, around(dropped(0.2)), recipe)
	whole, wholeErr := scorenet.TrainModel(t.Context(), data, around(dropped(0.2)), recipe)
	if !errors.Is(err, context.Canceled) || resumeErr != nil || wholeErr != nil || steps != 60 ||
		!slices.Equal(resumed.Weights, whole.Weights) {
		t.Errorf("%v, %v, %v, and %d more steps", err, resumeErr, wholeErr, steps)
	}
}

func TestAStoredModelStillOpens(t *testing.T) {
	lab, data, recipe := customSetting(t, t.TempDir(), "testdata/custom")
	c, did := trains(t, lab, data, around(dropped(0.1)), recipe)
	if loss, err := c.Loss(t.Context(), data.Validation); did || err != nil || !(math.Abs(loss/c.ValidationLoss-1) < 1e-4) {
		t.Errorf("trained %t; the loss is %g, stored as %g (%v)", did, loss, c.ValidationLoss, err)
	}
}

func TestAFaultyModelIsNamed(t *testing.T) {
	lab, data, recipe := customSetting(t, t.TempDir(), "off")
	for cause, model := range map[string]scorenet.Model{
		"batch normalization": around(func(ctx *mlcontext.Context, h *graph.Node) *graph.Node {
			return batchnorm.New(ctx, h, -1).UseBackendInference(false).Done()
		}),
		"would be random": around(func(ctx *mlcontext.Context, h *graph.Node) *graph.Node {
			return ctx.RandomNormal(h.Graph(), h.Shape())
		}),
		"as wide as y": func(ctx *mlcontext.Context, _, y, _ *graph.Node) *graph.Node { return layers.Dense(ctx, y, true, 2) },
		"no variable":  func(_ *mlcontext.Context, _, y, _ *graph.Node) *graph.Node { return y },
		"diverged":     around(func(_ *mlcontext.Context, h *graph.Node) *graph.Node { return graph.Log(h) }),
	} {
		if _, err := lab.TrainModel(t.Context(), data, model, recipe); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

// On N(0, 1) the true score is −y. A wrong sign or factor between a head's target and its score would show at once.
func TestBothKindsOfNetworkLearnUnderEveryHead(t *testing.T) {
	lab, _, recipe := customSetting(t, t.TempDir(), "off")
	data, _ := oracle.Task{Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(0, 1) }}.Draw(oracle.Sizes{Train: 8000}, 1)
	recipe = recipe.WithSteps(1000)
	recipe.Width, recipe.Depth, recipe.Frequencies, recipe.Batch, recipe.LearningRate = 16, 2, 1, 128, 0.02
	for head, times := range map[process.Head]scorenet.TimeLaw{process.Noise: scorenet.EvenInNoise, process.Denoiser: scorenet.EvenInAngle,
		process.V: scorenet.EvenInAngle, process.Velocity: scorenet.EvenInFlowTime, process.EDM: scorenet.LogNormal} {
		recipe.Objective = scorenet.Objective{Head: head, Times: times}
		custom, _ := trains(t, lab, data, around(dropped(0)), recipe)
		ours, err := lab.Train(t.Context(), data, recipe)
		if err != nil {
			t.Fatal(err)
		}
		for _, score := range []ou.Score{custom.Score(), ours.Score()} {
			field, err := chain.Evaluate(t.Context(), score, dataset.Rows(0.5), []float64{0.8}, []float64{-1, 1})
			if err != nil || !(math.Abs(field.Score[0][0][0]-1) < 0.15 && math.Abs(field.Score[0][0][1]+1) < 0.15) {
				t.Errorf("%s: %v, %v", head, field.Score, err)
			}
		}
	}
}
