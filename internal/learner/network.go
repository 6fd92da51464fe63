package learner

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
)

// Networks is one small network for each fold. They are good at smooth functions.
//
// Beside the inputs, a network sees sine waves of single inputs, whose frequencies and phases it learns.
// They let it bend sharply along one input and stay smooth along the others.
type Networks struct {
	Inputs int `json:"inputs"`
	Width  int `json:"width"`
	Depth  int `json:"depth"`
	// Waves gives the input of each wave.
	Waves []int `json:"waves"`
	// Weights holds the folds' networks end to end.
	Weights engine.Weights `json:"weights"`
}

const (
	wavesPerInput, maxWaves = 6, 96
	// chunkRows is the one shape for which prediction is compiled.
	chunkRows = 128
	// maxValidationRows bounds the rows whose held-out error decides when to stop.
	maxValidationRows = 4_000
)

// FitNetworks trains the folds' networks as one, and keeps the step at which their held-out error was least.
// Errors well above tolerance count by their size and not its square, so that outliers pull less.
func FitNetworks(ctx context.Context, d Data, tolerance float64, name string) (Networks, []float64, error) {
	n := Networks{Inputs: len(d.X[0]), Width: 48, Depth: 3, Waves: wavesFor(d.X)}
	program, err := n.program()
	if err != nil {
		return Networks{}, nil, err
	}
	defer program.Close()
	foldOf := d.foldOf()
	growth := Growth(len(d.Y))
	steps := max(10, d.scaled(3500*growth))
	result, err := engine.Train(ctx, engine.Problem{
		Name: name, Layout: slices.Repeat(n.layout(), folds), Examples: len(d.Y), Shard: 128,
		Inputs: func(rows []int, _ int) []*tensors.Tensor { return batch(d, foldOf, rows) },
		Loss: func(weights, batch []*graph.Node) *graph.Node {
			return n.loss(weights, batch, tolerance, 0.5*tolerance/float64(len(d.Y)))
		},
		HeldOut: func(weights engine.Weights) (float64, error) {
			validation := EveryFew(len(d.Y), maxValidationRows)
			predictions, err := n.with(weights).heldOut(program, d.X, foldOf, validation)
			loss := 0.0
			for _, i := range validation {
				loss += math.Hypot(predictions[i]-d.Y[i], tolerance)
			}
			return loss, err
		},
	}, engine.Settings{
		Steps: steps, Batch: int(64 * growth), LearningRate: 0.01, Warmup: steps / 50, Cosine: true,
		WeightDecay: 0.01, EMA: 1 - 50/float64(max(steps, 50)), Seed: d.Seed,
	})
	if err != nil {
		return Networks{}, nil, err
	}
	n.Weights = result.Weights
	heldOut, err := n.heldOut(program, d.X, foldOf, EveryFew(len(d.Y), len(d.Y)))
	return n, heldOut, err
}

// wavesFor shares the waves among the inputs that take more than two values.
func wavesFor(x [][]float64) []int {
	var inputs []int
	for j, first := range x[0] {
		second := slices.IndexFunc(x, func(row []float64) bool { return row[j] != first })
		if second >= 0 && slices.ContainsFunc(x, func(row []float64) bool { return row[j] != first && row[j] != x[second][j] }) {
			inputs = append(inputs, j)
		}
	}
	if len(inputs) == 0 || len(inputs) > maxWaves {
		return []int{0} // A graph cannot hold an empty matrix.
	}
	return slices.Repeat(inputs, min(wavesPerInput, maxWaves/len(inputs)))
}

// Positions in one network's list of matrices. The later layers follow in pairs.
const (
	frequencies = iota
	phases
	waveBlock
	inputBlock
	firstBias
	laterLayers
)

func (n Networks) layout() engine.Layout {
	waves := len(n.Waves)
	return slices.Concat(
		engine.Layout{{Rows: 1, Cols: waves, Bound: 0.7}, {Rows: 1, Cols: waves, Bound: math.Pi}},
		engine.Layout{{Rows: waves, Cols: n.Width, Bound: 1 / math.Sqrt(float64(waves))}},
		engine.Linear(n.Inputs, n.Width),
		slices.Repeat(engine.Linear(n.Width, n.Width), n.Depth-1),
		engine.Linear(n.Width, 1),
	)
}

// forward is one network.
func (n Networks) forward(w []*graph.Node, x *graph.Node) *graph.Node {
	choice := make([]float32, n.Inputs*len(n.Waves))
	for wave, input := range n.Waves {
		choice[input*len(n.Waves)+wave] = 3
	}
	chosen := graph.Reshape(graph.Const(x.Graph(), choice), n.Inputs, len(n.Waves))
	waves := graph.Sin(engine.Affine(x, graph.Mul(chosen, w[frequencies]), w[phases]))
	h := graph.Add(graph.DotProduct(waves, w[waveBlock]), engine.Affine(x, w[inputBlock], w[firstBias]))
	for layer := laterLayers; layer < len(w); layer += 2 {
		// SiLU, written with the tanh that XLA vectorizes.
		half := graph.MulScalar(h, 0.5)
		h = engine.Affine(graph.Mul(half, graph.OnePlus(graph.Tanh(half))), w[layer], w[layer+1])
	}
	return h
}

