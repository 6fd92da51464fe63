package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/lib/dataset"
)

// chunkRows is the number of rows in one call of the runtime. It keeps a small network's activations in the cache.
const chunkRows = 512

// cores has a place for each call that may run at once. Every further one would only take a thread.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

// Network is a loaded file. Several goroutines may use it at once.
type Network struct {
	// Hash is that of the file and its external weights.
	Hash string
	// Dim is the length of the response.
	Dim int

	roles
	session *ort.DynamicAdvancedSession
}

// Open loads a file. The length of the response is the file's, and dim only if the file leaves it open.
func Open(path string, names Names, dim int) (*Network, error) {
	hash, err := fingerprint(path)
	if err != nil {
		return nil, err
	}
	if _, err := Load(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	// The cores share out the rows, so one call gets one thread.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetLogSeverityLevel(ort.LoggingLevelFatal)); err != nil {
		return nil, err
	}
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as ONNX: %s", runtimeCause(err))
	}
	n := &Network{Hash: hash}
	if n.roles, err = findRoles(portsOf(inputs), portsOf(outputs), names); err != nil {
		return nil, err
	}
	n.Dim = cmp.Or(n.y.width(), n.output.width(), dim, 1)
	if err := n.checkPorts(); err != nil {
		return nil, err
	}
	n.session, err = ort.NewDynamicAdvancedSession(path, portNames(n.inputs()), []string{n.output.name}, options)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as ONNX: %s", runtimeCause(err))
	}
	// A score is a value that nobody closes.
	runtime.AddCleanup(n, func(session *ort.DynamicAdvancedSession) { _ = session.Destroy() }, n.session)
	return n, n.checkRepeatable()
}

// runtimeCause drops the binding's own prefixes from an error.
func runtimeCause(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return strings.TrimSpace(err.Error())
}

func (r roles) inputs() []port { return append([]port{r.time, r.y}, r.x...) }

func (n *Network) checkPorts() error {
	for _, p := range []port{n.y, n.output} {
		if !p.isReal() {
			return fmt.Errorf("its %q is %s: export the model in float32", p.name, p.typeName())
		}
	}
	open := 0
	for _, p := range n.inputs()[1:] {
		if len(p.shape) == 0 {
			return fmt.Errorf("its input %q has no axis for the rows: export it with an example of the shape [rows, values]", p.name)
		}
		if p.width() == 0 && p.name != n.y.name {
			open++
		}
	}
	switch {
	case open > 1:
		return fmt.Errorf("several of its inputs %q have no fixed width: export it with only the rows dynamic", portNames(n.x))
	case n.time.width() > 1:
		return fmt.Errorf("its input %q takes %d numbers a row, so it is not the time: name that with --t-name, "+
			"or export the time's embedding as a part of the model", n.time.name, n.time.width())
	case n.output.width() != 0 && n.output.width() != n.Dim:
		return fmt.Errorf("its output %q has %d numbers a row, and its input %q has %d: check --output and --y-name. "+
			"For a model that also learns its variance, use varpath check", n.output.name, n.output.width(), n.y.name, n.Dim)
	}
	return nil
}

// Names returns the roles that were given or found.
func (n *Network) Names() Names {
	return Names{Time: n.time.name, Y: n.y.name, X: portNames(n.x), Output: n.output.name}
}

// WholeTime says that the time is an integer. It is then rounded.
func (n *Network) WholeTime() bool { return n.time.isWhole() }

// FixedRows returns the number of rows that the network was exported for, or 0 if it takes any.
func (n *Network) FixedRows() int {
	rows := n.y.fixedRows()
	for _, p := range n.x {
		rows = cmp.Or(rows, p.fixedRows())
	}
	if n.time.fixedRows() > 1 { // a single time may serve all rows
		return cmp.Or(rows, n.time.fixedRows())
	}
	return rows
}

// Swappable says that the inputs for y and x have one shape, so that only their names tell them apart.
func (n *Network) Swappable() bool {
	return len(n.x) == 1 && n.x[0].width() == n.Dim && n.x[0].isReal()
}

// InputLength returns the length of x, or the least length if the file leaves it open. It is 0 for a network that takes no x.
func (n *Network) InputLength() (length int) {
	for _, width := range n.widths(0) {
		length += width
	}
	return length
}

// Standardizing returns the network for inputs in the data's units. With an empty scale, it gets them as they are.
func (n *Network) Standardizing(scale dataset.Scale) (denoise.Plain, error) {
	standardizes := scale.Mean != nil || scale.SD != nil
	if standardizes {
		if err := cmp.Or(scale.Validate(len(scale.Mean)), n.checkLength(len(scale.Mean))); err != nil {
			return denoise.Plain{}, fmt.Errorf("--x-mean and --x-sd: %w", err)
		}
	}
	condition := func(x []float64) ([]float64, error) {
		if err := cmp.Or(n.checkLength(len(x)), dataset.CheckRow(x, cmp.Or(len(scale.Mean), len(x)))); err != nil {
			return nil, err
		}
		if standardizes {
			x = scale.Standardize(x)
		}
		return x, n.checkWhole(x)
	}
	return denoise.Plain{Length: n.Dim, Condition: condition, Run: n.Run}, nil
}

