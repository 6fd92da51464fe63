package remedy

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/inspect"
)

// A rescaling is cheap to fit, and the repair takes a pass of the model for each fold.
const rescaleFolds, repairFolds = 5, 2

// fold is some rows to predict, and the other units' rows to fit on.
type fold struct{ predicted, fitted []int }

// folds deals the units out at random.
func (s *search) folds(count int) ([]fold, error) {
	v := s.base.Verdict
	if v.Units < 2*count {
		return nil, fmt.Errorf("%d independent units are too few to fit on some and judge on the others", v.Units)
	}
	order := seed.New(0, seed.Shuffle, 2, 0).Perm(v.Units)
	folds := make([]fold, count)
	for n := range folds {
		for i, unit := range v.Unit {
			if order[unit]%count == n {
				folds[n].predicted = append(folds[n].predicted, i)
			}
		}
		for _, i := range s.ordinary {
			if order[v.Unit[i]]%count != n {
				folds[n].fitted = append(folds[n].fitted, i)
			}
		}
	}
	return folds, nil
}

func (s *search) tryRescalings(ctx context.Context) {
	// Both are written to this copy in turn, which keeps the memory at twice the samples'.
	scratch := make([][]float64, len(s.base.Samples.Samples))
	oneNumber := Trial{Kind: OneNumber, Name: "rescaling by one number", File: RescaleFile}
	s.OneNumber = s.tryRescaling(ctx, oneNumber, 0, scratch)
	byInput := Trial{Kind: ByInput, Name: "rescaling as a function of x", File: RescaleByXFile}
	s.ByInput = s.tryRescaling(ctx, byInput, mostSteps, scratch)
}

func (s *search) tryRescaling(ctx context.Context, t Trial, steps int, scratch [][]float64) Rescaling {
	data := s.base.Samples
	rescale := func(r Rescaling, rows []int) {
		for _, i := range rows {
			var x []float64
			if data.X != nil {
				x = data.X[i]
			}
			scratch[i] = append(scratch[i][:0], data.Samples[i]...)
			r.applyAt(scratch[i], x)
		}
	}
	final := fitRescaling(data, s.ordinary, steps)
	if steps > 0 && !final.hasSteps() {
		return s.OneNumber // it would be the same trial
	}
	folds, err := s.folds(rescaleFolds)
	for _, f := range folds {
		rescale(fitRescaling(data, f.fitted, steps), f.predicted)
	}
	t = s.confirm(ctx, s.judge(ctx, t, scratch, err), func() ([][]float64, error) {
		for _, f := range folds {
			rescale(final, f.predicted)
		}
		return scratch, nil
	})
	s.Tried = append(s.Tried, t)
	if t.Failure != "" || t.Harms() {
		return unchanged(len(final))
	}
	return final
}

// subset returns some of the rows, grouped by the verdict's units.
func (s samplerSearch) subset(rows []int) inspect.HeldOut {
	some := inspect.HeldOut{Scale: s.rows.Scale}
	for _, i := range rows {
		some.X = append(some.X, s.rows.X[i])
		some.Y = append(some.Y, s.rows.Y[i])
		some.Groups = append(some.Groups, strconv.Itoa(s.base.Verdict.Unit[i]))
	}
	return some
}

// tryRepair makes no trial of a repair that changes nothing.
func (s samplerSearch) tryRepair(ctx context.Context) {
	s.Repair = noRepair(s.first.About().Dim)
	final, err := inspect.FitSampler(ctx, s.first, s.subset(s.ordinary))
	if err == nil && !final.Changed() {
		s.Repair = final
		return
	}
	var samples [][]float64
	if err == nil {
		samples, err = s.crossRepaired(ctx)
	}
	t := s.judge(ctx, Trial{Kind: Repair, Name: "repairing the score", File: RepairFile}, samples, err)
	t = s.confirm(ctx, t, func() ([][]float64, error) { return s.sampleWith(ctx, final, s.rows.X, s.seed) })
	s.Tried = append(s.Tried, t)
	if t.Failure == "" && !t.Harms() {
		s.Repair = final
	}
}

func noRepair(dim int) inspect.Repair {
	level := func(value float64) [][]float64 { return slices.Repeat([][]float64{{value, value}}, dim) }
	return inspect.Repair{Time: []float64{1, 2}, A: level(1), B: level(0), C: level(0)}
}

func (s samplerSearch) crossRepaired(ctx context.Context) ([][]float64, error) {
	folds, err := s.folds(repairFolds)
	if err != nil {
		return nil, err
	}
	samples := make([][]float64, s.rows.Len())
	for n, f := range folds {
		repair, err := inspect.FitSampler(ctx, s.first, s.subset(f.fitted))
		if err != nil {
			return nil, err
		}
		some, err := s.sampleWith(ctx, repair, s.subset(f.predicted).X, s.seed+uint64(n)+1)
		if err != nil {
			return nil, err
		}
		for place, i := range f.predicted {
			samples[i] = some[place]
		}
	}
	return samples, nil
}

func (s samplerSearch) sampleWith(ctx context.Context, repair inspect.Repair, inputs [][]float64, seed uint64) ([][]float64, error) {
	mended, err := s.first.Corrected(repair)
	if err != nil {
		return nil, err
	}
	return mended.Sample(ctx, inputs, s.base.Verdict.Samples, seed)
}
