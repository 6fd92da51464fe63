package explorer

import (
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain/plain"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// State is what a visitor has chosen, apart from the model.
type State struct {
	// X is the input, in the data's units.
	X float64
	// Steps is K, and Horizon is T.
	Steps   int
	Horizon float64
	// Solvers are names from [Solvers].
	Solvers []string
	// Strokes are the paint, the earliest first, and Size is that of every planted error.
	Strokes []Stroke
	Size    float64
}

// Frame is all that the page shows of one state, in standardized units. Entry k of a list belongs to time t_k.
type Frame struct {
	Grid ou.Grid
	// TrueMean, TrueVar and TrueDensity belong to p_t, the data's law under the forward process.
	TrueMean, TrueVar []float64
	TrueDensity       Picture
	Chains            []Chain
}

// Chain is one solver's part of a frame.
type Chain struct {
	Solver string
	// Failure is Diverged or Collapsed if the chain's variance has left what the nodes can hold. It then has only its Paths.
	Failure string
	// Paths holds some samples' trajectories, end to end.
	Paths []float64
	// Mean and Var belong to the chain on the painted score, and OracleVar to the same solver on the true score.
	Mean, Var, OracleVar []float64
	Density              Picture
	// Outside and OutsideVar are the shares of the final law, and of its variance, that lie beyond the picture.
	Outside, OutsideVar float64
	// Parts holds each step's part of the final gap in variance, and Map the same for each unit of y.
	// What arises beyond the picture is drawn at its edge, where paint reaches it too.
	Parts []float64
	Map   Picture
}

const (
	// MaxSteps and MaxHorizon bound a state.
	MaxSteps, MaxHorizon = 256, 20.0
	// A chain has failed if it ends with more than failedRatio times the true variance, or ever has as many times less.
	failedRatio         = 1000
	Diverged, Collapsed = "diverged", "collapsed"
	// Each solver has this many trajectories, which start pathSpacing apart.
	paths, pathSpacing = 33, 0.25
)

// Solvers are those that the page offers. Each takes one step at a time, as the attribution's map needs.
var Solvers = []solver.Solver{solver.EM, solver.ExpInt, solver.PFODE, solver.DDPM, solver.DDIM, solver.DPM2}

// Frame runs the state's chains.
func (e *Engine) Frame(state State) (Frame, error) {
	if !(e.task.Min <= state.X && state.X <= e.task.Max) {
		return Frame{}, fmt.Errorf("the input x = %g must be from %g to %g", state.X, e.task.Min, e.task.Max)
	}
	if state.Steps > MaxSteps || state.Horizon > MaxHorizon {
		return Frame{}, fmt.Errorf("the steps K = %d and the horizon T = %g may be at most %d and %g",
			state.Steps, state.Horizon, MaxSteps, MaxHorizon)
	}
	grid, err := ou.Schedule{Horizon: state.Horizon}.Grid(state.Steps)
	if err != nil {
		return Frame{}, err
	}
	law := e.task.Law(state.X).Standardize(e.model.YScale)
	mean, variance := law.Mean()[0], law.Cov()[0][0]
	truth := trueScore(law)
	score := painted(e.tableAt(state.X, law), truth, mean, variance, state)

	frame := truthOn(grid, law)
	for _, name := range state.Solvers {
		place := slices.IndexFunc(Solvers, func(s solver.Solver) bool { return s.Name == name })
		if place < 0 {
			return Frame{}, fmt.Errorf("the explorer has no solver %q", name)
		}
		method := Solvers[place]
		pair := mechanism.Pair{Learned: score, True: truth, Solver: method, Grid: grid, Resolution: resolution(method, grid, law)}
		chain, err := follow(pair)
		if err != nil || !(chain.Var[0] < failedRatio*variance) {
			chain = Chain{Failure: Diverged}
		} else if slices.Min(chain.Var) < min(variance, 1)/failedRatio {
			chain = Chain{Failure: Collapsed}
		}
		chain.Solver = method.Name
		chain.Paths = sample(pair)
		frame.Chains = append(frame.Chains, chain)
	}
	return frame, nil
}

// resolution returns the share of mechanism.Pair's usual nodes that keeps a chain's variance within about 1%.
//
// Noise keeps a law with one mode smooth, so its chains need fewer. But where much noise and a long horizon take samples
// far out, a network throws them further, and they need more. TestEveryNetworkAgreesWithExact measures the result.
func resolution(method solver.Solver, grid ou.Grid, law oracle.Law) float64 {
	if len(law) > 1 && method.Noise == nil {
		return 0.8 // the gap between two modes tears the nodes apart
	}
	if len(law) > 1 || method.Noise == nil {
		return 0.5
	}
	horizon, next := grid[grid.Steps()], grid[grid.Steps()-1]
	return max(0.35, min(0.027*horizon*method.Noise(horizon, next), 0.7))
}

// trueScore is law.Field. A Gaussian's score is a line, so two values at each time give all the others, more quickly.
func trueScore(law oracle.Law) solver.Field {
	field := law.Field()
	if len(law) > 1 {
		return field
	}
	return byTime(func(t float64) func(float64) float64 {
		intercept := field(t, 0)
		slope := field(t, 1) - intercept
		return func(y float64) float64 { return intercept + slope*y }
	})
}

// tableAt returns the network's table at an input, or nil for the true score.
func (e *Engine) tableAt(x float64, law oracle.Law) *table {
	if e.forward == nil {
		return nil
	}
	standardized := e.model.XScale.Standardize([]float64{x})[0]
	if e.table == nil || e.table.x != standardized {
		e.table = &table{
			forward: e.forward, x: standardized, mean: law.Mean()[0], variance: law.Cov()[0][0],
			bend: tableBend / float64(len(law)), rows: map[float64]*row{},
		}
	}
	return e.table
}

// truthOn starts a frame with the true law at every time.
func truthOn(grid ou.Grid, law oracle.Law) Frame {
	frame := Frame{Grid: grid, TrueDensity: newPicture(grid)}
	for k, t := range grid {
		diffused := law.Diffuse(t)
		frame.TrueMean = append(frame.TrueMean, diffused.Mean()[0])
		frame.TrueVar = append(frame.TrueVar, diffused.Cov()[0][0])
		for _, c := range diffused {
			frame.TrueDensity.addNormal(k, c.Weight, c.Mean[0], math.Sqrt(c.Cov[0][0]))
		}
	}
	return frame
}

// follow attributes a pair's gap, and carries the learned chain's law down the same nodes.
func follow(pair mechanism.Pair) (Chain, error) {
	steps, err := pair.Steps()
	if err != nil {
		return Chain{}, err
	}
	attribution, err := mechanism.Attribute(steps)
	if err != nil {
		return Chain{}, err
	}
	n := len(steps)
	chain := Chain{
		Mean: make([]float64, n), Var: make([]float64, n), OracleVar: make([]float64, n),
		Density: newPicture(pair.Grid), Map: newPicture(pair.Grid), Parts: attribution.Var.Parts,
	}
	mass := steps[n-1].Mass // both chains start alike
	for k := n - 1; k >= 0; k-- {
		step := steps[k]
		chain.Mean[k], chain.Var[k] = kernel.Moments(step.Y, mass)
		_, chain.OracleVar[k] = kernel.Moments(step.Y, step.Mass)
		if pair.Solver.Noise == nil {
			chain.Density.spread(k, step.Y, smoothed(mass))
		} else {
			chain.Density.spread(k, step.Y, mass)
		}
		if k > 0 {
			chain.Map.spread(k, step.Y, attribution.Var.Map[k])
			chain.Map.addBeyond(k, step.Y, attribution.Var.Map[k])
			mass = step.Learned.Push(mass)
		}
	}
	for j, y := range steps[0].Y {
		if math.Abs(y) > Reach {
			offset := y - chain.Mean[0]
			chain.Outside += mass[j]
			chain.OutsideVar += mass[j] * offset * offset / chain.Var[0]
		}
	}
	return chain, nil
}

// sample draws the trajectories. They start at even heights, so that a few of them show the tails too,
// and they meet the same noise in every frame, so that only the visitor's changes move them.
func sample(pair mechanism.Pair) []float64 {
	var all []float64
	for m := range paths {
		random := seed.New(1, seed.Chain, 0, m)
		started := false
		normal := func() float64 {
			if started {
				return random.NormFloat64()
			}
			started = true
			return float64(m-paths/2) * pathSpacing
		}
		trajectory, err := plain.Algorithm1(pair.Learned, pair.Solver, pair.Grid, normal)
		if err != nil { // one that overflows is not drawn
			continue
		}
		all = append(all, trajectory...)
	}
	return all
}
