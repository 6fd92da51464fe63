package remedy

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/inspect"
)

// samplerSearch is a search that can draw new samples.
type samplerSearch struct {
	*search
	first sampler.Sampler
	rows  inspect.HeldOut
	seed  uint64
}

func (s samplerSearch) try(ctx context.Context, kind Kind, name string, other sampler.Sampler) Trial {
	samples, err := other.Sample(ctx, s.rows.X, s.base.Verdict.Samples, s.seed)
	t := s.judge(ctx, Trial{Kind: kind, Name: name, Setting: other.About().Setting}, samples, err)
	s.Tried = append(s.Tried, t)
	return t
}

// compare inspects some other samplers in full.
func (s samplerSearch) compare(ctx context.Context, others []sampler.Sampler) {
	for _, other := range others {
		found, err := inspect.Inspect(ctx, other, s.rows, s.seed)
		if found.Verdict.Word != "" {
			err = nil // at worst, it has no curves
		}
		for _, curve := range found.Curves {
			for i := range curve.Rows {
				curve.Rows[i].Samples = nil // they would hold on to much memory
			}
		}
		t := Trial{Kind: Variant, Name: other.About().Name, Setting: other.About().Setting, Verdict: found.Verdict, Curves: found.Curves}
		s.Tried = append(s.Tried, s.score(t, found.Samples, err))
	}
}

func (s samplerSearch) tryVariants(ctx context.Context) {
	for _, variant := range s.first.Variants() {
		name := variant.About().Name
		if name != s.first.About().Name && !slices.ContainsFunc(s.Tried, func(t Trial) bool { return t.Name == name }) {
			s.try(ctx, Variant, name, variant)
		}
	}
}

const (
	// The search for the number of steps ends at stepLimit, or after one doubling if that is past it.
	stepLimit = 512
	// Below settledSteps the error need not fall as its order says.
	settledSteps = 32
)

// trySteps doubles the steps until the sampler is sound with room to spare, or until more of them cannot make it so.
func (s samplerSearch) trySteps(ctx context.Context) {
	given := s.first.About().Steps
	strain := s.base.Verdict.Strain
	for steps := 2 * given; steps <= max(stepLimit, 2*given); steps *= 2 {
		finer, err := s.first.WithSteps(steps)
		if err != nil {
			return // it cannot take so many
		}
		t := s.try(ctx, Steps, fmt.Sprint(steps, " steps"), finer)
		if ctx.Err() != nil || t.Failure != "" && steps >= settledSteps {
			return
		}
		if t.Failure != "" {
			continue
		}
		if t.Verdict.Word != verdict.Faulty && t.Verdict.Strain <= slightStrain {
			return // it is sound, or there are too few rows to show any more
		}
		// For a solver of the first order, all further doublings together gain as much as the last one did.
		gained := strain - t.Verdict.Strain
		strain = t.Verdict.Strain
		if steps >= settledSteps && (strain-2*gained > 1 || gained < 0.05) {
			return
		}
	}
}
