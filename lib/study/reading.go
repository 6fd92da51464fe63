package study

import (
	"cmp"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
)

// Reading is one way to fill the gaps in the paper's text.
type Reading struct {
	Name string
	// TimeLaw is how training times are drawn. TrainedTo is the latest of them, by default 10.
	TimeLaw   scorenet.TimeLaw
	TrainedTo float64
	// DropoutAt is where Table 6's dropout sits. Empty means nowhere.
	DropoutAt scorenet.Placement
	Weight    Weight
	StepClip  StepClip
	// Schedule is the solvers' horizon and the spacing of their grid.
	Schedule ou.Schedule
	// FixedSplits is the budget's.
	FixedSplits bool
	// Seed is added to the budget's, so that a reading can be tested on data and weights that took no part in choosing it.
	Seed uint64
	// Short, if it is set, is the run that stands in for the paper's at the standard budget.
	Short ShortRun
}

// ShortRun is the size of a network and of its training.
type ShortRun struct{ Width, Steps, Batch int }

// Weight is the factor on the score's squared error in the loss.
type Weight string

// The weights.
const (
	TableWeight Weight = ""      // ϑ^(2γ), with the γ of Tables 6 and 7
	Unweighted  Weight = "none"  // as the objective of section 2.1 is printed
	NoiseWeight Weight = "ϑ²"    // which makes it the noise's plain squared error
	SNRWeight   Weight = "SNR^γ" // SNR^γ on the noise's squared error, where SNR = e^(−t)/ϑ²
)

// StepClip is what the "step clip" of Tables 6 and 7 bounds. The paper gives only its value.
type StepClip string

// The uses of the step clip.
const (
	ClipGradient StepClip = ""      // the norm of the gradient in training
	ClipMoves    StepClip = "moves" // that, and the score's part h·s of each solver step
	ClipNothing  StepClip = "nothing"
)

// Under returns the budget under a reading. It makes the study's two recipes anew, so edit those afterwards.
func (b Budget) Under(r Reading) Budget {
	if named, err := BudgetNamed(b.Name); err == nil {
		b.Network, b.XsinxNetwork = named.Network, named.XsinxNetwork
	}
	for _, recipe := range []*scorenet.Recipe{&b.Network, &b.XsinxNetwork} {
		if r.Short != (ShortRun{}) && *recipe == scorenet.Standard() {
			*recipe = recipe.WithSteps(r.Short.Steps)
			recipe.Width, recipe.Batch = r.Short.Width, r.Short.Batch
		}
		recipe.TimeLaw, recipe.Horizon, recipe.DropoutAt = r.TimeLaw, cmp.Or(r.TrainedTo, ou.DefaultHorizon), r.DropoutAt
		if r.DropoutAt == "" {
			recipe.Dropout = 0
		}
		switch r.Weight {
		case Unweighted:
			recipe.Gamma = 0
		case NoiseWeight:
			recipe.Gamma = 1
		case SNRWeight:
			weight := scorenet.Weight{Signal: recipe.Gamma, Noise: -recipe.Gamma}
			recipe.Objective = scorenet.Objective{Head: process.MinusNoise, Times: r.TimeLaw, Weight: weight}
			recipe.Gamma = 0
		}
		if r.StepClip == ClipNothing {
			recipe.Clip = 0
		}
	}
	b.Reading, b.Schedule, b.FixedSplits, b.ClipMoves = r.Name, r.Schedule, r.FixedSplits, r.StepClip == ClipMoves
	b.ReadingSeed = r.Seed
	if r == Dropout {
		b.Reading = ""
	}
	return b
}

// Departures lists where the reading goes against the paper's text. What the text leaves open is no departure.
func (r Reading) Departures() (list []string) {
	add := func(departs bool, how string) {
		if departs {
			list = append(list, how)
		}
	}
	trained, sampled := cmp.Or(r.TrainedTo, ou.DefaultHorizon), cmp.Or(r.Schedule.Horizon, ou.DefaultHorizon)
	add(r.TimeLaw != scorenet.EvenInTime, "times are even in "+string(r.TimeLaw))
	add(trained != sampled, "training and sampling have different horizons")
	add(r.DropoutAt == "", "no dropout")
	add(r.Weight != TableWeight && r.Weight != SNRWeight, "γ is unused")
	add(r.StepClip == ClipMoves, "the solvers clip their steps")
	add(r.StepClip == ClipNothing, "the step clip is unused")
	add(cmp.Or(r.Schedule.Spacing, ou.Power) != ou.Power, "ρ is unused")
	add(!r.FixedSplits, "each run draws new data")
	return list
}
