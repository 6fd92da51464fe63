package engine

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlcontext "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"

	"github.com/varpath/varpath/internal/backend"
)

// Settings are the optimizer's side of a training run.
type Settings struct {
	Steps, Batch int
	LearningRate float64
	// Warmup is the number of steps over which the learning rate rises from zero.
	Warmup int
	// Cosine lets the learning rate fall to zero along half a cosine after the warm-up.
	Cosine bool
	// WeightDecay is AdamW's. Clip bounds the gradient's norm. Zero turns either off.
	WeightDecay, Clip float64
	// EMA is the decay of the moving average that becomes the result. Zero gives the last weights.
	EMA  float64
	Seed uint64
}

// MaxBatch is the most examples in one step.
const MaxBatch = 1 << 16

// Validate names the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case s.Steps < 1:
		return fmt.Errorf("the setting Steps = %d must be at least 1", s.Steps)
	case s.Batch < 1 || s.Batch > MaxBatch:
		return fmt.Errorf("the setting Batch = %d must be from 1 to %d", s.Batch, MaxBatch)
	case !(s.LearningRate > 0):
		return fmt.Errorf("the setting LearningRate = %g must be positive", s.LearningRate)
	case s.Warmup < 0 || s.Warmup >= s.Steps:
		return fmt.Errorf("the setting Warmup = %d must be at least 0 and below Steps = %d", s.Warmup, s.Steps)
	case !(s.WeightDecay >= 0) || !(s.Clip >= 0):
		return fmt.Errorf("the settings WeightDecay = %g and Clip = %g must not be negative", s.WeightDecay, s.Clip)
	case !(s.EMA >= 0 && s.EMA < 1):
		return fmt.Errorf("the setting EMA = %g must be at least 0 and below 1", s.EMA)
	}
	return nil
}

// rate returns the learning rate of a step, counted from 0.
func (s Settings) rate(step int) float64 {
	if step < s.Warmup {
		return s.LearningRate * float64(step+1) / float64(s.Warmup)
	}
	if !s.Cosine {
		return s.LearningRate
	}
	return s.LearningRate * (1 + math.Cos(math.Pi*float64(step-s.Warmup)/float64(s.Steps-s.Warmup))) / 2
}

// blend returns the share of the new weights in the average after a step. Like Adam's moments,
// the average is corrected for its start, so the random first weights do not linger in a short run.
func (s Settings) blend(step int) float64 {
	return (1 - s.EMA) / (1 - math.Pow(s.EMA, float64(step+1)))
}

// optimizer keeps the weights, their average and Adam's moments on the device.
type optimizer struct {
	settings         Settings
	variables        *mlcontext.Context
	weights, average *mlcontext.Variable
	update           *mlcontext.Exec
}

func newOptimizer(settings Settings, start []float32) (*optimizer, error) {
	device, err := backend.Get()
	if err != nil {
		return nil, err
	}
	o := &optimizer{settings: settings, variables: mlcontext.New().Checked(false)}
	o.weights = o.variables.VariableWithValue("weights", start)
	o.average = o.variables.VariableWithValue("average", start).SetTrainable(false)
	o.update, err = mlcontext.NewExec(device, o.variables, o.updateGraph)
	return o, err
}

// gradientOptimizer is GoMLX's Adam as it is used with gradients that were computed elsewhere.
type gradientOptimizer interface {
	UpdateGraphWithGradients(*mlcontext.Context, []*graph.Node, dtypes.DType)
}

// updateGraph takes the pair (rate, blend) and each shard's gradient with its loss appended.
func (o *optimizer) updateGraph(variables *mlcontext.Context, args []*graph.Node) *graph.Node {
	g, sum := args[0].Graph(), args[1]
	for _, shard := range args[2:] {
		sum = graph.Add(sum, shard)
	}
	entry := func(vector *graph.Node, i int) *graph.Node {
		return graph.Reshape(graph.Slice(vector, graph.AxisElem(i)))
	}
	size := o.weights.ValueGraph(g).Shape().Size()
	gradient, loss := graph.Slice(sum, graph.AxisRange(0, size)), entry(sum, size)
	if clip := o.settings.Clip; clip > 0 {
		gradient = graph.Div(gradient, graph.MaxScalar(graph.DivScalar(graph.L2Norm(gradient), clip), 1))
	}
	optimizers.LearningRateVar(variables, dtypes.Float32, 0).SetValueGraph(entry(args[0], 0))
	adam := optimizers.Adam().Epsilon(1e-8).WeightDecay(o.settings.WeightDecay).Done().(gradientOptimizer)
	adam.UpdateGraphWithGradients(variables, []*graph.Node{gradient}, dtypes.Float32)
	average := o.average.ValueGraph(g)
	o.average.SetValueGraph(graph.Add(average, graph.Mul(entry(args[0], 1), graph.Sub(o.weights.ValueGraph(g), average))))
	return loss
}

// step applies the shards' gradients, frees them, and returns the batch's loss.
func (o *optimizer) step(step int, shards []*tensors.Tensor) (float64, error) {
	schedule := Tensor([]float32{float32(o.settings.rate(step)), float32(o.settings.blend(step))}, 2)
	defer Free(schedule)
	defer Free(shards...)
	args := []any{schedule}
	for _, shard := range shards {
		args = append(args, shard)
	}
	result, err := o.update.Exec1(args...)
	if err != nil {
		return 0, err
	}
	var loss [1]float32
	err = Take(loss[:], result)
	return float64(loss[0]), err
}

// savedVariable is one variable of a checkpoint: Adam's step counters are integers, the rest floats.
type savedVariable struct {
	Scope, Name string
	Dims        []int
	Floats      Weights
	Integers    []int64
}

func (o *optimizer) snapshot() ([]savedVariable, error) {
	var saved []savedVariable
	for v := range o.variables.IterVariables() {
		value, err := v.Value()
		if err != nil {
			return nil, err
		}
		entry := savedVariable{Scope: v.Scope(), Name: v.Name(), Dims: value.Shape().Dimensions}
		switch value.DType() {
		case dtypes.Float32:
			entry.Floats, err = tensors.CopyFlatData[float32](value)
		case dtypes.Int64:
			entry.Integers, err = tensors.CopyFlatData[int64](value)
		default:
			continue // GoMLX's random state, which no graph here draws from
		}
		if err != nil {
			return nil, err
		}
		saved = append(saved, entry)
	}
	return saved, nil
}

func (o *optimizer) restore(saved []savedVariable) error {
	for _, entry := range saved {
		var value *tensors.Tensor
		if len(entry.Floats) > 0 {
			value = Tensor([]float32(entry.Floats), entry.Dims...)
		} else {
			value = Tensor(entry.Integers, entry.Dims...)
		}
		v := o.variables.InAbsPath(entry.Scope).VariableWithShape(entry.Name, value.Shape())
		if err := v.SetTrainable(v == o.weights).SetValue(value); err != nil {
			return err
		}
	}
	return nil
}

func (o *optimizer) close() {
	o.update.Finalize()
	o.variables.Finalize()
}
