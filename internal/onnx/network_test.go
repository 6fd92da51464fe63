package onnx_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/varpath/varpath/internal/onnx"
	"github.com/varpath/varpath/lib/dataset"
)

// The tests write their models with the field numbers of onnx.proto.

type message []byte

func field(number protowire.Number, parts ...message) message {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func text(number protowire.Number, value string) message { return field(number, message(value)) }

func whole(number protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value))
}

const float32Type, int64Type, float16Type, rows = 1, 7, 10, -1

func port(number protowire.Number, name string, kind int, dims ...int) message {
	var shape message
	for _, dim := range dims {
		if dim == rows {
			shape = append(shape, field(1, text(2, "rows"))...)
		} else {
			shape = append(shape, field(1, whole(1, dim))...)
		}
	}
	return field(number, text(1, name), field(2, field(1, whole(1, kind), field(2, shape))))
}

func input(name string, dims ...int) message  { return port(11, name, float32Type, dims...) }
func output(name string, dims ...int) message { return port(12, name, float32Type, dims...) }

// node reads a line such as "c = Add a b".
func node(line string, attributes ...message) message {
	results, call, _ := strings.Cut(line, "=")
	words := strings.Fields(call)
	parts := append(attributes, text(4, words[0]))
	for _, name := range words[1:] {
		parts = append(parts, text(1, name))
	}
	for name := range strings.FieldsSeq(results) {
		parts = append(parts, text(2, name))
	}
	return field(1, parts...)
}

func wholeAttribute(name string, value int) message {
	return field(5, text(1, name), whole(3, value), whole(20, 2))
}

func realAttribute(name string, value float32) message {
	number := protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(value))
	return field(5, text(1, name), number, whole(20, 1))
}

func bytesOf(value float32) message {
	return binary.LittleEndian.AppendUint32(nil, math.Float32bits(value))
}

func weight(name string, content ...message) message {
	return field(5, slices.Concat(content...), whole(1, 1), whole(2, float32Type), text(8, name))
}

func external(location string) message {
	return slices.Concat(field(13, text(1, "location"), text(2, location)), whole(14, 1))
}

func write(t *testing.T, path string, content []byte) string {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func model(t *testing.T, opset int, graph ...message) string {
	content := slices.Concat(whole(1, 8), field(8, whole(2, opset)), field(7, slices.Concat(graph...), text(2, "test")))
	return write(t, filepath.Join(t.TempDir(), "model.onnx"), content)
}

// usual has the inputs t, y and x, of one number each.
var usual = slices.Concat(input("t", rows, 1), input("y", rows, 1), input("x", rows, 1))

// run returns the last of 700 equal rows at the time 2.6, where each coordinate of y is 10.
func run(path string, names onnx.Names, x ...float64) ([]float64, error) {
	const count = 700
	n, err := onnx.Open(path, names, 0)
	if err != nil {
		return nil, err
	}
	plain, _ := n.Standardizing(dataset.Scale{})
	if _, err := plain.Condition(x); err != nil {
		return nil, err
	}
	values, err := n.Run(2.6, slices.Repeat([]float64{10}, count*n.Dim), slices.Repeat([][]float64{x}, count))
	if err != nil {
		return nil, err
	}
	return values[len(values)-n.Dim:], nil
}

func TestEachInputGetsItsOwnValues(t *testing.T) {
	// affine computes y·t − x.
	affine := func(t, y, x string) message {
		return slices.Concat(node("p = Mul "+y+" "+t), node("out = Sub p "+x))
	}
	columns := func(names ...string) (graph message) {
		for _, name := range names {
			graph = append(graph, input(name, rows, 1)...)
		}
		return append(graph, output("out", rows, 1)...)
	}
	for name, c := range map[string]struct {
		opset   int
		graph   []message
		x, want []float64
	}{
		"any order": {17, []message{columns("x", "y", "t"), affine("t", "y", "x")}, []float64{1}, []float64{25}},
		"diffusers": {17, []message{columns("sample", "timestep", "cond"), affine("timestep", "sample", "cond")},
			[]float64{1}, []float64{25}},
		"x as the sample": {17, []message{columns("t", "x", "context"), affine("t", "x", "context")}, []float64{1}, []float64{25}},
		"y as the input":  {17, []message{columns("x_t", "time", "y"), affine("time", "x_t", "y")}, []float64{1}, []float64{25}},
		"no x":            {17, []message{columns("t", "x"), node("out = Mul x t")}, []float64{1}, []float64{26}},
		"one time for all rows, and a vector": {17, []message{input("t"), input("a", rows, 2), input("b", rows, 1), output("out", rows, 2),
			affine("t", "a", "b")}, []float64{1}, []float64{25, 25}},
		"three axes": {17, []message{input("t", 1), input("y", rows, 1, 2), input("x", rows, 1, 2), output("out", rows, 1, 2),
			affine("t", "y", "x")}, []float64{1, 2}, []float64{25, 24}},
		"fixed rows": {17, []message{input("t", 3, 1), input("y", 3, 1), input("x", 3, 1), output("out", 3, 1),
			affine("t", "y", "x")}, []float64{1}, []float64{25}},
		"a whole time, rounded": {17, []message{port(11, "n", int64Type, rows, 1), columns("y", "x"),
			node("t = Cast n", wholeAttribute("to", float32Type)), affine("t", "y", "x")}, []float64{1}, []float64{29}},
		"two inputs for x": {17, []message{columns("a", "y_t", "b", "t"), node("d = Div a b"), affine("t", "y_t", "d")},
			[]float64{6, 2}, []float64{23}},
		"a weight listed as an input": {17, []message{usual, input("w", 1), weight("w", field(9, bytesOf(3))), output("out", rows, 1),
			affine("w", "y", "x")}, []float64{1}, []float64{29}},
		"Clip before opset 11": {9, []message{usual, output("out", rows, 1),
			node("out = Clip y", realAttribute("min", -1), realAttribute("max", 4))}, []float64{1}, []float64{4}},
		"Split before opset 13": {11, []message{usual, output("out", rows, 1), node("all = Concat t x y", wholeAttribute("axis", 1)),
			node("rest out = Split all", wholeAttribute("axis", 1), field(5, text(1, "split"), whole(8, 2), whole(8, 1), whole(20, 7)))},
			[]float64{1}, []float64{10}},
	} {
		got, err := run(model(t, c.opset, c.graph...), onnx.Names{}, c.x...)
		if err != nil || !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: got %g and %v, want %g", name, got, err, c.want)
		}
	}
}

