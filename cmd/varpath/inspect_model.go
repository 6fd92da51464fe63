package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/solver"
)

// inspected is what inspect needs of any kind of model.
type inspected struct {
	name, units string
	fitted      bool
	process     process.Process
	scale       dataset.Scale
	standard    []string
	// problem has the grid and the start for some steps, and one input.
	problem func(steps int) (chain.Problem, error)
	read    func(cmd *cobra.Command, path string) (*regress.Table, error)
	// predict returns means and variances in the data's units, by solver and row.
	predict func(context.Context, *regress.Table, []solver.Solver) (means, variances [][]float64, err error)
	// heldOut returns the score, and the rows that it takes with their inputs' names. It prefers the given names.
	heldOut func(ctx context.Context, t *regress.Table, names []string) (ou.Score, dataset.Set, []string, error)
}

func (f *inspectFlags) open(cmd *cobra.Command, path string) (inspected, error) {
	ending := strings.ToLower(filepath.Ext(path))
	isONNX, isTable := ending == ".onnx", slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".npz"}, ending)
	if !isONNX {
		if err := unused(cmd, "an ONNX model", "x-mean", "x-sd", "t-name", "y-name", "x-name", "time-scale"); err != nil {
			return inspected{}, err
		}
	}
	if !isONNX && !isTable {
		return f.openFitted(cmd, path)
	}
	if isONNX && (f.process == "" || f.head == "") {
		return inspected{}, usageErrorf("an ONNX file does not say how it was trained: give --process and --head")
	}
	on, err := f.check(cmd)
	if err != nil {
		return inspected{}, usageError{err}
	}
	head, scale := process.Head(strings.ToLower(cmp.Or(f.head, "score"))), dataset.Scale{Mean: []float64{f.yMean}, SD: []float64{f.ySD}}
	if _, _, err := head.Target(1, 1); err != nil {
		return inspected{}, usageError{err}
	}
	var score ou.Score
	if isONNX {
		f.onnx.Path, f.onnx.Process, f.onnx.Head, f.onnx.YScale = path, on, head, scale
		score, err = f.onnx.Score()
	} else if table, readErr := adapt.ReadTable(cmd.Context(), path); readErr != nil {
		return inspected{}, readErr
	} else {
		f.schedule.From, f.schedule.To = cmp.Or(f.schedule.From, table.T[len(table.T)-1]), cmp.Or(f.schedule.To, table.T[0])
		score, err = table.Score()
		score = on.Score(head, score)
	}
	if err != nil {
		return inspected{}, err
	}
	m := f.fromScore(score, on, scale)
	m.name = filepath.Base(path)
	if _, err := m.problem(f.steps); err != nil {
		return inspected{}, usageError{err}
	}
	return m, nil
}

func unused(cmd *cobra.Command, kind string, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return usageErrorf("--%s is only for %s", flag, kind)
		}
	}
	return nil
}

// check returns the process, and completes the schedule.
func (f *inspectFlags) check(cmd *cobra.Command) (process.Process, error) {
	all := process.All()
	i := slices.IndexFunc(all, func(p process.Process) bool { return strings.EqualFold(p.Name, cmp.Or(f.process, "ou")) })
	switch {
	case i < 0:
		return process.Process{}, fmt.Errorf("--process %q must be ou, vp, cosine, sub-vp, ve or flow", f.process)
	case !(f.ySD > 0) || math.IsInf(f.ySD+f.yMean, 0) || math.IsNaN(f.yMean):
		return process.Process{}, fmt.Errorf("--y-mean %g must be finite, and --y-sd %g positive", f.yMean, f.ySD)
	case cmd.Flags().Changed("to") && f.schedule.To == 0 || cmd.Flags().Changed("from") && f.schedule.From == 0:
		return process.Process{}, fmt.Errorf("the score is not defined at the time 0: use a small one, such as %g", all[i].To)
	case f.heldOut != "" && f.target == "":
		return process.Process{}, errors.New("--held-out needs --target, the name of the response")
	}
	if f.schedule.Spacing = process.Spacing(strings.ToLower(f.spacing)); f.spacing == "" && all[i].Name == process.OU.Name {
		f.schedule.Spacing = process.Karras // even steps in OU's time are far too long near the data
	}
	return all[i], nil
}

// inspectSamples stand in where quadrature refuses a score.
const inspectSamples = 20_000

