package ou

import (
	"cmp"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/misuse"
)

// The defaults of a Schedule. δ and ρ are the paper's; it gives no T, and 10 is our reading.
const (
	DefaultDelta   = 1e-3
	DefaultHorizon = 10.0
	DefaultRho     = 8.3587
)

// MaxSteps is the most steps that a grid may have.
const MaxSteps = 100_000

// Grid is the times δ = t_0 < t_1 < … < t_K = T (equation 4). Solvers walk it from the end.
type Grid []float64

// Steps returns K.
func (g Grid) Steps() int { return len(g) - 1 }

// Validate reports why a solver could not walk the grid.
func (g Grid) Validate() error {
	if g.Steps() < 1 || g.Steps() > MaxSteps {
		return fmt.Errorf("the grid has %d times: it needs 2 to %d", len(g), MaxSteps+1)
	}
	if !(g[0] > 0) || math.IsInf(g[g.Steps()], 0) {
		return fmt.Errorf("the grid runs from δ = %g to T = %g: δ must be positive and T finite", g[0], g[g.Steps()])
	}
	for k := 1; k < len(g); k++ {
		if !(g[k] > g[k-1]) {
			return fmt.Errorf("the grid must increase, but t_%d = %g and t_%d = %g", k-1, g[k-1], k, g[k])
		}
	}
	return nil
}

// MaxRatio returns the largest h_k / ϑ²(t_{k−1}), which equation 19 and Table 5 bound.
func (g Grid) MaxRatio() float64 {
	ratio := 0.0
	for k := 1; k < len(g); k++ {
		ratio = max(ratio, (g[k]-g[k-1])/NoiseVar(g[k-1]))
	}
	misuse.If(math.IsNaN(ratio), "the grid's times must be positive and finite")
	return ratio
}

// Spacing says in which variable a grid's times are evenly spaced.
type Spacing string

// The spacings.
const (
	Power       Spacing = "power"       // even in t^(1/ρ)
	Uniform     Spacing = "uniform"     // even in t
	Logarithmic Spacing = "logarithmic" // even in log t
)

// Schedule is a family of grids, one for each K. Its zero value is the study's.
type Schedule struct {
	// Spacing defaults to Power.
	Spacing Spacing
	// Delta is the early-stopping time δ, and Horizon is T.
	Delta, Horizon float64
	// Rho is the exponent ρ of the power spacing.
	Rho float64
}

// Grid returns the schedule's grid with the given number of steps.
func (s Schedule) Grid(steps int) (Grid, error) {
	delta, horizon := cmp.Or(s.Delta, DefaultDelta), cmp.Or(s.Horizon, DefaultHorizon)
	if err := CheckInterval(delta, horizon); err != nil {
		return nil, err
	}
	if steps < 1 || steps > MaxSteps {
		return nil, fmt.Errorf("the number of steps K = %d must be from 1 to %d", steps, MaxSteps)
	}
	warp, unwarp, err := s.variable()
	if err != nil {
		return nil, err
	}
	grid := make(Grid, steps+1)
	for k := range grid {
		share := float64(k) / float64(steps)
		grid[k] = unwarp((1-share)*warp(delta) + share*warp(horizon))
	}
	grid[0], grid[steps] = delta, horizon
	return grid, grid.Validate()
}

// variable returns the map into the evenly spaced variable, and its inverse.
func (s Schedule) variable() (warp, unwarp func(float64) float64, err error) {
	rho := cmp.Or(s.Rho, DefaultRho)
	switch cmp.Or(s.Spacing, Power) {
	case Logarithmic:
		return math.Log, math.Exp, nil
	case Uniform:
		rho = 1
	case Power:
		if !(rho > 0) || math.IsInf(rho, 0) {
			return nil, nil, fmt.Errorf("the exponent Rho = %g must be positive and finite", rho)
		}
	default:
		return nil, nil, fmt.Errorf("unknown Spacing %q: use %s, %s or %s", s.Spacing, Power, Uniform, Logarithmic)
	}
	return func(t float64) float64 { return math.Pow(t, 1/rho) }, func(u float64) float64 { return math.Pow(u, rho) }, nil
}

// CheckInterval reports an error unless 0 < δ < T < ∞.
func CheckInterval(delta, horizon float64) error {
	if !(0 < delta && delta < horizon) || math.IsInf(horizon, 0) {
		return fmt.Errorf("the times need 0 < Delta < Horizon < ∞, but Delta (δ) = %g and Horizon (T) = %g", delta, horizon)
	}
	return nil
}

// StepRule chooses K automatically. Its zero value is Table 5.
type StepRule struct {
	// MinSteps and MaxSteps bound K. They default to 64 and 2000.
	MinSteps, MaxSteps int
	// MaxRatio is the bound on Grid.MaxRatio. It defaults to 1.01.
	MaxRatio float64
}

// Grid returns the schedule's shortest grid that meets the rule.
func (r StepRule) Grid(schedule Schedule) (Grid, error) {
	minSteps, maxSteps, limit := cmp.Or(r.MinSteps, 64), cmp.Or(r.MaxSteps, 2000), cmp.Or(r.MaxRatio, 1.01)
	if minSteps < 1 || minSteps > maxSteps {
		return nil, fmt.Errorf("the step rule needs 1 ≤ MinSteps ≤ MaxSteps, but they are %d and %d", minSteps, maxSteps)
	}
	best, err := schedule.Grid(maxSteps)
	if err != nil {
		return nil, err
	}
	if !(best.MaxRatio() <= limit) {
		return nil, fmt.Errorf("the step rule cannot be met: at MaxSteps = %d the largest h/ϑ² is %.4g, above MaxRatio = %g",
			maxSteps, best.MaxRatio(), limit)
	}
	// The ratio falls as K grows, so bisect.
	for minSteps < best.Steps() {
		middle := (minSteps + best.Steps()) / 2
		grid, err := schedule.Grid(middle)
		switch {
		case err != nil:
			return nil, err
		case grid.MaxRatio() <= limit:
			best = grid
		default:
			minSteps = middle + 1
		}
	}
	return best, nil
}