func TestAModelThatCannotBeRunIsNamed(t *testing.T) {
	out := output("out", rows, 1)
	for cause, graph := range map[string][]message{
		"the time with --t-name": {input("a", rows, 1), input("b", rows, 1), out, node("out = Add a b")},
		"response with --y-name": {input("t", rows), input("a", rows, 1), input("b", rows, 1), out, node("out = Add a b")},
		"has 2 numbers a row": {input("t", rows), input("sample", rows, 1), output("out", rows, 2),
			node("out = Concat sample sample", wholeAttribute("axis", 1))},
		"takes whole numbers": {input("t", rows), input("y", rows, 1), port(11, "label", int64Type, rows), out, node("out = Neg y")},
		"export the model in": {input("t", rows), port(11, "y", float16Type, rows, 1), out,
			node("out = Cast y", wholeAttribute("to", 1))},
		"take the length 3":     {input("t", rows), input("y", rows, 1), input("x", rows, 3), out, node("out = Neg y")},
		"call model.eval()":     {usual, out, node("out = RandomNormalLike y")},
		"two different outputs": {usual, out, node("mean = ReduceMean y"), node("out = Sub y mean")},
	} {
		if _, err := run(model(t, 17, graph...), onnx.Names{}, 0.5); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestExternalWeightsComeOnlyFromTheModelsFolder(t *testing.T) {
	with := func(location string) string {
		return model(t, 17, usual, output("out", rows, 1), weight("w", external(location)), node("out = Mul y w"))
	}
	path := with("weights.bin")
	weights := filepath.Join(filepath.Dir(path), "weights.bin")
	refused := func(path, cause string) {
		t.Helper()
		if _, err := onnx.Open(path, onnx.Names{}, 0); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	refused(path, "copy that file too")

	var hashes []string
	for _, w := range []float32{2, 3} {
		write(t, weights, bytesOf(w))
		if got, err := run(path, onnx.Names{}, 0); err != nil || got[0] != 10*float64(w) {
			t.Fatalf("got %g and %v", got, err)
		}
		n, _ := onnx.Open(path, onnx.Names{}, 0)
		hashes = append(hashes, n.Hash)
	}
	if hashes[0] == hashes[1] {
		t.Error("the hash does not follow the weights")
	}

	// Each call of with makes a folder beside the others.
	refused(with(filepath.Join("..", filepath.Base(filepath.Dir(path)), "weights.bin")), "own folder")
	refused(with(weights), "own folder")
	linked := with("link.bin")
	if err := os.Symlink(weights, filepath.Join(filepath.Dir(linked), "link.bin")); err != nil {
		t.Fatal(err)
	}
	refused(linked, "own folder")

	if err := os.Truncate(weights, onnx.MaxBytes); err != nil {
		t.Fatal(err)
	}
	refused(path, "the limit is 4 GiB")
}
