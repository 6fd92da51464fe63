// Package remedy looks for the simplest change that makes a faulty sampler sound.
//
// Every change is judged by the verdict's own rule. One that has to be fitted is judged on rows that it was not fitted on:
// the units are dealt into folds, and each fold is predicted with the fit to the others.
package remedy

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/inspect"
)

// Kind is a kind of remedy.
type Kind string

// The kinds, from the simplest.
const (
	Variant   Kind = "sampler"
	Steps     Kind = "steps"
	OneNumber Kind = "rescale"
	ByInput   Kind = "rescale-by-x"
	Repair    Kind = "repair"
)

var bySimplicity = []Kind{Variant, Steps, OneNumber, ByInput, Repair}

// Trial is one change, and what came of it.
type Trial struct {
	Kind Kind
	// Name says what was changed. The user follows it with a Setting, or with a File for --repair.
	Name, Setting, File string
	// Failure says why there is no verdict, such as that the chain diverged.
	Failure string
	Verdict verdict.Verdict
	Scores  verdict.Scores
	// Gain is the share by which it lowers the CRPS, or a vector's energy score.
	Gain verdict.Estimate
	// Curves are the restart curves of a sampler that the user asked to compare.
	Curves []inspect.Curve
}

// Harms says that the change makes the score worse beyond noise.
func (t Trial) Harms() bool { return t.Gain.Value < -2*t.Gain.Err-negligible }

// Helps says that it makes the score better beyond noise.
func (t Trial) Helps() bool { return t.Failure == "" && t.Gain.Value > 2*t.Gain.Err+negligible }

// Cures says that the change earns the word sound, and does no harm.
func (t Trial) Cures() bool { return t.Failure == "" && t.Verdict.Sound() && !t.Harms() }

// negligible is a share of the CRPS that is no reason to choose one thing over another.
const negligible = 0.002

// Advice is what was tried on one sampler.
type Advice struct {
	// Scores are the sampler's own.
	Scores verdict.Scores
	// Tried lists the changes, from the simplest.
	Tried []Trial
	// Remedies are those that cure a faulty sampler. The first is the simplest that scores as well as any.
	Remedies []Trial
	// These are fitted to all rows. One that was not needed, or that did harm, changes nothing.
	Repair             inspect.Repair
	OneNumber, ByInput Rescaling
}

// search holds what all trials share.
type search struct {
	Advice
	base inspect.Inspection
	// ordinary lists the rows to fit on.
	ordinary []int
}

func newSearch(base inspect.Inspection) (*search, error) {
	s := &search{base: base, ordinary: verdict.Ordinary(base.Verdict, base.Verdict.Rows)}
	dim := len(base.Samples.Y[0])
	s.OneNumber, s.ByInput = unchanged(dim), unchanged(dim)
	var err error
	s.Scores, err = verdict.Score(base.Samples)
	return s, err
}

// ForSamples tries what needs no sampler: the rescalings, if the samples are faulty.
func ForSamples(ctx context.Context, base inspect.Inspection) (Advice, error) {
	s, err := newSearch(base)
	if err != nil {
		return Advice{}, err
	}
	if base.Verdict.Word == verdict.Faulty {
		s.tryRescalings(ctx)
	}
	return s.conclude(), ctx.Err()
}

// ForSampler judges some other samplers beside the first, and fits its repair. If it is faulty, it also tries its variants,
// more steps and the rescalings. The seed must be that of the inspection, which makes a trial the same as a run with its setting.
func ForSampler(ctx context.Context, first sampler.Sampler, others []sampler.Sampler, rows inspect.HeldOut, base inspect.Inspection,
	seed uint64,
) (Advice, error) {
	shared, err := newSearch(base)
	if err != nil {
		return Advice{}, err
	}
	s := samplerSearch{search: shared, first: first, rows: rows, seed: seed}
	faulty := base.Verdict.Word == verdict.Faulty
	s.compare(ctx, others)
	if faulty {
		s.tryVariants(ctx)
		s.trySteps(ctx)
		s.tryRescalings(ctx)
	}
	s.tryRepair(ctx)
	return s.conclude(), ctx.Err()
}

// judge completes a trial with the verdict on its samples, or with the reason that it has none.
func (s *search) judge(ctx context.Context, t Trial, samples [][]float64, err error) Trial {
	data := s.base.Samples
	data.Samples = samples
	if err == nil {
		t.Verdict, err = verdict.Judge(ctx, data)
	}
	return s.score(t, data, err)
}

func (s *search) score(t Trial, data verdict.Data, err error) Trial {
	if err == nil {
		t.Scores, err = verdict.Score(data)
	}
	if err != nil {
		t.Failure = err.Error()
		return t
	}
	t.Gain = s.gain(s.Scores, t.Scores)
	return t
}

// gain is the share of the sampler's own score by which one score lies below another, row by row.
func (s *search) gain(from, to verdict.Scores) verdict.Estimate {
	var differences []float64
	var units []int
	size := 0.0
	for _, i := range s.ordinary {
		differences = append(differences, from.ByRow[i]-to.ByRow[i])
		units = append(units, s.base.Verdict.Unit[i])
		size += s.Scores.ByRow[i] / float64(len(s.ordinary))
	}
	floats.Scale(1/max(math.Abs(size), 1e-100), differences)
	return verdict.Average(differences, units)
}

// confirm keeps the word sound for a fitted remedy only if its file, which is fitted to all rows, earns it too.
func (s *search) confirm(ctx context.Context, t Trial, samples func() ([][]float64, error)) Trial {
	if !t.Cures() {
		return t
	}
	all, err := samples()
	if again := s.judge(ctx, t, all, err); !again.Cures() {
		return again
	}
	return t
}

// asWell is the share of the CRPS by which a simpler remedy may surely trail the best.
const asWell = 0.005

func (s *search) conclude() Advice {
	slices.SortStableFunc(s.Tried, func(a, b Trial) int { return slices.Index(bySimplicity, a.Kind) - slices.Index(bySimplicity, b.Kind) })
	if s.base.Verdict.Word != verdict.Faulty {
		return s.Advice
	}
	for _, t := range s.Tried {
		if t.Cures() {
			s.Remedies = append(s.Remedies, t)
		}
	}
	// A remedy that is sound with an error close to the tolerance may not be so on other rows.
	for _, mostStrain := range []float64{slightStrain, math.Inf(1)} {
		for n, t := range s.Remedies {
			beaten := slices.ContainsFunc(s.Remedies, func(other Trial) bool {
				lead := s.gain(t.Scores, other.Scores)
				return lead.Value > 2*lead.Err+asWell
			})
			if !beaten && t.Verdict.Strain <= mostStrain {
				s.Remedies = slices.Insert(slices.Delete(s.Remedies, n, n+1), 0, t)
				return s.Advice
			}
		}
	}
	return s.Advice
}

// slightStrain is the largest Strain of a sampler that is sound with room to spare.
const slightStrain = 0.2
