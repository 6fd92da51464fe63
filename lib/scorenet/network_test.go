package scorenet

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// plainHead is C.1 as it is written, for one row and in float64, with none of the fast paths.
func plainHead(n *Network, t float64, y, x []float64) []float64 {
	matrices := n.layout().Split(n.Weights)
	affine := func(input []float64, w, b []float32) []float64 {
		output := make([]float64, len(b))
		for j := range output {
			output[j] = float64(b[j])
			for i, v := range input {
				output[j] += v * float64(w[i*len(b)+j])
			}
		}
		return output
	}
	relu := func(h []float64) []float64 {
		for j := range h {
			h[j] = max(h[j], 0)
		}
		return h
	}
	features := make([]float64, 2*n.Recipe.Frequencies)
	for f := range n.Recipe.Frequencies {
		features[f], features[n.Recipe.Frequencies+f] = math.Sincos(math.Ldexp(math.Log(ou.NoiseSD(t)), f))
	}
	var joined []float64
	for encoder, input := range [][]float64{features, x, y} {
		joined = append(joined, relu(affine(input, matrices[2*encoder], matrices[2*encoder+1]))...)
	}
	var first []float32
	for block := tBlock; block <= productBlock; block++ {
		first = append(first, matrices[block]...)
	}
	for j := range n.Recipe.Width {
		joined = append(joined, joined[j]*joined[n.Recipe.Width+j])
	}
	h := affine(joined, first, matrices[firstBias])
	for layer := laterLayers; layer < len(matrices); layer += 2 {
		h = affine(relu(h), matrices[layer], matrices[layer+1])
	}
	return h
}

func TestFastPathsMatchThePlainNetwork(t *testing.T) {
	for _, dim := range []int{1, 2} {
		const inputs, times, time = 3, 4, 0.37
		random := rand.New(rand.NewPCG(uint64(dim), 0))
		n := &Network{Recipe: Standard(), XScale: dataset.Identity(5), YScale: dataset.Identity(dim)}
		n.Recipe.Width, n.Recipe.Times = 20, times
		n.Weights = n.layout().Random(random)
		for i := range n.Weights {
			n.Weights[i] *= 2.5 // so that the output depends strongly on every input
		}
		x, y, owners, logNoise := make([]float64, inputs*5), make([]float64, inputs*times*dim), make([]int32, inputs*times),
			make([]float32, inputs*times)
		for _, values := range [][]float64{x, y} {
			for i := range values {
				values[i] = 2 * random.NormFloat64()
			}
		}
		for row := range owners {
			owners[row], logNoise[row] = int32(row/times), float32(math.Log(ou.NoiseSD(time)))
		}
		score := n.Score()
		args := []*tensors.Tensor{engine.Matrix(x, inputs), engine.Matrix(y, len(owners)), engine.Matrix(owners, len(owners)),
			engine.Matrix(logNoise, len(owners))}
		for _, w := range score.Weights {
			args = append(args, engine.Tensor(w.Values, w.Dims...))
		}
		program, err := engine.NewProgram(func(a []*graph.Node) []*graph.Node {
			single := func(node *graph.Node) *graph.Node { return graph.ConvertDType(node, a[3].DType()) }
			q := ou.Query{T: graph.Const(a[0].Graph(), time), X: a[0], Y: a[1], Owner: a[2], Weights: a[4:]}
			clock, _ := score.Clock(time)
			for _, value := range clock {
				q.Clock = append(q.Clock, graph.Const(a[0].Graph(), value))
			}
			sampling := score.Graph(q)
			return []*graph.Node{single(graph.MulScalar(sampling, ou.NoiseSD(time))),
				layers{n.Recipe, a[4:]}.train(a[3], single(a[1]), single(a[0]), nil)}
		})
		if err != nil {
			t.Fatal(err)
		}
		outputs, err := program.Run(args)
		if err != nil {
			t.Fatal(err)
		}
		for path, name := range []string{"sampling", "training"} {
			got := tensors.MustCopyFlatData[float32](outputs[path])
			for row, owner := range owners {
				for j, want := range plainHead(n, time, y[row*dim:(row+1)*dim], x[owner*5:(owner+1)*5]) {
					if !(math.Abs(float64(got[row*dim+j])-want) < 1e-4*(1+math.Abs(want))) {
						t.Errorf("%s, %d responses, row %d: got %g, want %g", name, dim, row, got[row*dim+j], want)
					}
				}
			}
		}
	}
}

func TestBadRecipesNameTheSetting(t *testing.T) {
	for want, change := range map[string]func(*Recipe){
		"Width": func(r *Recipe) { r.Width = 0 }, "Dropout =": func(r *Recipe) { r.Dropout = 1 },
		"DropoutAt": func(r *Recipe) { r.DropoutAt = "middle" }, "Delta": func(r *Recipe) { r.Delta = r.Horizon },
		"Steps": func(r *Recipe) { r.Steps = 0 }, "LearningRate": func(r *Recipe) { r.LearningRate = math.NaN() },
	} {
		recipe := Paper()
		change(&recipe)
		if _, err := Train(t.Context(), dataset.Splits{}, recipe); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
