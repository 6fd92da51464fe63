package process

import (
	"cmp"
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// Spacing says in which variable a grid's times are evenly spaced.
type Spacing string

// The spacings.
const (
	Uniform Spacing = "uniform" // the process's own time
	Karras  Spacing = "edm"     // (σ/α)^(1/ρ), EDM's
	LogSNR  Spacing = "log-snr" // log(α/σ)
)

// Schedule is a family of grids on a process. Its zero value is what the process's users take.
type Schedule struct {
	// Spacing defaults to the process's usual one.
	Spacing Spacing
	// From and To are where sampling starts and ends, in the process's own time. They default to the process's.
	From, To float64
	// Rho is Karras's exponent. The default is 7.
	Rho float64
}

// Grid returns a schedule's grid, in the OU times that the engines take.
func (p Process) Grid(s Schedule, steps int) (ou.Grid, error) {
	from, to := cmp.Or(s.From, p.From), cmp.Or(s.To, p.To)
	horizon, _, err := p.ToOU(from)
	if err != nil {
		return nil, err
	}
	delta, _, err := p.ToOU(to)
	if err != nil {
		return nil, err
	}
	if !(0 < delta && delta < horizon) {
		return nil, fmt.Errorf("sampling runs From a noisy time down To a positive one, but they are %g and %g", from, to)
	}

	// The grid is laid out in σ/α or in the process's own time, and then turned into OU times.
	layout := ou.Schedule{Delta: math.Sqrt(math.Expm1(delta)), Horizon: math.Sqrt(math.Expm1(horizon))}
	toOU := func(ratio float64) float64 { return math.Log1p(ratio * ratio) }
	switch cmp.Or(s.Spacing, p.UsualSpacing()) {
	case Karras:
		layout.Spacing, layout.Rho = ou.Power, cmp.Or(s.Rho, 7)
	case LogSNR:
		layout.Spacing = ou.Logarithmic
	case Uniform:
		layout = ou.Schedule{Spacing: ou.Uniform, Delta: to, Horizon: from}
		toOU = func(s float64) float64 {
			t, _, _ := p.ToOU(s) // Validate refuses the 0 of a failure
			return t
		}
	default:
		return nil, fmt.Errorf("the spacing %q must be %s, %s or %s", string(s.Spacing), Uniform, Karras, LogSNR)
	}
	grid, err := layout.Grid(steps)
	if err != nil {
		return nil, err
	}
	for k := range grid {
		grid[k] = toOU(grid[k])
	}
	return grid, grid.Validate()
}

// UsualSpacing returns the process's Spacing. Without one, that is Karras where the variance explodes, and else Uniform.
func (p Process) UsualSpacing() Spacing {
	if p.Exploding {
		return cmp.Or(p.Spacing, Karras)
	}
	return cmp.Or(p.Spacing, Uniform)
}

// StartVar returns the variance, in OU coordinates, with which the process's users start a chain at the OU time t.
// In the process's own coordinates that is σ² if it explodes, and otherwise 1.
func (p Process) StartVar(t float64) (float64, error) {
	s, c, err := p.FromOU(t)
	if err != nil {
		return 0, err
	}
	if p.Exploding {
		return p.Sigma(s) * p.Sigma(s) / (c * c), nil
	}
	return 1 / (c * c), nil
}
