// Package scheduler runs the samplers of the library diffusers, from the scheduler_config.json that it saves.
//
// A scheduler is a list of timesteps, each with its α and σ, and a step between them. Where diffusers 0.35 and a sampler's paper
// differ, as in the rounding of a timestep, this package follows diffusers, because that is what the model's owner runs.
package scheduler

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// The classes that are supported.
const (
	DDPM      = "DDPMScheduler"
	DDIM      = "DDIMScheduler"
	DPMSolver = "DPMSolverMultistepScheduler"
	UniPC     = "UniPCMultistepScheduler"
	Euler     = "EulerDiscreteScheduler"
	FlowEuler = "FlowMatchEulerDiscreteScheduler"
)

var classes = []string{DDPM, DDIM, DPMSolver, UniPC, Euler, FlowEuler}

// maxTrainSteps bounds num_train_timesteps.
const maxTrainSteps = 1_000_000

// config holds the settings that change a sampler's numbers. Each class reads only its own, as in diffusers,
// where a file keeps the settings of the class that it was converted from.
type config struct {
	Class string `json:"_class_name"`

	TrainSteps   int       `json:"num_train_timesteps"`
	BetaStart    float64   `json:"beta_start"`
	BetaEnd      float64   `json:"beta_end"`
	BetaSchedule string    `json:"beta_schedule"`
	TrainedBetas []float64 `json:"trained_betas"`
	ZeroSNR      bool      `json:"rescale_betas_zero_snr"`
	Prediction   string    `json:"prediction_type"`

	Spacing       string   `json:"timestep_spacing"`
	Offset        int      `json:"steps_offset"`
	LambdaMin     float64  `json:"lambda_min_clipped"`
	Karras        bool     `json:"use_karras_sigmas"`
	Exponential   bool     `json:"use_exponential_sigmas"`
	BetaSigmas    bool     `json:"use_beta_sigmas"`
	LuLambdas     bool     `json:"use_lu_lambdas"`
	FlowSigmas    bool     `json:"use_flow_sigmas"`
	FlowShift     float64  `json:"flow_shift"`
	SigmaMin      *float64 `json:"sigma_min"`
	SigmaMax      *float64 `json:"sigma_max"`
	Interpolation string   `json:"interpolation_type"`
	TimestepType  string   `json:"timestep_type"`
	FinalSigma    string   `json:"final_sigmas_type"`
	AlphaToOne    bool     `json:"set_alpha_to_one"`

	Clip           bool    `json:"clip_sample"`
	ClipRange      float64 `json:"clip_sample_range"`
	Thresholding   bool    `json:"thresholding"`
	ThresholdRatio float64 `json:"dynamic_thresholding_ratio"`
	ThresholdMax   float64 `json:"sample_max_value"`

	Variance         string `json:"variance_type"`
	Algorithm        string `json:"algorithm_type"`
	SolverOrder      int    `json:"solver_order"`
	SolverType       string `json:"solver_type"`
	LowerOrderFinal  bool   `json:"lower_order_final"`
	EulerAtFinal     bool   `json:"euler_at_final"`
	PredictX0        bool   `json:"predict_x0"`
	DisableCorrector []int  `json:"disable_corrector"`

	Shift           float64 `json:"shift"`
	ShiftTerminal   float64 `json:"shift_terminal"`
	InvertSigmas    bool    `json:"invert_sigmas"`
	Stochastic      bool    `json:"stochastic_sampling"`
	DynamicShifting bool    `json:"use_dynamic_shifting"`
}

// inert are the settings that change nothing here: those of dynamic shifting, which is refused, and of classes that are not supported.
var inert = strings.Fields("base_shift max_shift base_image_seq_len max_image_seq_len time_shift_type skip_prk_steps")

// defaults returns a class's own.
func defaults(class string) config {
	c := config{
		Class: class, TrainSteps: 1000, BetaStart: 1e-4, BetaEnd: 0.02, BetaSchedule: "linear", Prediction: "epsilon",
		Spacing: "linspace", LambdaMin: math.Inf(-1), FlowShift: 1, Interpolation: "linear", TimestepType: "discrete",
		FinalSigma: "zero", AlphaToOne: true, Clip: true, ClipRange: 1, ThresholdRatio: 0.995, ThresholdMax: 1,
		Variance: "fixed_small", Algorithm: "dpmsolver++", SolverOrder: 2, SolverType: "midpoint", LowerOrderFinal: true,
		PredictX0: true, Shift: 1,
	}
	if class == DDPM || class == DDIM {
		c.Spacing = "leading"
	}
	return c
}

