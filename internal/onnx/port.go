package onnx

import (
	"fmt"
	"math"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

// port is an input or an output. Its first axis is the rows, and an axis of −1 takes any length.
type port struct {
	name  string
	shape ort.Shape
	kind  ort.TensorElementDataType
}

func portsOf(infos []ort.InputOutputInfo) []port {
	ports := make([]port, len(infos))
	for i, info := range infos {
		ports[i] = port{name: info.Name, shape: info.Dimensions, kind: info.DataType}
	}
	return ports
}

func (p port) isWhole() bool {
	return p.kind == ort.TensorElementDataTypeInt64 || p.kind == ort.TensorElementDataTypeInt32
}

func (p port) isReal() bool {
	return p.kind == ort.TensorElementDataTypeFloat || p.kind == ort.TensorElementDataTypeDouble
}

func (p port) typeName() string {
	return strings.ToLower(strings.TrimPrefix(p.kind.String(), "ONNX_TENSOR_ELEMENT_DATA_TYPE_"))
}

// width returns the number of values in a row, or 0 if the file leaves that open.
func (p port) width() int {
	width := 1
	for axis := 1; axis < len(p.shape); axis++ {
		width *= max(0, int(p.shape[axis]))
	}
	return width
}

// fixedRows returns the number of rows that it was exported for, or 0 if it takes any.
func (p port) fixedRows() int {
	if len(p.shape) == 0 {
		return 0
	}
	return max(0, int(p.shape[0]))
}

// shapeFor returns the shape for some rows of a given width. The last open axis takes what the fixed ones leave.
func (p port) shapeFor(rows, width int) ort.Shape {
	shape := slices.Clone(p.shape)
	shape[0] = int64(rows)
	open, rest := 0, int64(width)
	for axis := 1; axis < len(shape); axis++ {
		if shape[axis] <= 0 {
			shape[axis] = 1
			open = axis
		}
		rest /= shape[axis]
	}
	if open > 0 {
		shape[open] = rest
	}
	return shape
}

// value converts some rows to the input's type and shape. The caller destroys the result.
func (p port) value(values []float64, rows int) (ort.Value, error) {
	switch p.kind {
	case ort.TensorElementDataTypeFloat:
		return newValue[float32](p, values, rows)
	case ort.TensorElementDataTypeDouble:
		return newValue[float64](p, values, rows)
	case ort.TensorElementDataTypeInt64:
		return newValue[int64](p, values, rows)
	case ort.TensorElementDataTypeInt32:
		return newValue[int32](p, values, rows)
	}
	return nil, fmt.Errorf("its input %q is %s: export it with float32, float64, int32 or int64", p.name, p.typeName())
}

func newValue[T float32 | float64 | int32 | int64](p port, values []float64, rows int) (ort.Value, error) {
	whole := p.isWhole()
	data := make([]T, len(values))
	for i, v := range values {
		if whole {
			v = math.Round(v)
		}
		data[i] = T(v)
	}
	if len(p.shape) == 0 {
		return ort.NewScalar(data[0])
	}
	return ort.NewTensor(p.shapeFor(rows, len(values)/rows), data)
}

// floatsOf returns an output's values.
func floatsOf(value ort.Value) []float64 {
	switch tensor := value.(type) {
	case *ort.Tensor[float64]:
		return tensor.GetData()
	case *ort.Tensor[float32]:
		values := make([]float64, len(tensor.GetData()))
		for i, v := range tensor.GetData() {
			values[i] = float64(v)
		}
		return values
	}
	return nil
}
