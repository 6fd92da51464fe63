package oracle

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The four tasks of Table 4.
var (
	Xsinx = Task{Name: "Xsinx-Hetero", Min: -5, Max: 5, Law: func(x float64) Law {
		return Normal(x*math.Sin(x), 0.3+0.3*math.Abs(x))
	}}
	Sine = Task{Name: "Sine-Hetero", Min: 0, Max: 1, Law: func(x float64) Law {
		return Normal(2*math.Sin(4*math.Pi*x), 1.25+math.Sin(6*math.Pi*x))
	}}
	Curve = Task{Name: "Curve-Hetero", Min: 0, Max: 3, Law: func(x float64) Law {
		return Normal(math.Log1p(x*x)+0.5*math.Sin(3*x), 0.2+0.2*x)
	}}
	CubicStep = Task{Name: "Cubic-Step-Hetero", Min: -3, Max: 3, Law: func(x float64) Law {
		sd := 3.0
		if x <= -1 {
			sd = 1
		} else if x >= 1 {
			sd = 10
		}
		return Normal(0.3*x*x*x, sd)
	}}
)

// Tasks of our own, whose laws are not scalar Gaussians.
var (
	// Bimodal has two modes that move apart, and trade weight, as x grows.
	Bimodal = Task{Name: "Bimodal", Min: 0, Max: 1, Law: func(x float64) Law {
		centre, half, upper := math.Sin(math.Pi*x), 1.2+0.8*x, 0.3+0.4*x
		return Mix([]float64{1 - upper, upper}, Normal(centre-half, 0.35), Normal(centre+half, 0.35))
	}}
	// Skewed has a right tail that lengthens with x.
	Skewed = Task{Name: "Skewed", Min: 0, Max: 1, Law: func(x float64) Law {
		centre, reach := math.Cos(math.Pi*x), 0.3+0.9*x
		return Mix([]float64{0.6, 0.3, 0.1},
			Normal(centre, 0.3), Normal(centre+0.8*reach, 0.3+0.3*reach), Normal(centre+2*reach, 0.3+0.8*reach))
	}}
	// HeavyTailed mixes three widths around one centre.
	HeavyTailed = Task{Name: "Heavy-Tailed", Min: 0, Max: 1, Law: func(x float64) Law {
		centre, sd := math.Sin(2*math.Pi*x), 0.25+0.25*x
		return Mix([]float64{0.75, 0.2, 0.05}, Normal(centre, sd), Normal(centre, 2.5*sd), Normal(centre, 6*sd))
	}}
	// Rotating has two responses, whose correlation goes from −0.9 to 0.9 with x.
	Rotating = Task{Name: "Rotating", Min: -1, Max: 1, Law: func(x float64) Law {
		first, second := 0.6+0.2*x, 0.5
		cross := 0.9 * x * first * second
		return MultiNormal([]float64{2 * x, math.Cos(math.Pi * x)}, [][]float64{{first * first, cross}, {cross, second * second}})
	}}
)

// PaperTasks returns the tasks of Table 4, in its order.
func PaperTasks() []Task { return []Task{Xsinx, Sine, Curve, CubicStep} }

// MixtureTasks returns the scalar tasks that are not Gaussian.
func MixtureTasks() []Task { return []Task{Bimodal, Skewed, HeavyTailed} }

// Named returns the built-in task with a name. Letter case and the ending "-Hetero" do not matter.
func Named(name string) (Task, error) {
	short := func(s string) string { return strings.TrimSuffix(strings.ToLower(s), "-hetero") }
	var known []string
	for _, task := range slices.Concat(PaperTasks(), MixtureTasks(), []Task{Rotating}) {
		if short(task.Name) == short(name) {
			return task, nil
		}
		known = append(known, short(task.Name))
	}
	return Task{}, fmt.Errorf("unknown task %q: use one of %s", name, strings.Join(known, ", "))
}