func (c config) is(classes ...string) bool { return slices.Contains(classes, c.Class) }

// newConfig lays some settings over their class's defaults.
func newConfig(settings map[string]any) (config, error) {
	class, _ := settings["_class_name"].(string)
	if class == "" {
		return config{}, errors.New(`it has no "_class_name": it should be the scheduler_config.json that scheduler.save_pretrained writes`)
	}
	if !slices.Contains(classes, class) {
		return config{}, fmt.Errorf(`"_class_name": %q is not supported: it must be one of %s. `+
			"For any other sampler, give its samples to varpath check", class, strings.Join(classes, ", "))
	}
	c := defaults(class)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := c.set(name, settings[name]); err != nil {
			return config{}, err
		}
	}
	c.dropOtherClasses()
	return c, c.validate()
}

// set refuses a setting that it does not know, unless that is turned off: a later diffusers may give it a meaning.
func (c *config) set(name string, value any) error {
	if strings.HasPrefix(name, "_") || slices.Contains(inert, name) {
		return nil
	}
	if value == nil {
		_ = c.set(name, false) // Python reads None as false, and any other kind of setting keeps its default
	}
	text, err := json.Marshal(map[string]any{name: value})
	if err != nil {
		return fmt.Errorf("%q has the value %v, which JSON cannot hold", name, value)
	}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	var wrongType *json.UnmarshalTypeError
	switch err := decoder.Decode(c); {
	case errors.As(err, &wrongType):
		return fmt.Errorf("%s is not a value that this setting takes", line(name, value))
	case err != nil && value != nil && value != false:
		return fmt.Errorf("the setting %s is not supported", line(name, value))
	}
	return nil
}

// line returns a setting as it stands in the file.
func line(name string, value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return fmt.Sprintf("%q: %.60s", name, text)
}

// dropOtherClasses turns off what the class does not read.
func (c *config) dropOtherClasses() {
	ancestral := c.is(DDPM, DDIM)
	multistep := c.is(DPMSolver, UniPC)
	c.Clip = c.Clip && ancestral
	c.Thresholding = c.Thresholding && (ancestral || multistep)
	c.Karras = c.Karras && !ancestral
	c.Exponential = c.Exponential && !ancestral
	c.BetaSigmas = c.BetaSigmas && !ancestral
	c.LuLambdas = c.LuLambdas && c.is(DPMSolver)
	c.FlowSigmas = c.FlowSigmas && multistep
	c.InvertSigmas = c.InvertSigmas && c.is(FlowEuler)
	c.DynamicShifting = c.DynamicShifting && (multistep || c.is(FlowEuler))
	if !c.is(DPMSolver) {
		c.LambdaMin = math.Inf(-1)
	}
	if c.is(FlowEuler) {
		c.Prediction = "flow_prediction"
	}
	if c.is(Euler) && c.Prediction == "original_sample" {
		c.Prediction = "sample"
	}
}

// flows says that the process is a rectified flow, and has no betas.
func (c config) flows() bool { return c.is(FlowEuler) || c.FlowSigmas }

