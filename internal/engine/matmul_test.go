package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"gonum.org/v1/gonum/mat"
)

func evaluate(t *testing.T, build func([]*graph.Node) []*graph.Node, args ...*tensors.Tensor) (results [][]float32) {
	t.Helper()
	program, err := NewProgram(build)
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	outputs, err := program.Run(args)
	if err != nil {
		t.Fatal(err)
	}
	for _, output := range outputs {
		results = append(results, tensors.MustCopyFlatData[float32](output))
	}
	return results
}

func randomMatrix(rows, cols int) (*tensors.Tensor, *mat.Dense) {
	random, values := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), make([]float64, rows*cols)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return Matrix(AppendFloats(nil, values), rows), mat.NewDense(rows, cols, values)
}

// The plugin has a product of its own. These shapes reach its whole and partial tiles, and its blocks in depth.
func TestProductsMatchGonum(t *testing.T) {
	for _, size := range [][3]int{{96, 128, 128}, {77, 301, 45}, {513, 40, 130}, {51, 600, 17}, {301, 160, 192}} {
		rows, depth, cols := size[0], size[1], size[2]
		x, xs := randomMatrix(rows, depth)
		w, ws := randomMatrix(depth, cols)
		v, vs := randomMatrix(rows, cols)
		got := evaluate(t, func(a []*graph.Node) []*graph.Node {
			return []*graph.Node{graph.DotProduct(a[0], a[1]),
				graph.DotGeneral(a[2], []int{1}, nil, a[1], []int{1}, nil), graph.DotGeneral(a[0], []int{0}, nil, a[2], []int{0}, nil)}
		}, x, w, v)
		for n, factors := range [][2]mat.Matrix{{xs, ws}, {vs, ws.T()}, {xs.T(), vs}} {
			var want mat.Dense
			want.Mul(factors[0], factors[1])
			for i, value := range want.RawMatrix().Data {
				if !(math.Abs(float64(got[n][i])-value) < 1e-3) {
					t.Fatalf("size %v, product %d, entry %d: got %g, want %g", size, n, i, got[n][i], value)
				}
			}
		}
	}
}

func TestDropoutMasksAreFairAndIndependent(t *testing.T) {
	const rows, width, rate = 4000, 32, 0.3
	random, seeds := rand.New(rand.NewPCG(1, 1)), make([]uint32, rows)
	for i := range seeds {
		seeds[i] = random.Uint32()
	}
	masks := evaluate(t, func(a []*graph.Node) []*graph.Node {
		ones := graph.OnesLike(a[0])
		return []*graph.Node{graph.Concatenate([]*graph.Node{Dropout(ones, a[1], 0, rate), Dropout(ones, a[1], 1, rate)}, 1)}
	}, Matrix(make([]float32, rows*width), rows), Matrix(seeds, rows))[0]
	// Each entry has the mean 1 and the variance rate/(1 − rate), and no two columns covary.
	for a := range 2 * width {
		for b := range a + 1 {
			product, want := 0.0, 0.0
			for i := range rows {
				product += float64((masks[i*2*width+a]-1)*(masks[i*2*width+b]-1)) / rows
			}
			if a == b {
				want = rate / (1 - rate)
			}
			if math.Abs(product-want) > 5*rate/(1-rate)/math.Sqrt(rows) {
				t.Fatalf("columns %d and %d have the covariance %g, want %g", a, b, product, want)
			}
		}
	}
}
