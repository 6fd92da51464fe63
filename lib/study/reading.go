package study

import (
	"cmp"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// Reading is one way to fill the gaps in the paper's text.
type Reading struct {
	Name string
	// Times is how training times are drawn. TrainedTo is the latest of them, by default 10.
	Times     scorenet.TimeLaw
	TrainedTo float64
	// Weight turns the γ of Tables 6 and 7 into the loss's weight. The default is [scorenet.ScoreWeight].
	Weight func(gamma float64) scorenet.Weight
	// DropoutAt is where Table 6's dropout sits. Empty means nowhere.
	DropoutAt scorenet.Placement
	// Schedule is the solvers' horizon and the spacing of their grid.
	Schedule ou.Schedule
	// ClipMoves and FixedSplits are the budget's.
	ClipMoves, FixedSplits bool
	// Seed is added to the budget's, so that a reading can be tested on data and weights that took no part in choosing it.
	Seed uint64
	// Small gives the standard budget a network of half the paper's width, which trains in half a minute.
	Small bool
	// Batch, if it is set, is the number of examples in each of that network's updates.
	Batch int
	// Thinning is that of the recipes at the paper's budget. It saves time, and is no part of what the reading assumes.
	Thinning int
}

// Under returns the budget under a reading. It makes the study's two recipes anew, so edit those afterwards.
func (b Budget) Under(r Reading) Budget {
	xsinxGamma := scorenet.Gamma
	if b.Name == "paper" {
		xsinxGamma = scorenet.XsinxGamma
	}
	if sizes, named := budgets[b.Name]; named {
		b.Network = sizes().Network
		b.XsinxNetwork = sizes().XsinxNetwork
	}
	b.Network = r.apply(b.Network, scorenet.Gamma)
	b.XsinxNetwork = r.apply(b.XsinxNetwork, xsinxGamma)
	if b.Name == "paper" {
		b.Network.Thinning = r.Thinning
		b.XsinxNetwork.Thinning = r.Thinning
	}
	b.Reading = r.Name
	b.ReadingSeed = r.Seed
	b.Schedule = r.Schedule
	b.FixedSplits = r.FixedSplits
	b.ClipMoves = r.ClipMoves
	return b
}

// apply fills in what the reading decides about a recipe.
func (r Reading) apply(recipe scorenet.Recipe, gamma float64) scorenet.Recipe {
	if r.Small && recipe == scorenet.Standard() {
		recipe = recipe.WithSteps(9_000)
		recipe.Width = 64
		recipe.Batch = cmp.Or(r.Batch, 64)
	}
	recipe.Objective.Times = r.Times
	recipe.Objective.Weight = scorenet.ScoreWeight(gamma)
	if r.Weight != nil {
		recipe.Objective.Weight = r.Weight(gamma)
	}
	recipe.Horizon = cmp.Or(r.TrainedTo, ou.DefaultHorizon)
	recipe.DropoutAt = r.DropoutAt
	if r.DropoutAt == "" {
		recipe.Dropout = 0
	}
	return recipe
}
