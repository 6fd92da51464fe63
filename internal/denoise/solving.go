package denoise

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// Solving is the [Method] of one of the library's solvers, for a network that was trained on a process with a head.
type Solving struct {
	Process process.Process
	Head    process.Head
	// Schedule may start at pure noise, where α = 0.
	Schedule process.Schedule
	Ending   Ending
	// The first solver is the method's own, and the others are its variants.
	Solvers []solver.Solver
}

// Ending says where a grid ends. The number of steps always counts the last one.
type Ending int

// The endings.
const (
	// AtTo ends at the schedule's To.
	AtTo Ending = iota
	// AtZero ends at σ = 0. A uniform grid is spread over the whole way, and any other has its last step from To.
	AtZero
	// ByDenoising has its last step from To, and that step returns ŷ₀.
	ByDenoising
)

// A solver's formula is in OU time, which has neither end. These values of σ/α give its limits there to six digits.
const pureNoise, noNoise = 1e6, 1e-6

// Variants returns the other solvers.
func (s Solving) Variants() (variants []Method) {
	for i := 1; i < len(s.Solvers); i++ {
		variant := s
		variant.Solvers = s.Solvers[i : i+1]
		variants = append(variants, variant)
	}
	return variants
}

// LevelAt returns the level at one of the process's own times.
func (s Solving) LevelAt(time float64) (Level, error) {
	p := s.Process
	level := Level{Time: time, Alpha: p.Alpha(time), Sigma: p.Sigma(time)}
	clean, noise, err := s.Head.Target(level.Alpha, level.Sigma)
	if p.Reversed {
		level.Time = p.End - time
	}
	if p.Reversed && s.Head == process.Velocity {
		clean, noise = -clean, -noise
	}
	level.Clean, level.Noise = clean, noise
	return level, err
}

// Plan reads the solver's steps on the schedule's grid.
func (s Solving) Plan(steps int) (Plan, error) {
	grid, denoises, err := s.grid(steps)
	if err != nil {
		return Plan{}, err
	}
	method := s.Solvers[0]
	tableaux, err := method.Tableaux(grid)
	if err != nil {
		return Plan{}, err
	}
	w := walker{grid: grid, tableaux: tableaux, method: method, denoises: denoises, levels: map[float64]Level{}}
	times := slices.Clone(grid)
	for _, tableau := range tableaux {
		for _, stage := range tableau.Stages {
			times = append(times, stage.Time)
		}
	}
	for _, t := range times {
		own, _, err := s.Process.FromOU(t)
		if err != nil {
			return Plan{}, err
		}
		if w.levels[t], err = s.LevelAt(own); err != nil {
			return Plan{}, err
		}
	}

	plan := Plan{Name: method.Name, Setting: "--solver " + method.Name, StartSD: 1, Step: w.step}
	for _, t := range grid {
		plan.Levels = append(plan.Levels, w.levels[t])
	}
	if s.Ending != AtTo {
		plan.Levels[0] = Level{Alpha: 1}
		if s.Process.Reversed {
			plan.Levels[0].Time = s.Process.End
		}
	}
	if s.Process.Exploding {
		plan.StartSD = plan.Levels[steps].Sigma
	}
	return plan, nil
}

// grid returns the OU times, and says whether the last step is to return ŷ₀ in place of the solver's own step.
func (s Solving) grid(steps int) (_ ou.Grid, denoises bool, _ error) {
	p, schedule := s.Process, s.Schedule
	from := cmp.Or(schedule.From, p.From)
	if from <= p.End && p.Sigma(from) > pureNoise*p.Alpha(from) && !p.Exploding {
		if clean, _, _ := s.Head.Target(1, 1); clean == 0 {
			return nil, false, fmt.Errorf("at pure noise the head %s says nothing about the data: start a little later with --from", s.Head)
		}
		schedule.From, _, _ = p.FromOU(math.Log1p(pureNoise * pureNoise))
	}
	if s.Ending == AtTo {
		grid, err := p.Grid(schedule, steps)
		return grid, false, err
	}

	zero := math.Log1p(noNoise * noNoise)
	zeroTime, _, unreached := p.FromOU(zero)
	atZero := s.Ending == AtZero && unreached == nil
	var grid ou.Grid
	var err error
	if atZero && cmp.Or(schedule.Spacing, p.UsualSpacing()) == process.Uniform {
		schedule.To = zeroTime
		grid, err = p.Grid(schedule, steps)
	} else {
		grid, err = p.Grid(schedule, max(1, steps-1))
		grid = append(ou.Grid{zero}, grid[max(0, len(grid)-steps):]...)
	}
	if err != nil {
		return nil, false, err
	}
	if atZero && stepsToZero(s.Solvers[0], grid[1], grid[0]) {
		return grid, false, nil
	}
	grid[0] = grid[1] * (1 - 1e-6) // a step that any solver can take, so that its raise can be read
	return grid, true, nil
}