// checkLength reports an x that does not fit. A network with no input for x ignores it.
func (n *Network) checkLength(length int) error {
	total := 0
	for _, width := range n.widths(length) {
		total += width
	}
	if len(n.x) > 0 && total != length {
		return fmt.Errorf("x has the length %d, and the model's %q take the length %d", length, portNames(n.x), total)
	}
	return nil
}

func (n *Network) checkWhole(x []float64) error {
	widths := n.widths(len(x))
	for i, p := range n.x {
		part := x[:widths[i]]
		x = x[widths[i]:]
		if p.isWhole() && slices.ContainsFunc(part, func(v float64) bool { return v != math.Round(v) }) {
			return fmt.Errorf("the model's input %q takes whole numbers, and it would get %g", p.name, part)
		}
	}
	return nil
}

// widths shares an x of some length among the inputs that take it.
func (n *Network) widths(length int) []int {
	widths := make([]int, len(n.x))
	for i, p := range n.x {
		widths[i] = p.width()
		length -= widths[i]
	}
	if open := slices.Index(widths, 0); open >= 0 {
		widths[open] = max(1, length)
	}
	return widths
}

// Run returns the output at one time, for rows of y that lie end to end. Each row has its x, as the network takes it.
func (n *Network) Run(time float64, y []float64, x [][]float64) ([]float64, error) {
	size := cmp.Or(n.FixedRows(), chunkRows)
	if len(x) <= size {
		return n.runChunk(time, y, x)
	}
	output := make([]float64, len(y))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < len(x); first += size {
		end := min(first+size, len(x))
		group.Go(func() error {
			some, err := n.runChunk(time, y[first*n.Dim:end*n.Dim], x[first:end])
			copy(output[first*n.Dim:], some)
			return err
		})
	}
	return output, group.Wait()
}

func (n *Network) runChunk(time float64, y []float64, x [][]float64) ([]float64, error) {
	if len(x) == 0 {
		return nil, nil
	}
	cores <- struct{}{}
	defer func() { <-cores }()
	rows := cmp.Or(n.FixedRows(), len(x))
	columns := n.columns(time, y, x, rows)
	values := make([]ort.Value, 0, len(columns)+1)
	defer func() {
		for _, value := range values {
			_ = value.Destroy()
		}
		runtime.KeepAlive(n)
	}()
	for i, p := range n.inputs() {
		value, err := p.value(columns[i], cmp.Or(p.fixedRows(), rows))
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	results := []ort.Value{nil}
	if err := n.session.Run(values, results); err != nil {
		return nil, fmt.Errorf("the model failed at the time %g, with %d rows: %s", time, rows, runtimeCause(err))
	}
	values = append(values, results[0])
	output := floatsOf(results[0])
	if len(output) != rows*n.Dim {
		return nil, fmt.Errorf("the model's output has the shape %v for %d rows of %d numbers", results[0].GetShape(), rows, n.Dim)
	}
	return output[:len(y)], nil
}

// columns returns the values of each input. The last row is repeated up to the given number of rows.
func (n *Network) columns(time float64, y []float64, x [][]float64, rows int) [][]float64 {
	lastY := y[len(y)-n.Dim:]
	columns := [][]float64{
		slices.Repeat([]float64{time}, cmp.Or(n.time.fixedRows(), rows)),
		slices.Concat(y, slices.Repeat(lastY, rows-len(x))),
	}
	first := 0
	for _, width := range n.widths(len(x[0])) {
		column := make([]float64, 0, rows*width)
		for row := range rows {
			column = append(column, x[min(row, len(x)-1)][first:first+width]...)
		}
		columns = append(columns, column)
		first += width
	}
	return columns
}

// checkRepeatable reports a network whose output for a row is random, or depends on the other rows.
func (n *Network) checkRepeatable() error {
	x := make([]float64, n.InputLength())
	const rows = 8
	var outputs [2][]float64
	for trial := range outputs {
		y := make([]float64, rows*n.Dim)
		for i := range y {
			y[i] = math.Cos(float64(i))
			if i >= len(y)/2 {
				y[i] += float64(trial) // the first half of the rows is the same in both trials
			}
		}
		output, err := n.Run(1, y, slices.Repeat([][]float64{x}, rows))
		if err != nil {
			return nil // the fault may lie in this made-up input, and a real one will tell
		}
		outputs[trial] = output[:len(y)/2]
	}
	for i, first := range outputs[0] {
		if math.Abs(outputs[1][i]-first) > 1e-4*(1+math.Abs(first)) {
			return errors.New("the model gives one row two different outputs, as dropout and batch normalization do in training: " +
				"call model.eval() before you export it")
		}
	}
	return nil
}
