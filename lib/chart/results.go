package chart

import (
	"maps"
	"slices"

	"github.com/varpath/varpath/internal/render"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
)

const timeLabel = "time t (sampling runs left to right)"

var mechanismNames = []string{"transport", "injection", "remainder", "residual"}

// GapPaths draws each solver's mean absolute variance gap along the reverse chain.
func GapPaths(title string, bySolver map[string]mechanism.Summary) *Figure {
	f := New(title, timeLabel, "mean |G| (standardized)").LogX().ReverseX()
	for _, name := range inOrder(bySolver) {
		f.Line(name, bySolver[name].Time, bySolver[name].Gap)
	}
	return f
}

// MechanismBars draws each solver's contribution AUCs, grouped by mechanism.
func MechanismBars(title string, bySolver map[string]mechanism.Summary) *Figure {
	f := New(title, "mechanism", "AUC of mean |C| (standardized)")
	for _, name := range inOrder(bySolver) {
		auc := bySolver[name].AUC
		f.Bars(name, mechanismNames, []float64{auc.Transport, auc.Injection, auc.Remainder, auc.Residual})
	}
	return f
}

// Contributions draws the gap at one input with the signed contributions that sum to it.
// The initial gap's is shown only if there is one.
func Contributions(title string, d mechanism.Decomposition) *Figure {
	f := New(title, timeLabel, "variance (standardized)").LogX().ReverseX().Reference("gap G", d.Time, d.Gap)
	c := d.Contribution
	for i, path := range [][]float64{c.Transport, c.Injection, c.Remainder, c.Residual} {
		f.Line(mechanismNames[i], d.Time, path)
	}
	if slices.ContainsFunc(d.Initial, func(v float64) bool { return v != 0 }) {
		f.Line("initial gap", d.Time, d.Initial)
	}
	return f
}

// Spread is a curve with an optional band around it. Leave Lo and Hi empty for the curve alone.
type Spread = metric.Band

// Spread draws a curve over its band. The points may come in any order.
func (f *Figure) Spread(name string, s Spread) *Figure {
	if len(s.Lo)+len(s.Hi) > 0 {
		f.Band(name, s.X, s.Lo, s.Hi)
	}
	return f.Line(name, sortedBy(s.X, s.X), sortedBy(s.X, s.Mean))
}

// VarianceProfile draws each solver's endpoint variance against the true variance at x.
func VarianceProfile(title string, x, trueVar []float64, bySolver map[string]Spread) *Figure {
	f := New(title, "input x", "variance of y given x")
	for _, name := range inOrder(bySolver) {
		f.Spread(name, bySolver[name])
	}
	return f.Reference("truth", sortedBy(x, x), sortedBy(x, trueVar))
}

// Intervals draws a model's predictive mean and interval with the observed targets, if there are any.
func Intervals(title, model string, prediction Spread, x, targets []float64) *Figure {
	f := New(title, "input x", "response y").Spread(model, prediction)
	if len(x)+len(targets) > 0 {
		f.Points("data", x, targets)
	}
	return f
}

// Calibration draws each model's observed coverage against the intervals' nominal levels.
func Calibration(title string, levels []float64, coverage map[string][]float64) *Figure {
	f := New(title, "nominal level", "observed coverage")
	for _, name := range inOrder(coverage) {
		f.Marked(name, levels, coverage[name])
	}
	return f.Reference("perfect calibration", levels, levels)
}

// inOrder lists the solvers in their usual order, each before its variants, and then the other names.
func inOrder[T any](byName map[string]T) []string {
	return slices.SortedFunc(maps.Keys(byName), render.CompareNames)
}
