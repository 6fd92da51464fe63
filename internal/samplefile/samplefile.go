// Package samplefile reads the .npz file of "varpath check": held-out rows, a model's samples at each, and perhaps its restarts.
package samplefile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/npz"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/progress"
)

// The limits beside the verdict's own.
const (
	MaxTimes         = 1024
	MaxRestartValues = 1 << 24
	// MaxWork bounds rows × coordinates × inputs, to which the test's time is proportional.
	MaxWork = 1 << 25
)

// File is what the file holds.
type File struct {
	verdict.Data
	// Restarts[i][k] holds the samples of row i from Times[k]. The times run from the least noisy.
	Times    []float64
	Restarts [][][]float64
}

// arrays are a file's headers. Those that it lacks are nil.
type arrays struct {
	y, samples, x, group, restarts, times *npz.Array
	rows, dim                             int
	// timesFirst says that the restarts are indexed by time, and then by row.
	timesFirst bool
}

// Read checks all shapes and limits before it reads any value.
func Read(ctx context.Context, path string) (File, error) {
	archive, err := npz.Open(path)
	if err != nil {
		return File{}, err
	}
	defer archive.Close()
	var a arrays
	var f File
	if err = a.find(ctx, archive); err == nil {
		err = a.check()
	}
	if err == nil {
		f, err = a.read(ctx)
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// find takes a name in either letter case, and with or without a final s.
func (a *arrays) find(ctx context.Context, archive *npz.File) (err error) {
	wanted := map[string]**npz.Array{
		"y": &a.y, "sample": &a.samples, "x": &a.x, "group": &a.group, "restart": &a.restarts, "time": &a.times,
	}
	var unused []string
	for _, name := range archive.Names() {
		array := wanted[strings.TrimSuffix(strings.ToLower(name), "s")]
		switch {
		case array == nil:
			unused = append(unused, name)
		case *array != nil:
			return fmt.Errorf("it has both %q and %q: keep one", (*array).Name, name)
		default:
			if *array, err = archive.Array(name); err != nil {
				return err
			}
		}
	}
	if a.y == nil || a.samples == nil {
		return fmt.Errorf(`it needs the arrays "y" and "samples", and has %q: write it with numpy.savez(path, y=y, samples=samples)`,
			archive.Names())
	}
	if (a.restarts == nil) != (a.times == nil) {
		return errors.New(`it has only one of the arrays "restarts" and "times", and needs both or neither`)
	}
	if unused != nil {
		progress.Notify(ctx, fmt.Sprintf("The arrays %q are not used. Those that are: y, samples, x, group, restarts and times.", unused))
	}
	return nil
}

func (a *arrays) check() error {
	if rank := len(a.y.Shape); rank < 1 || rank > 2 {
		return wrongShape(a.y, "[rows] or [rows, d]")
	}
	a.rows, a.dim = a.y.Shape[0], 1
	if len(a.y.Shape) == 2 {
		a.dim = a.y.Shape[1]
	}
	samples, fits := a.middle(a.samples.Shape, a.rows)
	if !fits || len(a.samples.Shape) < 2 || len(a.samples.Shape) == 2 && a.dim > 1 {
		err := wrongShape(a.samples, fmt.Sprintf("[%d, M, %d], since %s is %s", a.rows, a.dim, a.y.Name, shapeOf(a.y)))
		if len(a.samples.Shape) > 1 && a.samples.Shape[0] != a.rows && a.samples.Shape[1] == a.rows {
			return fmt.Errorf("%w: swap its first two axes", err)
		}
		return err
	}
	if err := verdict.CheckSize(a.rows, samples, a.dim); err != nil {
		return fmt.Errorf("%s is %s: %w", a.samples.Name, shapeOf(a.samples), err)
	}
	if g := a.group; g != nil && !slices.Equal(g.Shape, []int{a.rows}) && !slices.Equal(g.Shape, []int{a.rows, 1}) {
		return wrongShape(g, fmt.Sprintf("[%d], with a label for each row", a.rows))
	}
	return errors.Join(a.checkInputs(), a.checkRestarts())
}

// middle returns the number of samples in a shape that has some leading axes, then the samples' and the response's.
// Either of those may be left out if it is 1.
func (a *arrays) middle(shape []int, leading ...int) (samples int, fits bool) {
	if len(shape) < len(leading) || !slices.Equal(shape[:len(leading)], leading) {
		return 0, false
	}
	switch rest := shape[len(leading):]; {
	case len(rest) == 2:
		return rest[0], rest[1] == a.dim
	case len(rest) == 1 && a.dim == 1:
		return rest[0], true
	case len(rest) == 1:
		return 1, rest[0] == a.dim
	default:
		return 1, len(rest) == 0 && a.dim == 1
	}
}

func (a *arrays) checkInputs() error {
	if a.x == nil {
		return nil
	}
	if rank := len(a.x.Shape); rank < 1 || rank > 2 || a.x.Shape[0] != a.rows {
		return wrongShape(a.x, fmt.Sprintf("[%d, p], with a row for each response", a.rows))
	}
	inputs := a.x.Len() / a.rows
	if inputs > verdict.MaxInputs {
		return fmt.Errorf("%s has %d inputs, and the limit is %d: keep those along which an error would matter",
			a.x.Name, inputs, verdict.MaxInputs)
	}
	if a.rows*a.dim*inputs > MaxWork {
		return fmt.Errorf("%s has %d inputs, and rows × d × inputs is %d, past the limit of %d",
			a.x.Name, inputs, a.rows*a.dim*inputs, MaxWork)
	}
	return nil
}

func (a *arrays) checkRestarts() error {
	if a.restarts == nil {
		return nil
	}
	if len(a.times.Shape) != 1 || a.times.Len() < 1 || a.times.Len() > MaxTimes {
		return wrongShape(a.times, fmt.Sprintf("[K], with K from 1 to %d", MaxTimes))
	}
	samples, fits := a.middle(a.restarts.Shape, a.rows, a.times.Len())
	if !fits {
		samples, a.timesFirst = a.middle(a.restarts.Shape, a.times.Len(), a.rows)
	}
	if !fits && !a.timesFirst || samples == 0 {
		return wrongShape(a.restarts, fmt.Sprintf("[%d, %d, R, %d], for R restarts of each row from each time",
			a.rows, a.times.Len(), a.dim))
	}
	if a.restarts.Len() > MaxRestartValues {
		return fmt.Errorf("%s has %d numbers, and the limit is %d: restart from fewer times, or less often",
			a.restarts.Name, a.restarts.Len(), MaxRestartValues)
	}
	return nil
}

func shapeOf(a *npz.Array) string { return strings.ReplaceAll(fmt.Sprint(a.Shape), " ", ", ") }

func wrongShape(a *npz.Array, want string) error {
	return fmt.Errorf("%s has the shape %s, and must have %s", a.Name, shapeOf(a), want)
}