func (f *inspectFlags) fromScore(score ou.Score, on process.Process, scale dataset.Scale) inspected {
	m := inspected{process: on, scale: scale, standard: standardSolvers, units: "the data's units"}
	m.problem = func(steps int) (chain.Problem, error) {
		return chain.Problem{Score: score, Inputs: dataset.Rows(0)}.On(on, f.schedule, steps)
	}
	m.read = func(cmd *cobra.Command, path string) (*regress.Table, error) {
		return readTable(cmd, path, f.format, regress.Read, regress.ReadFile)
	}
	inputsOf := func(t *regress.Table) []string {
		if f.columns != nil {
			return f.columns
		}
		return slices.DeleteFunc(t.Names(), func(name string) bool {
			return strings.EqualFold(name, f.target) || f.group != "" && strings.EqualFold(name, f.group)
		})
	}
	m.predict = func(ctx context.Context, t *regress.Table, solvers []solver.Solver) (means, variances [][]float64, err error) {
		x, err := t.Numbers(inputsOf(t)...)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", f.inputs, err)
		}
		if _, err := score.Condition(x[0]); err != nil {
			return nil, nil, fmt.Errorf("%s: row 1, with the columns %q: %w", f.inputs, inputsOf(t), err)
		}
		f.sayOrder(ctx, inputsOf(t))
		p, err := chain.Problem{Score: score, Solvers: solvers, Inputs: x}.On(on, f.schedule, f.steps)
		if err != nil {
			return nil, nil, err
		}
		results, cause := chain.Exact(ctx, p, chain.Quadrature{})
		if cause != nil {
			if results, err = chain.MonteCarlo(ctx, p, chain.Sampling{Samples: inspectSamples, Seed: f.seed}); err != nil {
				return nil, nil, err
			}
			progress.Notify(ctx, fmt.Sprintf("The results come from %d samples each, because %v.", inspectSamples, cause))
		}
		_, c, err := on.FromOU(p.Grid[0])
		own := dataset.Scale{Mean: scale.Mean, SD: []float64{c * scale.SD[0]}}
		for _, result := range results {
			means, variances = append(means, own.Restore(result.Means())), append(variances, own.RestoreVar(result.Vars()))
			if result.Sampled && result.Paths[0].VarErr[0] > 0 {
				progress.Notify(ctx, fmt.Sprintf("%s is sampled: its first variance has a standard error of %.1f%% at most.",
					result.Solver, 100*result.Paths[0].VarErr[0]/result.Paths[0].Var[0]))
			}
		}
		return means, variances, err
	}
	m.heldOut = func(ctx context.Context, t *regress.Table, names []string) (_ ou.Score, set dataset.Set, _ []string, err error) {
		if set.Y, err = t.Numbers(f.target); err != nil {
			return score, set, nil, err
		}
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.EqualFold(name, f.target) })
		if len(names) == 0 || f.columns != nil ||
			slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(t.Names(), name) }) {
			names = inputsOf(t)
		}
		if set.X, err = t.Numbers(names...); err != nil {
			return score, set, nil, err
		}
		if _, err := score.Condition(set.X[0]); err != nil {
			return score, set, nil, fmt.Errorf("row 1, with the inputs %q: %w", names, err)
		}
		f.sayOrder(ctx, names)
		return score, set, names, nil
	}
	return m
}

// sayOrder is needed because neither an ONNX file nor a table of scores knows its inputs' names.
func (f *inspectFlags) sayOrder(ctx context.Context, names []string) {
	if len(names) > 1 && f.columns == nil {
		progress.Notify(ctx, fmt.Sprintf("The model gets the columns %q, in that order. --columns changes it.", names))
	}
}

func (f *inspectFlags) openFitted(cmd *cobra.Command, path string) (inspected, error) {
	model, err := regress.Load(path)
	if err != nil {
		return inspected{}, err
	}
	if err := unused(cmd, "an ONNX model or a table", "process", "head", "from", "to", "spacing", "y-mean", "y-sd", "columns"); err != nil {
		return inspected{}, err
	}
	if f.target == "" && len(model.Targets()) == 1 {
		f.target = model.Targets()[0]
	}
	target := slices.IndexFunc(model.Targets(), func(name string) bool { return strings.EqualFold(name, f.target) })
	if target < 0 {
		return inspected{}, usageErrorf("--target must be one of %q", model.Targets())
	}
	m := inspected{name: filepath.Base(path), fitted: true, process: process.VE, scale: dataset.Identity(1),
		standard: []string{"pf-ode", "ddim", "dpm++2m", "em"}, units: "normal scores under the model's first guess"}
	m.problem = func(steps int) (chain.Problem, error) {
		grid, err := ou.Schedule{}.Grid(steps)
		return chain.Problem{Grid: grid}, err
	}
	m.read = func(cmd *cobra.Command, path string) (*regress.Table, error) {
		return readTable(cmd, path, f.format, model.Read, model.ReadFile)
	}
	m.predict = func(ctx context.Context, t *regress.Table, solvers []solver.Solver) (means, variances [][]float64, err error) {
		means, variances = make([][]float64, len(solvers)), make([][]float64, len(solvers))
		for s := 0; s < len(solvers) && err == nil; s++ {
			err = model.PredictEach(ctx, t, regress.Solving{Solver: solvers[s], Steps: f.steps}, func(p regress.Prediction) error {
				law := p.Laws[target]
				means[s], variances[s] = append(means[s], law.Mean()), append(variances[s], law.SD()*law.SD())
				return nil
			})
			ctx = withoutNotices(ctx)
		}
		return means, variances, err
	}
	m.heldOut = func(ctx context.Context, t *regress.Table, _ []string) (ou.Score, dataset.Set, []string, error) {
		score, set, err := model.Diffusion(ctx, t, f.target, f.seed)
		return score, set, []string{"the first guess's centre"}, err
	}
	return m, nil
}
