// Package inspected builds what "varpath inspect" studies: a user's model with its samplers, from the command's options.
package inspected

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/onnx"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// Options describe a model and its sampler. Each is the flag of its name.
type Options struct {
	// How the model was trained.
	Process, Head  string
	Beta, Sigma    []float64
	Names          onnx.Names
	TimeScale      float64
	XScale, YScale dataset.Scale

	// How it is sampled: by a scheduler, or by solvers.
	Steps             int
	Scheduler         string
	Eta               float64
	Solvers           []string
	From, To          float64
	Spacing, LastStep string
	Churn, ChurnNoise float64
	ChurnRange        []float64

	// Columns make x. Without them it is all but the Targets and the Group.
	Columns, Targets []string
	Group            string
	Seed             uint64
	TrustDescription bool

	// Given says whether the user set a flag.
	Given func(flag string) bool
}

// Mistake is an error in the options themselves.
type Mistake struct{ error }

func mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

// The flags, by what they are for.
var (
	onnxFlags    = strings.Fields("scheduler eta x-mean x-sd t-name y-name x-name output time-scale")
	networkFlags = strings.Fields("y-mean y-sd columns trust-description")
	churnFlags   = strings.Fields("churn churn-range churn-noise")
	gridFlags    = strings.Fields("process head beta sigma from to spacing")
	solverFlags  = append(strings.Fields("solver last-step"), churnFlags...)
)

// refuse reports the first of some flags that was given.
func (o Options) refuse(reason string, flags ...string) error {
	if i := slices.IndexFunc(flags, o.Given); i >= 0 {
		return mistakef("--%s %s", flags[i], reason)
	}
	return nil
}

// processNames are the values of --process.
var processNames = strings.Fields("ou vp cosine sub-vp ve ve-exp flow cfm")

func (o Options) processName() string { return strings.ToLower(cmp.Or(o.Process, "ou")) }

// process returns the one that --process, --beta and --sigma describe.
func (o Options) process() (process.Process, error) {
	name := o.processName()
	if o.Beta != nil && name != "vp" && name != "sub-vp" {
		return process.Process{}, mistakef("--beta is only for --process vp and sub-vp")
	}
	if o.Sigma != nil && name != "ve-exp" {
		return process.Process{}, mistakef("--sigma is only for --process ve-exp. On ve, the time is σ: use --from and --to")
	}
	switch name {
	case "ou":
		p := process.OU
		p.Spacing = process.Karras // uniform steps in OU's time are far too long near the data
		return p, nil
	case "vp", "sub-vp":
		low, high, err := pair("beta", o.Beta, 0.1, 20)
		if err == nil && low+high < 1 {
			err = mistakef("--beta %g,%g would leave the data almost free of noise: it takes rates per unit of time. "+
				"For a schedule of N steps, multiply its first and last β by N", low, high)
		}
		if name == "vp" {
			return process.LinearVP(low, high), err
		}
		return process.LinearSubVP(low, high), err
	case "ve-exp":
		low, high, err := pair("sigma", o.Sigma, 0.01, 50)
		if err == nil && (low == 0 || low == high) {
			err = mistakef("--sigma %g,%g needs 0 < LOW < HIGH", low, high)
		}
		return process.ExponentialVE(low, high), err
	case "cosine":
		return process.Cosine, nil
	case "ve":
		return process.VE, nil
	case "flow":
		return process.Flow, nil
	case "cfm":
		return process.CFM, nil
	}
	return process.Process{}, mistakef("--process %q must be %s", o.Process, strings.Join(processNames, ", "))
}

// pair reads a flag of the form LOW,HIGH, which has the given defaults.
func pair(flag string, values []float64, low, high float64) (float64, float64, error) {
	if values == nil {
		return low, high, nil
	}
	if len(values) != 2 || !(0 <= values[0] && values[0] <= values[1]) || math.IsInf(values[1], 0) && flag != "churn-range" {
		return low, high, mistakef("--%s must be two numbers LOW,HIGH with 0 ≤ LOW ≤ HIGH, not %g", flag, values)
	}
	return values[0], values[1], nil
}

// head defaults to the score, which a table holds, and on cfm to the velocity, which its name implies.
func (o Options) head() (process.Head, error) {
	head := process.Head(strings.ToLower(o.Head))
	if head == "" && o.processName() == "cfm" {
		return process.Velocity, nil
	}
	head = cmp.Or(head, process.Score)
	if _, _, err := head.Target(1, 1); err != nil {
		return "", Mistake{err}
	}
	return head, nil
}

