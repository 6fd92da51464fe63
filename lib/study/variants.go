package study

import (
	"fmt"

	"github.com/varpath/varpath/lib/scorenet"
)

// Variant is one row of the ablation: a recipe with one setting changed. Its chains start at its Horizon.
type Variant struct {
	Name   string
	Recipe scorenet.Recipe
}

// Variants returns the ablation's rows. The first is the budget's small network as it stands.
func (b Budget) Variants() []Variant {
	base := b.Ablation
	with := func(name string, change func(*scorenet.Recipe)) Variant {
		recipe := base
		change(&recipe)
		return Variant{name, recipe}
	}
	return []Variant{
		{"base", base},
		with("no dropout", func(r *scorenet.Recipe) { r.Dropout = 0 }),
		with(fmt.Sprintf("dropout %.2g", 3*base.Dropout), func(r *scorenet.Recipe) { r.Dropout *= 3 }),
		with("last layer", func(r *scorenet.Recipe) { r.DropoutAt = scorenet.AfterLast }),
		with("every layer", func(r *scorenet.Recipe) { r.DropoutAt = scorenet.AfterEvery }),
		with(fmt.Sprintf("T = %g", base.Horizon/2), func(r *scorenet.Recipe) { r.Horizon /= 2 }),
		{"steps × 0.4", base.WithSteps(base.Steps * 2 / 5)},
		{"steps × 2.5", base.WithSteps(base.Steps * 5 / 2)},
	}
}
