package adapt

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/onnx-gomlx/onnx"
	"github.com/gomlx/onnx-gomlx/onnx/parser"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/variables"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// ONNX describes a network in an ONNX file. The file cannot say how it was trained, so Process, Head and YScale are required.
type ONNX struct {
	Path    string
	Process process.Process
	Head    process.Head
	// T, Y and X name its inputs, and are "t", "y" and "x" by default. Each has any number of rows. The output is its first.
	T, Y, X string
	// TimeScale multiplies the process's time, for a network that counts it in steps. The default is 1.
	TimeScale float64
	// XScale standardizes x for the network. Without it, the network gets x in the data's units.
	XScale dataset.Scale
	// YScale is how the network's y was standardized. Results are in those units, so give the oracle the same.
	YScale dataset.Scale
}

// MaxONNXBytes is the largest size of an ONNX file, together with the weights that it keeps in Path + ".data".
const MaxONNXBytes = 64 << 20

// Score reads the file, and returns its network as an OU score.
func (o ONNX) Score() (score ou.Score, _ error) {
	err := engine.Guard(func() error {
		_, _, headErr := o.Head.Target(1, 1)
		_, _, processErr := o.Process.ToOU(o.Process.End / 2)
		if err := cmp.Or(processErr, headErr); err != nil {
			return err
		}
		n, err := o.read()
		if err == nil {
			score, err = o.Process.Score(o.Head, n.score()), n.try()
		}
		return err
	})
	if err != nil {
		return ou.Score{}, fmt.Errorf("%s: %w", o.Path, err)
	}
	return score, nil
}

// network is a parsed file.
type network struct {
	ONNX
	mutex     sync.Mutex
	model     onnx.Model
	inputs    map[string]shapes.Shape
	variables variables.List
	weights   engine.Weights
}

func (o ONNX) read() (_ *network, err error) {
	if err := o.YScale.Validate(len(o.YScale.Mean)); err != nil {
		return nil, fmt.Errorf("it needs the YScale that standardized its y, or dataset.Identity if none did: %w", err)
	}
	size := int64(0)
	for _, path := range []string{o.Path, o.Path + ".data"} {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size > MaxONNXBytes {
		return nil, fmt.Errorf("it has %d MiB, and the limit is %d", size>>20, MaxONNXBytes>>20)
	}
	o.T, o.Y, o.X, o.TimeScale = cmp.Or(o.T, "t"), cmp.Or(o.Y, "y"), cmp.Or(o.X, "x"), cmp.Or(o.TimeScale, 1)
	n := &network{ONNX: o, inputs: map[string]shapes.Shape{}}
	if n.model, err = parser.ParseFile(o.Path); err != nil {
		return nil, fmt.Errorf("it cannot be read as ONNX: %w", err)
	}
	defer func() { _ = n.model.Close() }()
	n.model.DisableFusion() // not every fused operation has a gradient
	if err := n.checkInputs(); err != nil {
		return nil, err
	}
	ctx := context.New()
	if err := n.model.VariablesToContext(ctx); err != nil {
		return nil, err
	}
	n.variables, n.weights, err = variables.Read(ctx, func(*context.Variable) bool { return true })
	return n, err
}

func (n *network) checkInputs() error {
	names, declared := n.model.Inputs()
	if len(names) != 3 || !slices.Contains(names, n.T) || !slices.Contains(names, n.Y) || !slices.Contains(names, n.X) {
		return fmt.Errorf("its inputs are %q, and it needs just three, named %q, %q and %q: set T, Y and X to their names",
			names, n.T, n.Y, n.X)
	}
	for i, name := range names {
		n.inputs[name] = declared[i]
	}
	if x := n.inputs[n.X]; n.XScale.Mean == nil && n.XScale.SD == nil {
		n.XScale = dataset.Identity(max(1, slices.Max(append([]int{1}, x.Dimensions[min(1, x.Rank()):]...))))
	}
	if err := n.XScale.Validate(len(n.XScale.Mean)); err != nil {
		return fmt.Errorf("the XScale: %w", err)
	}
	for i, name := range names {
		width := map[string]int{n.T: 1, n.Y: len(n.YScale.Mean), n.X: len(n.XScale.Mean)}[name]
		switch dims := declared[i].Dimensions; {
		case !declared[i].DType.IsFloat():
			return fmt.Errorf("its input %q is %s, and must be a floating-point number", name, declared[i].DType)
		case len(dims) > 0 && dims[0] != onnx.DynamicDim:
			return fmt.Errorf("its input %q has a fixed number of rows, %d: export it with a dynamic first axis", name, dims[0])
		case !slices.Equal(dims, []int{onnx.DynamicDim, width}) && (width > 1 || len(dims) > 1 || len(dims) == 0 && name != n.T):
			return fmt.Errorf("its input %q has the shape %v, where -1 is the rows, and the scales make it [-1 %d]", name, dims, width)
		}
	}
	return nil
}

// score is the network in its own time and scale, with its own head.
func (n *network) score() ou.Score {
	return ou.Score{
		Dim:     len(n.YScale.Mean),
		Weights: n.variables.Weights(n.weights),
		Condition: func(x []float64) ([]float64, error) {
			if err := dataset.CheckRow(x, len(n.XScale.Mean)); err != nil {
				return nil, err
			}
			return n.XScale.Standardize(x), nil
		},
		Graph: func(q ou.Query) *graph.Node { return n.call(q.Weights, q.T, q.Y, q.PerRow(q.X)) },
	}
}

func (n *network) call(weights []*graph.Node, t, y, x *graph.Node) *graph.Node {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if t = graph.MulScalar(t, n.TimeScale); n.inputs[n.T].Rank() > 0 {
		t = graph.BroadcastToDims(t, y.Shape().Dim(0), 1)
	}
	inputs := map[string]*graph.Node{}
	for i, name := range []string{n.T, n.Y, n.X} {
		if inputs[name] = graph.ConvertDType([]*graph.Node{t, y, x}[i], n.inputs[name].DType); n.inputs[name].Rank() == 1 {
			inputs[name] = graph.Reshape(inputs[name], -1)
		}
	}
	output := n.model.CallGraph(n.variables.Bind(y.Graph(), weights), y.Graph(), inputs)[0]
	if output.Shape().Size() != y.Shape().Size() {
		panic(fmt.Sprintf("its output has the shape %v for a y of %v", output.Shape().Dimensions, y.Shape().Dimensions))
	}
	return graph.ConvertDType(graph.Reshape(output, y.Shape().Dimensions...), y.DType())
}

// try builds the network and its slope without compiling them, so that an operation that GoMLX lacks is named at once.
func (n *network) try() error {
	device, err := backend.Get()
	if err != nil {
		return err
	}
	g := graph.NewGraph(device, "trial")
	defer g.Finalize()
	column := func(name string, width int) *graph.Node {
		return graph.Parameter(g, name, shapes.Make(dtypes.Float64, 7, width))
	}
	var weights []*graph.Node
	for i, shape := range n.variables.Layout() {
		weights = append(weights, graph.Parameter(g, fmt.Sprint(i), shapes.Make(dtypes.Float32, shape.Cols)))
	}
	y := column("y", len(n.YScale.Mean))
	graph.Gradient(graph.ReduceAllSum(n.call(weights, graph.Const(g, 0.5), y, column("x", len(n.XScale.Mean)))), y)
	return nil
}