// solving returns the method that the options describe, without its solvers.
// The times are the least and the greatest that the model knows, or nil if it is not limited.
func (o Options) solving(times []float64) (denoise.Solving, error) {
	p, err := o.process()
	if err != nil {
		return denoise.Solving{}, err
	}
	head, err := o.head()
	if err != nil {
		return denoise.Solving{}, err
	}
	// The flags are in the network's time, and a schedule counts from the data.
	fromData := func(time float64) float64 {
		if p.Reversed {
			return p.End - time
		}
		return time
	}
	from, to := p.From, p.To
	if times != nil {
		from = max(fromData(times[0]), fromData(times[1]))
		to = min(fromData(times[0]), fromData(times[1]))
	}
	s := denoise.Solving{Process: p, Head: head}
	if o.Given("from") {
		from = fromData(o.From)
	}
	if o.Given("to") && fromData(o.To) == 0 {
		s.Ending = denoise.AtZero
	} else if o.Given("to") {
		to = fromData(o.To)
	}
	if !(0 < to && to < from && from <= p.End) {
		return denoise.Solving{}, mistakef("sampling runs from a noisy time to a cleaner one, both from 0 to %g, "+
			"but --from and --to are %.4g and %.4g. On %s the data are at the time %g",
			p.End, fromData(from), fromData(to), o.processName(), fromData(0))
	}
	if o.LastStep == "denoise" {
		s.Ending = denoise.ByDenoising
	}
	s.Schedule = process.Schedule{From: from, To: to, Spacing: process.Spacing(strings.ToLower(o.Spacing))}
	return s, nil
}

// solvers returns those that the user named, or else the standard ones, under the names that they were asked for by.
func (o Options) solvers(on process.Process, standard []string) ([]solver.Solver, error) {
	churns := slices.ContainsFunc(churnFlags, o.Given)
	names := o.Solvers
	if len(names) == 0 && churns {
		names = []string{"churn"}
	} else if len(names) == 0 {
		names = standard
	}
	solvers, err := o.named(on, names)
	if err == nil && churns && !slices.ContainsFunc(solvers, func(s solver.Solver) bool { return s.Raise != nil }) {
		err = o.refuse("is only for --solver churn", churnFlags...)
	}
	return solvers, err
}

func (o Options) named(on process.Process, names []string) ([]solver.Solver, error) {
	if !slices.Contains([]string{"", "first-order", "full", "denoise"}, o.LastStep) {
		return nil, mistakef("--last-step %q must be first-order, full or denoise", o.LastStep)
	}
	churning, err := o.churning()
	if err != nil {
		return nil, err
	}
	var solvers []solver.Solver
	for i, name := range names {
		s, err := solver.NamedOn(on, name)
		if err != nil {
			return nil, Mistake{err}
		}
		if slices.Contains(names[:i], name) {
			return nil, mistakef("the solver %q is given twice", name)
		}
		if s.Raise != nil {
			s = churning.On(on)
		}
		if o.LastStep == "full" {
			s.Last = nil
		}
		s.Name = name
		solvers = append(solvers, s)
	}
	return solvers, nil
}

func (o Options) churning() (solver.Churning, error) {
	low, high, err := pair("churn-range", o.ChurnRange, 0, math.Inf(1))
	switch {
	case err != nil:
		return solver.Churning{}, err
	case high == 0:
		return solver.Churning{}, mistakef("--churn-range must end above 0")
	case !(o.Churn >= 0):
		return solver.Churning{}, mistakef("--churn %g must not be negative", o.Churn)
	case !(o.ChurnNoise > 0) || math.IsInf(o.ChurnNoise, 0):
		return solver.Churning{}, mistakef("--churn-noise %g must be positive", o.ChurnNoise)
	}
	return solver.Churning{Amount: o.Churn, Min: low, Max: high, Noise: o.ChurnNoise}, nil
}

// withVariants returns a solver, and after it those of the standard ones that differ from it.
func (o Options) withVariants(first solver.Solver, on process.Process, standard []string) ([]solver.Solver, error) {
	own, _ := solver.Named(first.Name) // it was found by that name
	others, err := o.named(on, slices.DeleteFunc(slices.Clone(standard), func(name string) bool {
		other, _ := solver.Named(name)
		return other.Name == own.Name
	}))
	return append([]solver.Solver{first}, others...), err
}

// yScale returns the scale for a response of a given length. One number serves every coordinate.
func (o Options) yScale(dim int) (dataset.Scale, error) {
	scale := dataset.Identity(dim)
	fill := func(flag string, values, given []float64) error {
		if len(given) > 1 && len(given) != dim {
			return mistakef("--%s has %d numbers, and the model's response has %d", flag, len(given), dim)
		}
		if len(given) > 0 {
			copy(values, slices.Repeat(given, dim/len(given)))
		}
		return nil
	}
	if err := cmp.Or(fill("y-mean", scale.Mean, o.YScale.Mean), fill("y-sd", scale.SD, o.YScale.SD)); err != nil {
		return dataset.Scale{}, err
	}
	if scale.Validate(dim) != nil {
		return dataset.Scale{}, mistakef("--y-mean %g must be finite, and --y-sd %g positive", scale.Mean, scale.SD)
	}
	return scale, nil
}