func (c config) validate() error {
	var problems []error
	need := func(holds bool, name string, value any, what string) {
		if !holds {
			problems = append(problems, fmt.Errorf("%s is not supported for %s: %s", line(name, value), c.Class, what))
		}
	}
	oneOf := func(name, value string, choices ...string) {
		need(slices.Contains(choices, value), name, value, fmt.Sprintf("it must be one of %q", choices))
	}

	need(c.TrainSteps >= 2 && c.TrainSteps <= maxTrainSteps, "num_train_timesteps", c.TrainSteps,
		fmt.Sprint("it must be from 2 to ", maxTrainSteps))
	need(!c.DynamicShifting, "use_dynamic_shifting", true, "it needs the pipeline's mu. Turn it off, and give exp(mu) as the shift")
	respaced := 0
	for _, on := range []bool{c.Karras, c.Exponential, c.BetaSigmas, c.LuLambdas, c.FlowSigmas} {
		if on {
			respaced++
		}
	}
	if respaced > 1 {
		problems = append(problems, errors.New("only one of use_karras_sigmas, use_exponential_sigmas, use_beta_sigmas, "+
			"use_lu_lambdas and use_flow_sigmas can be true"))
	}
	need(c.SigmaMin == nil || *c.SigmaMin > 0, "sigma_min", c.SigmaMin, "it must be positive")
	need(c.SigmaMax == nil || *c.SigmaMax > 0, "sigma_max", c.SigmaMax, "it must be positive")
	if c.is(FlowEuler) {
		need(c.Shift > 0, "shift", c.Shift, "it must be positive")
		need(c.ShiftTerminal >= 0 && c.ShiftTerminal < 1, "shift_terminal", c.ShiftTerminal, "it must be from 0 to below 1")
		need(!c.Stochastic || !c.InvertSigmas, "invert_sigmas", true, "stochastic_sampling would then run towards the noise")
		return errors.Join(problems...)
	}

	isRate := func(beta float64) bool { return beta > 0 && beta < 1 }
	if c.TrainedBetas != nil {
		need(len(c.TrainedBetas) == c.TrainSteps && !slices.ContainsFunc(c.TrainedBetas, func(beta float64) bool { return !isRate(beta) }),
			"trained_betas", c.TrainedBetas, "it needs num_train_timesteps values between 0 and 1")
	} else {
		oneOf("beta_schedule", c.BetaSchedule, "linear", "scaled_linear", "squaredcos_cap_v2", "sigmoid")
		need(isRate(c.BetaStart), "beta_start", c.BetaStart, "it must lie between 0 and 1")
		need(isRate(c.BetaEnd), "beta_end", c.BetaEnd, "it must lie between 0 and 1")
	}
	if c.FlowSigmas {
		oneOf("prediction_type", c.Prediction, "flow_prediction", "epsilon", "sample")
		need(c.FlowShift > 0, "flow_shift", c.FlowShift, "it must be positive")
	} else {
		oneOf("prediction_type", c.Prediction, "epsilon", "v_prediction", "sample")
	}
	oneOf("timestep_spacing", c.Spacing, "linspace", "leading", "trailing")
	need(!c.Clip || c.ClipRange > 0, "clip_sample_range", c.ClipRange, "it must be positive")
	need(!c.Thresholding || c.ThresholdRatio >= 0 && c.ThresholdRatio <= 1, "dynamic_thresholding_ratio", c.ThresholdRatio,
		"it must be from 0 to 1")
	need(!c.Thresholding || c.ThresholdMax > 0, "sample_max_value", c.ThresholdMax, "it must be positive")
	if c.is(DPMSolver, UniPC, Euler) {
		oneOf("final_sigmas_type", c.FinalSigma, "zero", "sigma_min")
	}
	if c.is(DPMSolver, UniPC) {
		need(c.SolverOrder >= 1 && c.SolverOrder <= 3, "solver_order", c.SolverOrder, "it must be 1, 2 or 3")
		// Each class takes the other's types for its own default.
		oneOf("solver_type", c.SolverType, "midpoint", "heun", "bh1", "bh2", "logrho")
	}
	switch c.Class {
	case DDPM:
		oneOf("variance_type", c.Variance, "fixed_small", "fixed_small_log", "fixed_large")
	case DPMSolver:
		oneOf("algorithm_type", c.Algorithm, "dpmsolver++", "sde-dpmsolver++", "deis")
		need(!strings.HasPrefix(c.Variance, "learned"), "variance_type", c.Variance, "the model's output must be as long as the response")
	case UniPC:
		need(c.PredictX0, "predict_x0", false, "only the data form is")
		need(c.LowerOrderFinal || c.FinalSigma != "zero" || c.SolverOrder == 1, "lower_order_final", false,
			"a step of a higher order to σ = 0 divides by zero")
	case Euler:
		oneOf("interpolation_type", c.Interpolation, "linear", "log_linear")
		oneOf("timestep_type", c.TimestepType, "discrete", "continuous")
	}
	return errors.Join(problems...)
}
