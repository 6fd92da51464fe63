package scorenet

import (
	"encoding/json"

	"github.com/varpath/varpath/internal/stored"
	"github.com/varpath/varpath/lib/process"
)

// Stored returns the recipe in the form that keys and files hold, which never changes.
func (r Recipe) Stored() stored.Recipe {
	o := r.Objective
	return stored.Recipe{
		Width: r.Width, Depth: r.Depth, Frequencies: r.Frequencies, Dropout: r.Dropout, DropoutAt: string(r.DropoutAt),
		Delta: r.Delta, Horizon: r.Horizon, Times: r.Times, Thinning: r.Thinning,
		Objective: stored.Objective{Head: string(o.Head), Times: string(o.Times), Weight: stored.Weight(o.Weight)},
		Steps:     r.Steps, Batch: r.Batch, LearningRate: r.LearningRate, Warmup: r.Warmup,
		WeightDecay: r.WeightDecay, Clip: r.Clip, EMA: r.EMA, KeepBest: r.KeepBest, Seed: r.Seed,
	}
}

// MarshalJSON writes the stored form, as a model file holds it.
func (r Recipe) MarshalJSON() ([]byte, error) { return json.Marshal(r.Stored()) }

// UnmarshalJSON reads the stored form.
func (r *Recipe) UnmarshalJSON(text []byte) error {
	var s stored.Recipe
	if err := json.Unmarshal(text, &s); err != nil {
		return err
	}
	o := s.Meant()
	*r = Recipe{
		Width: s.Width, Depth: s.Depth, Frequencies: s.Frequencies, Dropout: s.Dropout, DropoutAt: Placement(s.DropoutAt),
		Delta: s.Delta, Horizon: s.Horizon, Times: s.Times, Thinning: s.Thinning,
		Objective: Objective{Head: process.Head(o.Head), Times: TimeLaw(o.Times), Weight: Weight(o.Weight)},
		Steps:     s.Steps, Batch: s.Batch, LearningRate: s.LearningRate, Warmup: s.Warmup,
		WeightDecay: s.WeightDecay, Clip: s.Clip, EMA: s.EMA, KeepBest: s.KeepBest, Seed: s.Seed,
	}
	return nil
}
