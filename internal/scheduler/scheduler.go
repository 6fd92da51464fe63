package scheduler

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/denoise"
)

// MaxSteps is the most steps that a scheduler takes.
const MaxSteps = 10_000

// Scheduler is a checked scheduler_config.json. It is a [denoise.Method].
type Scheduler struct {
	config
	// Eta is the argument of DDIM's step, which the file does not hold.
	Eta float64

	settings map[string]any
	// changes are the lines in which it differs from the user's file.
	changes []string
	// alphaBars and ratios are ᾱ and σ/α at each timestep of training.
	alphaBars, ratios []float64
}

// New checks some settings. Those that are missing have their class's defaults.
func New(settings map[string]any) (Scheduler, error) {
	c, err := newConfig(settings)
	if err != nil {
		return Scheduler{}, err
	}
	s := Scheduler{config: c, settings: maps.Clone(settings)}
	if !c.is(FlowEuler) {
		s.alphaBars = c.alphaBars()
		s.ratios = ratios(s.alphaBars)
	}
	return s, nil
}

// Change is a new value for one setting.
type Change struct {
	Name  string
	Value any
}

// With returns the scheduler that the file would be after some changes.
func (s Scheduler) With(changes ...Change) (Scheduler, error) {
	settings := maps.Clone(s.settings)
	lines := slices.Clone(s.changes)
	for _, change := range changes {
		settings[change.Name] = change.Value
		lines = append(lines, line(change.Name, change.Value))
	}
	changed, err := New(settings)
	changed.Eta, changed.changes = s.Eta, lines
	return changed, err
}

// Setting returns the lines in which it differs from the user's file.
func (s Scheduler) Setting() string { return strings.Join(s.changes, ", ") }

// Name is the sampler's usual name, followed by any changes to the user's file.
func (s Scheduler) Name() string {
	name := map[string]string{DDPM: "DDPM", DDIM: "DDIM", DPMSolver: "DPM-Solver++", UniPC: "UniPC", Euler: "Euler",
		FlowEuler: "flow-matching Euler"}[s.Class]
	if s.isSDE() {
		name = "SDE-" + name
	}
	for _, change := range s.changes {
		if !strings.HasPrefix(change, `"_class_name"`) && !strings.HasPrefix(change, `"algorithm_type"`) {
			name += ", " + strings.ReplaceAll(change, `"`, "")
		}
	}
	return name
}

func (c config) isSDE() bool { return c.is(DPMSolver) && c.Algorithm == "sde-dpmsolver++" }

// Plan lays out what diffusers does after set_timesteps(steps).
func (s Scheduler) Plan(steps int) (denoise.Plan, error) {
	limit := min(s.TrainSteps, MaxSteps)
	if s.is(Euler, FlowEuler) {
		limit = MaxSteps // their timesteps need not be whole
	}
	if steps < 1 || steps > limit {
		return denoise.Plan{}, fmt.Errorf("this scheduler takes from 1 to %d steps, not %d", limit, steps)
	}
	layOut, step := s.ancestralLevels, s.ddpmStep
	switch s.Class {
	case DDIM:
		step = s.ddimStep
	case DPMSolver:
		layOut, step = s.multistepLevels, s.dpmStep
	case UniPC:
		layOut, step = s.multistepLevels, s.uniPCStep
	case Euler:
		layOut, step = s.eulerLevels, s.eulerStep
	case FlowEuler:
		layOut, step = s.flowLevels, s.eulerStep
	}
	levels, err := layOut(steps)
	if err == nil {
		slices.Reverse(levels)
		err = s.checkLevels(levels)
	}
	if err != nil {
		return denoise.Plan{}, fmt.Errorf("with %d steps: %w", steps, err)
	}
	if levels[0].Sigma == 0 && !s.flows() {
		levels[0].Time = min(levels[1].Time, 0) - 1 // the timestep 0 still has noise, and diffusers too counts the data as −1
	}
	plan := denoise.Plan{Name: s.Name(), Setting: s.Setting(), Levels: levels, StartSD: 1}
	plan.Step = func(c *denoise.Chain, k int) { step(c, levels, k) }
	if s.is(Euler) && s.Spacing != "leading" {
		plan.StartSD = levels[len(levels)-1].Sigma
	}
	return plan, nil
}

// checkLevels refuses the schedules on which diffusers divides by zero.
func (s Scheduler) checkLevels(levels []denoise.Level) error {
	for k := 1; k < len(levels); k++ {
		at := levels[k]
		switch {
		case at.Alpha == 0 && at.Clean == 0:
			return errors.New(`the first timestep is pure noise, where "prediction_type": "epsilon" says nothing about the data: ` +
				"rescale_betas_zero_snr needs a model that predicts v or the sample")
		case !(at.Alpha >= 0 && at.Sigma > 0):
			return fmt.Errorf("the timestep %g has α = %.3g and σ = %.3g: check the betas, sigma_min and sigma_max",
				at.Time, at.Alpha, at.Sigma)
		case k > 1 && s.is(DPMSolver, UniPC) && !(denoise.Ratio(at) > denoise.Ratio(levels[k-1])):
			return fmt.Errorf("the timestep %g comes twice, or has less noise than the next: take fewer steps", at.Time)
		}
	}
	return nil
}

// LevelAt returns the level at which training gives the network a timestep.
func (s Scheduler) LevelAt(time float64) denoise.Level {
	total := float64(s.TrainSteps)
	switch {
	case s.InvertSigmas:
		return s.atSigma(total-time, 1-time/total)
	case s.flows():
		return s.atSigma(time, time/total)
	case s.timeIsLogSigma():
		return s.atSigma(time, math.Exp(4*time))
	case time == math.Trunc(time):
		return s.preserving(time, s.alphaBars[int(time)])
	}
	return s.atSigma(time, s.sigmasOf([]float64{time})[0])
}

// TrainedLevels returns the level of every timestep of training, from the least noisy.
func (s Scheduler) TrainedLevels() []denoise.Level {
	levels := make([]denoise.Level, s.TrainSteps)
	for t := range levels {
		switch {
		case s.flows():
			levels[t] = s.atSigma(float64(t+1), float64(t+1)/float64(s.TrainSteps))
		case s.timeIsLogSigma():
			levels[t] = s.atSigma(math.Log(s.ratios[t])/4, s.ratios[t])
		default:
			levels[t] = s.LevelAt(float64(t))
		}
	}
	return levels
}
