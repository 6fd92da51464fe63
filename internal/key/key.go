// Package key turns all that a result depends on into its address in the store.
//
// Tasks, scores and solvers hold functions, which a notebook cell may redefine under the same name.
// A score counts by its graph, a solver by its coefficients, and a task by its laws.
package key

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Result returns the key of a result that depends on some parts. Every field of a struct counts.
func Result(name string, parts ...any) (key store.Key, err error) {
	err = engine.Guard(func() error {
		var r reader
		plain, err := r.read(parts)
		if err != nil {
			return err
		}
		functions, err := r.functions()
		if err == nil {
			key, err = store.NewKey("result", name, name, plain, functions)
		}
		return err
	})
	return key, err
}

// Chains returns the solvers and the grids among some settings.
func Chains(settings any) ([]solver.Solver, []ou.Grid) {
	r := reader{skipScores: true}
	_, _ = r.read(settings) // Result reports settings that cannot be read
	return r.solvers, r.grids
}

// reader turns parts into plain data. It sets their solvers and tasks aside, with the grids and inputs
// that it meets, because those are where the functions will be called.
type reader struct {
	solvers []solver.Solver
	grids   []ou.Grid
	tasks   []oracle.Task
	inputs  []float64
	// skipScores saves the time of reading a graph, where only the solvers and the grids are wanted.
	skipScores bool
}

func (r *reader) read(part any) (any, error) {
	switch part := part.(type) {
	case engine.Weights:
		return weightsFingerprint(part), nil
	case ou.Label:
		return nil, nil // it changes no number
	case scorenet.Recipe:
		return r.readInside(reflect.ValueOf(part.Stored().Keyed()))
	case dataset.Splits:
		r.addInputs(part.Test.X)
		return splitsFingerprint(part)
	case oracle.Task:
		r.tasks = append(r.tasks, part)
		return []any{part.Name, part.Min, part.Max}, nil
	case solver.Solver:
		r.solvers = append(r.solvers, part)
		return part.Name, nil
	case ou.Grid:
		r.grids = append(r.grids, part)
		return part, nil
	case chain.Problem:
		if r.skipScores {
			return r.read([]any{part.Solvers, part.Grid})
		}
		if err := part.Validate(); err != nil {
			return nil, err
		}
		score, err := scoreFingerprint(part)
		part.Score = ou.Score{}
		rest, restErr := r.readInside(reflect.ValueOf(part))
		return []any{score, rest}, errors.Join(err, restErr)
	case ou.Score:
		return nil, errors.New("a score is known together with its inputs: put it in a chain.Problem")
	case [][]float64:
		r.addInputs(part)
		return part, nil
	case []float64:
		return part, nil
	}
	return r.readInside(reflect.ValueOf(part))
}

func (r *reader) addInputs(rows [][]float64) {
	for _, row := range rows {
		if len(row) == 1 {
			r.inputs = append(r.inputs, row[0])
		}
	}
}

func (r *reader) readInside(v reflect.Value) (any, error) {
	var parts []any
	add := func(name string, part reflect.Value) error {
		plain, err := r.read(part.Interface())
		parts = append(parts, name, plain)
		return err
	}
	var err error
	switch v.Kind() {
	case reflect.Invalid:
	case reflect.Pointer:
		if !v.IsNil() {
			return r.read(v.Elem().Interface())
		}
	case reflect.Slice, reflect.Array:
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

// functions returns every solver's coefficients on every grid, and every task's laws.
func (r *reader) functions() (fingerprints []any, err error) {
	if len(r.grids) == 0 {
		study, _ := ou.Schedule{}.Grid(64)
		long, _ := ou.Schedule{Horizon: 30}.Grid(50)
		r.grids = []ou.Grid{study, long}
	}
	for _, s := range r.solvers {
		for _, grid := range r.grids {
			steps, err := s.Tableaux(grid)
			if err != nil {
				return nil, err
			}
			fingerprints = append(fingerprints, steps)
		}
	}
	for _, task := range r.tasks {
		laws, err := taskFingerprint(task, r.inputs)
		if err != nil {
			return nil, err
		}
		fingerprints = append(fingerprints, laws)
	}
	return fingerprints, nil
}

func weightsFingerprint(weights engine.Weights) string {
	data, _ := weights.MarshalBinary() // encoding float32 cannot fail
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
