package study

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/internal/engine"
	"github.com/varpath/varpath/lib/internal/seed"
	"github.com/varpath/varpath/lib/internal/store"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Tasks, scores and solvers hold functions, which a notebook cell may redefine under the same name.
// In a key they count by what they give on probe inputs.

func resultKey(name string, parts []any) (key store.Key, err error) {
	err = engine.Guard(func() error {
		plain, err := fingerprint(parts)
		if err == nil {
			key, err = store.NewKey("result", name, resultVersion, name, plain)
		}
		return err
	})
	return key, err
}

// fingerprint returns plain data that stands for a part of a key.
func fingerprint(part any) (any, error) {
	switch part := part.(type) {
	case engine.Weights:
		return weightsPrint(part), nil
	case dataset.Splits:
		if err := part.Validate(); err != nil {
			return nil, err
		}
		return []any{part.XScale, part.YScale, setPrint(part, part.Train), setPrint(part, part.Validation), setPrint(part, part.Test)}, nil
	case oracle.Task:
		return taskPrint(part)
	case solver.Solver:
		grid, _ := ou.Schedule{Horizon: 30}.Grid(50)
		return solverPrint(part, grid)
	case chain.Problem:
		return problemPrint(part)
	case ou.Score:
		return nil, errors.New("a score is known by what it gives at some inputs: put it in a chain.Problem")
	case []float64, [][]float64:
		return part, nil
	}
	return fingerprintInside(reflect.ValueOf(part))
}

func fingerprintInside(v reflect.Value) (any, error) {
	var parts []any
	add := func(name string, part reflect.Value) error {
		plain, err := fingerprint(part.Interface())
		parts = append(parts, name, plain)
		return err
	}
	var err error
	switch v.Kind() {
	case reflect.Invalid:
	case reflect.Pointer:
		if !v.IsNil() {
			return fingerprint(v.Elem().Interface())
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = add("", v.Index(i))
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if !v.Type().Field(i).IsExported() {
				return v.Interface(), nil // the store reads it as plain data, or refuses it
			}
			if !v.Field(i).IsZero() {
				err = add(v.Type().Field(i).Name, v.Field(i))
			}
		}
	default:
		return v.Interface(), nil
	}
	return parts, err
}

func weightsPrint(weights engine.Weights) string {
	data, _ := weights.MarshalBinary() // encoding float32 cannot fail
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// setPrint stands for a set in a key: its size and two random projections of its standardized values.
// Any edit moves them, and unlike a hash they survive the last-digit differences between platforms.
func setPrint(data dataset.Splits, set dataset.Set) [3]float64 {
	random := seed.New(0, seed.Fingerprint, 0, 0)
	sums := [3]float64{float64(set.Len())}
	add := func(row []float64, scale dataset.Scale) {
		for j, v := range row {
			v = (v - scale.Mean[j]) / scale.SD[j]
			sums[1] += v * (random.Float64() - 0.5)
			sums[2] += v * (random.Float64() - 0.5)
		}
	}
	for i := range set.X {
		add(set.X[i], data.XScale)
		add(set.Y[i], data.YScale)
	}
	return sums
}

// project is one random projection of some values, for the same reason.
func project(values []float64) float32 {
	random, sum := seed.New(0, seed.Fingerprint, 1, 0), 0.0
	for _, v := range values {
		sum += math.Asinh(v) * (random.Float64() - 0.5) // asinh keeps a huge value from drowning the others
	}
	return float32(sum)
}

func taskPrint(task oracle.Task) (any, error) {
	if task.Law == nil {
		return nil, fmt.Errorf("task %q has no Law", task.Name)
	}
	var values []float64
	for _, x := range task.Inputs(1009) {
		for _, c := range task.Law(x[0]) {
			values = append(append(values, c.Weight), c.Mean...)
			for _, row := range c.Cov {
				values = append(values, row...)
			}
		}
	}
	return []any{task.Name, task.Min, task.Max, project(values)}, nil
}

// solverPrint is the solver's name, which results carry, and every coefficient that it uses on the grid.
func solverPrint(s solver.Solver, grid ou.Grid) (any, error) {
	var values []float64
	for k := 1; k < len(grid); k++ {
		step, err := s.Tableau(grid[k], grid[k-1])
		if err != nil {
			return nil, err
		}
		values = append(append(values, step.Noise), step.Weights...)
		for _, stage := range step.Stages {
			values = append(append(values, stage.Time), stage.Weights...)
		}
	}
	return []any{s.Name, project(values)}, nil
}

func problemPrint(p chain.Problem) (any, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	score, err := scorePrint(p.Score, p.Inputs, p.Grid)
	parts := []any{score, p.Inputs, p.Grid, p.Start, p.Regression}
	for _, s := range p.Solvers {
		steps, stepErr := solverPrint(s, p.Grid)
		parts, err = append(parts, steps), errors.Join(err, stepErr)
	}
	return parts, err
}

// probeBackend needs no plugin and no compiler, so a stored result is found without loading XLA.
// Its operations run in turn, because parallel matrix products can fill its worker pool and deadlock.
var probeBackend = sync.OnceValues(func() (backends.Backend, error) { return simplego.New("ops_sequential") })

// scorePrint is the score's weights, its description of every input, and its values at every time of the
// grid on a spread of y. They are taken in float64, in which all platforms agree to the digits of a key.
func scorePrint(score ou.Score, inputs [][]float64, grid ou.Grid) (any, error) {
	const probeInputs, probeRows = 8, 32
	var conditions, x []float64
	for i, input := range inputs {
		condition, err := score.Condition(input)
		if err != nil {
			return nil, fmt.Errorf("input %d: %w", i, err)
		}
		conditions = append(conditions, condition...)
	}
	for i := range probeInputs {
		condition, _ := score.Condition(inputs[i*(len(inputs)-1)/(probeInputs-1)])
		x = append(x, condition...)
	}
	parts := []any{project(conditions)}
	var kept []*tensors.Tensor
	defer func() { engine.Free(kept...) }()
	for _, w := range score.Weights {
		wide := make([]float64, len(w.Values))
		for i, v := range w.Values {
			wide[i] = float64(v)
		}
		parts, kept = append(parts, weightsPrint(w.Values)), append(kept, engine.Tensor(wide, w.Dims...))
	}
	device, err := probeBackend()
	if err != nil {
		return nil, err
	}
	program := engine.NewProgramOn(device, func(args []*graph.Node) []*graph.Node {
		weights, rest := args[:len(kept)], args[len(kept):]
		return []*graph.Node{score.Graph(ou.Query{T: rest[0], X: rest[1], Owner: rest[2], Y: rest[3], Weights: weights})}
	})
	defer program.Close()
	random, values := seed.New(0, seed.Fingerprint, 2, 0), make([]float64, len(grid)*probeRows*score.Dim)
	for k, t := range grid {
		owners, y := make([]int32, probeRows), make([]float64, probeRows*score.Dim)
		for j := range y {
			owners[j/score.Dim], y[j] = int32(j/score.Dim%probeInputs), math.Sinh(7*(random.Float64()-0.5))
		}
		outputs, err := program.Run(kept, engine.Tensor([]float64{t}), engine.Matrix(x, probeInputs), engine.Matrix(owners, probeRows), engine.Matrix(y, probeRows))
		if err == nil {
			err = engine.Take(values[k*len(y):], outputs[0])
		}
		if err != nil {
			return nil, fmt.Errorf("evaluating the score: %w", err)
		}
	}
	return append(parts, project(values)), nil
}
