package search

import (
	"cmp"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// settings returns the cells that describe a candidate.
func (c candidate) settings() []any {
	recipe := study.Standard().Under(c.Reading).Network
	clip := "gradient"
	if c.ClipMoves {
		clip = "moves"
	}
	return []any{c.Name, cmp.Or(string(c.Times), "t"), recipe.Horizon, cmp.Or(c.Schedule.Horizon, ou.DefaultHorizon),
		cmp.Or(string(c.DropoutAt), "none"), c.weight(), string(cmp.Or(c.Schedule.Spacing, ou.Power)), clip, recipe.Batch}
}

const byGamma = "ϑ^(2γ)"

// weight names the factor on the score's squared error.
func (c candidate) weight() string {
	if c.Weight == nil {
		return byGamma
	}
	return map[scorenet.Weight]string{scorenet.ScoreWeight(0): "none", scorenet.ScoreWeight(1): "ϑ²"}[c.Weight(scorenet.Gamma)]
}

// departures lists where the candidate goes against the paper's text. What the text leaves open is no departure.
func (c candidate) departures() (list []string) {
	add := func(departs bool, how string) {
		if departs {
			list = append(list, how)
		}
	}
	trained, sampled := cmp.Or(c.TrainedTo, ou.DefaultHorizon), cmp.Or(c.Schedule.Horizon, ou.DefaultHorizon)
	add(c.Times != scorenet.EvenInTime, "times are even in "+string(c.Times))
	add(trained != sampled, "training and sampling have different horizons")
	add(c.DropoutAt == "", "no dropout")
	add(c.weight() != byGamma, "γ is unused")
	add(c.ClipMoves, "the solvers clip their steps")
	add(cmp.Or(c.Schedule.Spacing, ou.Power) != ou.Power, "ρ is unused")
	add(!c.FixedSplits, "each run draws new data")
	return list
}
