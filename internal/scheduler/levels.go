package scheduler

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/denoise"
)

// The lists of this file run from the noise to the data, as those of diffusers do. A list of levels ends where sampling does.

// level returns a level with the scheduler's head.
func (c config) level(time, alpha, sigma float64) denoise.Level {
	level := denoise.Level{Time: time, Alpha: alpha, Sigma: sigma}
	switch c.Prediction {
	case "epsilon":
		level.Noise = 1
	case "sample":
		level.Clean = 1
	case "v_prediction":
		level.Clean, level.Noise = -sigma, alpha
	case "flow_prediction":
		level.Clean, level.Noise = -1, 1
	}
	return level
}

// preserving returns the level with α² + σ² = 1 that has a given ᾱ = α².
func (c config) preserving(time, alphaBar float64) denoise.Level {
	return c.level(time, math.Sqrt(alphaBar), math.Sqrt(1-alphaBar))
}

// atSigma returns the level that diffusers calls sigma: σ on a flow, and σ/α otherwise.
func (c config) atSigma(time, sigma float64) denoise.Level {
	if !c.flows() {
		return c.preserving(time, 1/(1+sigma*sigma))
	}
	level := c.level(time, 1-sigma, sigma)
	if c.InvertSigmas {
		level.Time = float64(c.TrainSteps) - time
		level.Clean, level.Noise = -level.Clean, -level.Noise
	}
	return level
}

// timesteps spreads some steps over the first `trained` timesteps. The spacings are those of Table 2 in arXiv:2305.08891.
func (c config) timesteps(steps, trained int) ([]float64, error) {
	// The multistep classes lay out one more, and leave out the timestep 0.
	points := steps
	if c.is(DPMSolver, UniPC) {
		points++
	}
	var times []float64
	switch c.Spacing {
	case "linspace":
		times = linspace(0, float64(trained-1), points)
		slices.Reverse(times)
	case "leading":
		stride := trained / points
		for i := points - 1; i >= 0; i-- {
			times = append(times, float64(i*stride+c.Offset))
		}
	case "trailing":
		top := float64(trained)
		stride := float64(c.TrainSteps) / float64(steps)
		steps = int(math.Ceil(top / stride))
		stride = top - (top - stride) // NumPy's arange takes it so, which decides a half
		for i := range steps {
			times = append(times, math.RoundToEven(top-float64(float64(i)*stride))-1)
		}
	}
	times = times[:steps]
	if c.Spacing == "linspace" && !c.is(Euler) {
		for i, t := range times {
			times[i] = math.RoundToEven(t)
		}
	}
	if first, last := times[0], times[steps-1]; first >= float64(c.TrainSteps) || last < 0 {
		return nil, fmt.Errorf("diffusers would run from the timestep %g to %g, and the model has only 0 to %d: "+
			"change the number of steps, timestep_spacing or steps_offset", first, last, c.TrainSteps-1)
	}
	return times, nil
}

// ancestralLevels serves DDPM and DDIM.
func (s Scheduler) ancestralLevels(steps int) ([]denoise.Level, error) {
	times, err := s.timesteps(steps, s.TrainSteps)
	if err != nil {
		return nil, err
	}
	var levels []denoise.Level
	for _, t := range times {
		levels = append(levels, s.LevelAt(t))
	}
	end := s.preserving(0, 1)
	if s.is(DDIM) {
		end = s.ddimTarget(levels[len(levels)-1], steps)
	}
	return append(levels, end), nil
}

// multistepLevels serves DPM-Solver++ and UniPC. Their timesteps are whole, but a respaced σ keeps its own value.
func (s Scheduler) multistepLevels(steps int) ([]denoise.Level, error) {
	var times, sigmas []float64
	switch {
	case s.FlowSigmas:
		sigmas = linspace(1, 1/float64(s.TrainSteps), steps+1)[1:]
		slices.Reverse(sigmas)
		for i, alpha := range sigmas {
			sigmas[i] = shifted(1-alpha, s.FlowShift)
			times = append(times, sigmas[i]*float64(s.TrainSteps))
		}
	case s.respaces():
		sigmas = s.respaced(s.ratios[s.TrainSteps-1], s.ratios[0], steps)
		times = s.timesOf(sigmas)
	default:
		// lambda_min_clipped leaves out the timesteps whose log(α/σ) is below it.
		trained := sort.Search(s.TrainSteps, func(t int) bool { return -math.Log(s.ratios[t]) < s.LambdaMin })
		if trained < steps {
			return nil, fmt.Errorf("lambda_min_clipped leaves %d timesteps, which are too few", trained)
		}
		var err error
		if times, err = s.timesteps(steps, trained); err != nil {
			return nil, err
		}
		sigmas = s.sigmasOf(times)
	}

	rounds := (s.Karras || s.LuLambdas) && (s.is(UniPC) || s.BetaSchedule != "squaredcos_cap_v2")
	var levels []denoise.Level
	for i, t := range times {
		if rounds {
			t = math.RoundToEven(t)
		}
		levels = append(levels, s.atSigma(math.Trunc(t), single(sigmas[i])))
	}
	end := s.finalSigma()
	if end > 0 && s.is(UniPC) && (s.respaces() || s.FlowSigmas) {
		end = single(sigmas[len(sigmas)-1])
	}
	return append(levels, s.atSigma(0, end)), nil
}

