package samplefile

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/npz"
)

func (a *arrays) read(ctx context.Context) (f File, err error) {
	if f.Y, err = a.byRow(ctx, a.y); err != nil {
		return File{}, err
	}
	if a.x != nil && a.x.Len() > 0 {
		if f.X, err = a.byRow(ctx, a.x); err != nil {
			return File{}, err
		}
	}
	if a.group != nil {
		if f.Groups, err = a.group.Labels(ctx); err != nil {
			return File{}, err
		}
	}
	if f.Samples, err = a.byRow(ctx, a.samples); err != nil {
		return File{}, err
	}
	if a.samples.IsFloat32() {
		// A response such as 0.1 must tie with the samples that stand for it.
		for _, y := range f.Y {
			for j := range y {
				y[j] = float64(float32(y[j]))
			}
		}
	}
	if a.restarts != nil {
		err = a.readRestarts(ctx, &f)
	}
	return f, err
}

func (a *arrays) byRow(ctx context.Context, array *npz.Array) ([][]float64, error) {
	values, err := array.Numbers(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(values, len(values)/a.rows)), nil
}

func (a *arrays) readRestarts(ctx context.Context, f *File) error {
	times, err := a.times.Numbers(ctx)
	if err != nil {
		return err
	}
	values, err := a.restarts.Numbers(ctx)
	if err != nil {
		return err
	}
	size := len(values) / a.rows / len(times)
	at := func(row, k int) []float64 {
		if a.timesFirst {
			return values[(k*a.rows+row)*size:][:size]
		}
		return values[(row*len(times)+k)*size:][:size]
	}
	order := make([]int, len(times))
	floats.Argsort(times, order)
	if len(slices.Compact(slices.Clone(times))) < len(times) {
		return fmt.Errorf("%s has one time twice", a.times.Name)
	}
	// Time may run either way. The more noise a restart has, the farther from its row's response it ends.
	distances := make([]float64, len(times))
	for n, k := range order {
		for i, y := range f.Y {
			distances[n] += floats.Distance(at(i, k)[:a.dim], y, 2)
		}
	}
	if stat.Covariance(times, distances, nil) < 0 {
		slices.Reverse(times)
		slices.Reverse(order)
	}
	f.Times, f.Restarts = times, make([][][]float64, a.rows)
	for i := range f.Restarts {
		for _, k := range order {
			f.Restarts[i] = append(f.Restarts[i], at(i, k))
		}
	}
	return nil
}