// stepsToZero says whether a solver has a step of its own to σ = 0: one in the process's own time, which does not ask the network
// there. That is so for Euler, Midpoint and LMS. Every other's last step returns ŷ₀, as in EDM's Algorithm 2.
func stepsToZero(method solver.Solver, t, zero float64) bool {
	if method.Process.Alpha == nil || method.Noise != nil {
		return false
	}
	tableau, err := method.Tableau(t, zero)
	return err == nil && tableau.Stages[len(tableau.Stages)-1].Time > zero
}

// walker applies a solver's tableaux. They are in OU coordinates, where y is the network's own divided by √(α² + σ²).
type walker struct {
	grid     ou.Grid
	tableaux []solver.Tableau
	method   solver.Solver
	denoises bool
	// levels holds the level at each OU time.
	levels map[float64]Level
}

func scaleOf(l Level) float64 { return math.Hypot(l.Alpha, l.Sigma) }

// tableau returns step k for a chain that remembers some steps. After a restart those are fewer than the grid would give it.
func (w walker) tableau(k, remembered int) solver.Tableau {
	if remembered >= len(w.tableaux[k].Past)/2 {
		return w.tableaux[k]
	}
	// A short grid has the same step. It keeps one more time at the bottom, so that only step 1 is taken for the last.
	first := max(0, k-2)
	tableaux, _ := w.method.Tableaux(w.grid[first : k+1+remembered]) // the whole grid's were read without an error
	return tableaux[k-first]
}

func (w walker) step(c *Chain, k int) {
	tableau, t := w.tableau(k, len(c.Past)), w.grid[k]
	if tableau.Raised > t {
		raise := tableau.Raised - t
		from, to := scaleOf(w.levels[t]), scaleOf(w.levels[tableau.Raised])
		c.Y = floats.ScaleTo(make([]float64, len(c.Y)), ou.Decay(raise)*to/from, c.Y)
		c.AddNoise(cmp.Or(tableau.RaiseNoise, 1) * ou.NoiseSD(raise) * to)
		t = tableau.Raised
	}
	level := w.levels[t]
	now := Memory{Level: level, Y: c.Y, Denoised: c.Denoise(level, c.Y)}
	if k == 1 && w.denoises {
		c.Y = now.Denoised
		return
	}

	// A tableau weights y and each stage's score, and then the y and the score of each earlier step.
	stages := []Memory{now}
	combine := func(weights, pastWeights []float64, to Level) []float64 {
		sum := make([]float64, len(c.Y))
		addTerms(sum, now, weights[0], 0, to)
		for i, weight := range weights[1:] {
			addTerms(sum, stages[i], 0, weight, to)
		}
		for i := range len(pastWeights) / 2 {
			addTerms(sum, c.Past[i], pastWeights[2*i], pastWeights[2*i+1], to)
		}
		return sum
	}
	for _, stage := range tableau.Stages[1:] {
		at := w.levels[stage.Time]
		y := combine(stage.Weights, stage.Past, at)
		stages = append(stages, Memory{Level: at, Y: y, Denoised: c.Denoise(at, y)})
	}
	next := w.levels[w.grid[k-1]]
	c.Y = combine(tableau.Weights, tableau.Past, next)
	c.AddNoise(math.Sqrt(tableau.Noise) * scaleOf(next))
	c.Remember(now, w.method.Memory)
}

// addTerms adds a point's OU value and OU score, with their weights, to a sum in the coordinates of the level to.
func addTerms(sum []float64, point Memory, ofY, ofScore float64, to Level) {
	at := point.Level
	// The OU score is scale·(α·ŷ₀ − y)/σ².
	perScore := ofScore * scaleOf(at) / (at.Sigma * at.Sigma)
	floats.AddScaled(sum, scaleOf(to)*(ofY/scaleOf(at)-perScore), point.Y)
	floats.AddScaled(sum, scaleOf(to)*perScore*at.Alpha, point.Denoised)
}
