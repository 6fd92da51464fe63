package scheduler

import (
	"slices"

	"github.com/varpath/varpath/internal/denoise"
)

// Variants returns the edits of the file that may mend a variance and need no new training: first those of one line,
// and then the samplers of a higher order. Every edit also ends any clipping, which no other setting can make up for.
func (s Scheduler) Variants() (variants []denoise.Method) {
	var unclipped []Change
	if s.Thresholding {
		unclipped = append(unclipped, Change{"thresholding", false})
	}
	if s.Clip {
		unclipped = append(unclipped, Change{"clip_sample", false})
	}
	add := func(useful bool, changes ...Change) {
		if variant, err := s.With(slices.Concat(unclipped, changes)...); useful && err == nil {
			variants = append(variants, variant)
		}
	}
	ode, sde := Change{"algorithm_type", "dpmsolver++"}, Change{"algorithm_type", "sde-dpmsolver++"}
	multistep := s.is(DPMSolver, UniPC)

	add(len(unclipped) > 0)
	add(!s.flows() && s.Spacing == "leading" && !s.respaces(), Change{"timestep_spacing", "trailing"})
	add(s.is(DDPM) && s.Variance == "fixed_large", Change{"variance_type", "fixed_small"})
	add(s.is(DDPM) && s.Variance != "fixed_large", Change{"variance_type", "fixed_large"})
	add(multistep && s.SolverOrder != 2, Change{"solver_order", 2})
	add((multistep || s.is(Euler)) && !s.flows() && !s.respaces(), Change{"use_karras_sigmas", true})
	add(s.Karras, Change{"use_karras_sigmas", false})
	add(s.is(DPMSolver) && !s.isSDE(), sde)
	add(s.isSDE(), ode)
	add(s.is(FlowEuler) && s.Stochastic, Change{"stochastic_sampling", false})
	add(s.is(FlowEuler) && s.Shift != 1, Change{"shift", 1})
	add(s.FlowSigmas && s.FlowShift != 1, Change{"flow_shift", 1})

	toDPM := []Change{{"_class_name", DPMSolver}}
	if s.is(FlowEuler) {
		toDPM = append(toDPM, Change{"use_flow_sigmas", true}, Change{"prediction_type", "flow_prediction"})
	}
	// diffusers has the sigmoid betas for DDPM alone, and the two other ways to give the time for Euler alone.
	converts := !s.is(DPMSolver) && s.BetaSchedule != "sigmoid" && !s.InvertSigmas && !s.timeIsLogSigma()
	add(converts, append(slices.Clip(toDPM), ode)...)
	add(converts, append(slices.Clip(toDPM), sde)...)
	return variants
}