// eulerLevels has the α and σ of what the network is given. The end is in the sampler's own scale, where α = 1.
func (s Scheduler) eulerLevels(steps int) ([]denoise.Level, error) {
	times, err := s.timesteps(steps, s.TrainSteps)
	if err != nil {
		return nil, err
	}
	sigmas := s.sigmasOf(times)
	if s.Interpolation == "log_linear" {
		sigmas = floats.LogSpan(make([]float64, steps+1), s.ratios[s.TrainSteps-1], s.ratios[0])
	}
	if s.respaces() {
		sigmas = s.respaced(sigmas[0], sigmas[len(sigmas)-1], steps)
		times = s.timesOf(sigmas)
	}
	sigmas = append(sigmas, s.finalSigma())
	var levels []denoise.Level
	for i, t := range times {
		if s.timeIsLogSigma() {
			t = math.Log(sigmas[i]) / 4
		}
		levels = append(levels, s.atSigma(t, single(sigmas[i])))
	}
	return append(levels, s.level(0, 1, single(sigmas[len(times)]))), nil
}

// timeIsLogSigma says that the network is given EDM's c_noise in place of a timestep.
func (c config) timeIsLogSigma() bool {
	return c.is(Euler) && c.TimestepType == "continuous" && c.Prediction == "v_prediction"
}

// flowLevels shifts its least σ twice, as diffusers does: once for training, and once with all the others.
func (s Scheduler) flowLevels(steps int) ([]denoise.Level, error) {
	sigmas := linspace(1, shifted(1/float64(s.TrainSteps), s.Shift), steps)
	for i, sigma := range sigmas {
		sigmas[i] = min(1, shifted(sigma, s.Shift))
	}
	if s.ShiftTerminal > 0 && steps > 1 {
		stretch := (1 - s.ShiftTerminal) / (1 - sigmas[steps-1])
		for i, sigma := range sigmas {
			sigmas[i] = 1 - (1-sigma)*stretch
		}
	}
	if s.respaces() {
		sigmas = s.respaced(sigmas[0], sigmas[steps-1], steps)
	}
	var levels []denoise.Level
	for _, sigma := range append(sigmas, 0) {
		sigma = single(sigma)
		levels = append(levels, s.atSigma(sigma*float64(s.TrainSteps), sigma))
	}
	return levels, nil
}

// shifted multiplies a flow's σ/α by a shift.
func shifted(sigma, shift float64) float64 { return shift * sigma / (1 + (shift-1)*sigma) }

func (s Scheduler) finalSigma() float64 {
	if s.FinalSigma == "zero" {
		return 0
	}
	return s.ratios[0]
}

func (c config) respaces() bool { return c.Karras || c.Exponential || c.BetaSigmas || c.LuLambdas }

// respaced returns n sigmas from high to low.
func (c config) respaced(high, low float64, n int) []float64 {
	if c.SigmaMax != nil && !c.LuLambdas {
		high = *c.SigmaMax
	}
	if c.SigmaMin != nil && !c.LuLambdas {
		low = *c.SigmaMin
	}
	sigmas := linspace(0, 1, n)
	for i, share := range sigmas {
		between := func(from, to float64) float64 { return from + share*(to-from) }
		switch {
		case c.Karras: // equation 5 of arXiv:2206.00364
			const rho = 7.0
			sigmas[i] = math.Pow(between(math.Pow(high, 1/rho), math.Pow(low, 1/rho)), rho)
		case c.BetaSigmas: // arXiv:2407.12173
			sigmas[i] = low + (high-low)*distuv.Beta{Alpha: 0.6, Beta: 0.6}.Quantile(1-share)
		case c.LuLambdas:
			sigmas[i] = math.Exp(between(single(math.Log(high)), single(math.Log(low))))
		default:
			sigmas[i] = math.Exp(between(math.Log(high), math.Log(low)))
		}
	}
	return sigmas
}

// sigmasOf interpolates σ/α between whole timesteps.
func (s Scheduler) sigmasOf(times []float64) []float64 {
	sigmas := make([]float64, len(times))
	for i, t := range times {
		below := max(0, min(int(t), s.TrainSteps-2))
		share := t - float64(below)
		sigmas[i] = (1-share)*s.ratios[below] + share*s.ratios[below+1]
	}
	return sigmas
}

// timesOf returns the timestep of each σ/α, interpolated in its logarithm.
func (s Scheduler) timesOf(sigmas []float64) []float64 {
	logAt := func(t int) float64 { return single(math.Log(s.ratios[t])) }
	times := make([]float64, len(sigmas))
	for i, sigma := range sigmas {
		target := math.Log(sigma)
		above := sort.Search(s.TrainSteps, func(t int) bool { return logAt(t) > target })
		below := max(0, min(above-1, s.TrainSteps-2))
		share := (target - logAt(below)) / (logAt(below+1) - logAt(below))
		times[i] = float64(below) + max(0, min(share, 1))
	}
	return times
}