// batch returns the inputs, the targets, and a column for each fold that is 1 where the fold trains on the row.
func batch(d Data, foldOf, rows []int) []*tensors.Tensor {
	var x, y []float32
	trains := slices.Repeat([]float32{1}, len(rows)*folds)
	for k, i := range rows {
		x, y = engine.AppendFloats(x, d.X[i]), append(y, float32(d.Y[i]))
		trains[k*folds+foldOf[i]] = 0
	}
	return []*tensors.Tensor{engine.Matrix(x, len(rows)), engine.Matrix(y, len(rows)), engine.Matrix(trains, len(rows))}
}

func (n Networks) loss(weights, batch []*graph.Node, tolerance, penalty float64) *graph.Node {
	var outputs, blocks []*graph.Node
	for w := range slices.Chunk(weights, len(weights)/folds) {
		outputs, blocks = append(outputs, n.forward(w, batch[0])), append(blocks, w[waveBlock], w[inputBlock])
	}
	errs := graph.Sub(graph.Concatenate(outputs, 1), batch[1])
	fit := graph.ReduceAllMean(graph.Mul(batch[2], graph.Sqrt(graph.AddScalar(graph.Square(errs), tolerance*tolerance))))
	// A penalty on the length of each input's and wave's weights switches off those that do not matter.
	lengths := graph.Sqrt(graph.AddScalar(graph.ReduceSum(graph.Square(graph.Concatenate(blocks, 0)), 1), 1e-6))
	return graph.Add(fit, graph.MulScalar(graph.ReduceAllSum(lengths), penalty/folds))
}

func (n Networks) with(weights engine.Weights) Networks {
	n.Weights = weights
	return n
}

func (n Networks) program() (*engine.Program, error) {
	return engine.NewProgram(func(args []*graph.Node) []*graph.Node {
		return []*graph.Node{n.forward(n.layout().Unpack(args[0]), args[1])}
	})
}

// add adds one fold's predictions at some rows of x to the same rows of sums.
func (n Networks) add(sums []float64, program *engine.Program, fold int, x [][]float64, rows []int) error {
	size := len(n.Weights) / folds
	weights := engine.Tensor([]float32(n.Weights[fold*size:(fold+1)*size]), size)
	defer engine.Free(weights)
	padded, values := make([]float32, chunkRows*n.Inputs), make([]float32, chunkRows)
	for chunk := range slices.Chunk(rows, chunkRows) {
		for k, i := range chunk {
			engine.AppendFloats(padded[:k*n.Inputs], x[i])
		}
		outputs, err := program.Run([]*tensors.Tensor{weights}, engine.Matrix(padded, chunkRows))
		if err != nil {
			return err
		}
		if err := engine.Take(values, outputs[0]); err != nil {
			return err
		}
		for k, i := range chunk {
			sums[i] += float64(values[k])
		}
	}
	return nil
}

// heldOut predicts some rows of x, each by the network that did not train on it.
func (n Networks) heldOut(program *engine.Program, x [][]float64, foldOf, rows []int) ([]float64, error) {
	predictions := make([]float64, len(x))
	for fold := range folds {
		own := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return foldOf[i] != fold })
		if err := n.add(predictions, program, fold, x, own); err != nil {
			return predictions, err
		}
	}
	return predictions, nil
}

// Predict returns the networks' mean at each row.
func (n Networks) Predict(ctx context.Context, x [][]float64) ([]float64, error) {
	program, err := n.program()
	if err != nil {
		return nil, err
	}
	defer program.Close()
	means := make([]float64, len(x))
	for rows := range slices.Chunk(EveryFew(len(x), len(x)), 32*chunkRows) {
		for fold := range folds {
			if err := errors.Join(ctx.Err(), n.add(means, program, fold, x, rows)); err != nil {
				return nil, err
			}
		}
	}
	for i := range means {
		means[i] /= folds
	}
	return means, nil
}

// Validate reports networks that cannot predict from so many inputs.
func (n Networks) Validate(inputs int) error {
	if n.Inputs != inputs || n.Width < 1 || n.Width > 2048 || n.Depth < 1 || n.Depth > 32 ||
		len(n.Waves) < 1 || len(n.Waves) > 2048 || slices.Min(n.Waves) < 0 || slices.Max(n.Waves) >= inputs {
		return errors.New("the networks' sizes are out of range")
	}
	return n.Weights.Validate(slices.Repeat(n.layout(), folds))
}
