// Package origin says what made some results: the tasks, scores, solvers and grids that really ran.
//
// Footers are written from an Origin and never from the settings, so that they cannot disagree with the figure above them.
package origin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/varpath/varpath/lib/ou"
)

// Origin gathers names, each once and in the order in which they come. Its zero value is empty.
type Origin struct {
	mutex                  sync.Mutex
	tasks, scores, solvers []string
	steps                  []int
	horizons               []float64
	runs                   []int
}

func add[T comparable](list *[]T, item T) {
	var none T
	if item != none && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// Score notes a score.
func (o *Origin) Score(label ou.Label) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	add(&o.tasks, label.Task)
	add(&o.scores, label.Name)
}

// Run notes the number of one of the study's runs.
func (o *Origin) Run(number int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	add(&o.runs, number)
}

// Chain notes that a solver walked a grid.
func (o *Origin) Chain(solver string, grid ou.Grid) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	add(&o.solvers, solver)
	if grid.Validate() == nil {
		add(&o.steps, grid.Steps())
		add(&o.horizons, grid[grid.Steps()])
	}
}

// maxScores is the most scores that a footer names. An ablation has many more.
const maxScores = 3

// String gives a footer such as "EM, PF-ODE with K = 64, T = 10. Sine-Hetero: true score."
func (o *Origin) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	scores := strings.Join(o.scores, "; ")
	if len(o.scores) > maxScores {
		scores = "several scores"
	}
	runs := ""
	if len(o.runs) == 1 {
		runs = fmt.Sprint("run ", o.runs[0])
	} else if len(o.runs) > 1 {
		runs = fmt.Sprintf("runs %d to %d", slices.Min(o.runs), slices.Max(o.runs))
	}
	subject := join(": ", strings.Join(o.tasks, ", "), join(", ", scores, runs))

	grids := ""
	if len(o.steps) > 0 {
		grids = "K = " + numbers("%d", o.steps) + ", T = " + numbers("%.3g", o.horizons)
	}
	chains := join(" with ", strings.Join(o.solvers, ", "), grids)

	if subject+chains == "" {
		return ""
	}
	return join(". ", chains, subject) + "."
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// numbers lists one or two numbers, and gives the range of more.
func numbers[T int | float64](format string, values []T) string {
	least := fmt.Sprintf(format, slices.Min(values))
	greatest := fmt.Sprintf(format, slices.Max(values))
	switch {
	case least == greatest:
		return least
	case len(values) == 2:
		return least + " and " + greatest
	}
	return least + " to " + greatest
}

type contextKey struct{}

// Watch returns a context under which experiments note themselves in the Origin, whether their results are new or stored.
func Watch(ctx context.Context) (context.Context, *Origin) {
	o := new(Origin)
	return context.WithValue(ctx, contextKey{}, o), o
}

// From returns the Origin that watches a context. If none does, it returns one that nobody reads.
func From(ctx context.Context) *Origin {
	if o, watched := ctx.Value(contextKey{}).(*Origin); watched {
		return o
	}
	return new(Origin)
}
