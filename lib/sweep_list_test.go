package lib_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/pkg/core/graph"
	mlcontext "github.com/gomlx/gomlx/pkg/ml/context"
	mllayers "github.com/gomlx/gomlx/pkg/ml/layers"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot"

	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/backend"
	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chain/plain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/figure"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/inspect/report"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/show"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
	"github.com/varpath/varpath/lib/tidy"
)

// functions lists every exported function. The sweep finds the methods of all types that these and the samples lead to.
var functions = []any{
	adapt.Func, adapt.ReadScheduler, adapt.ReadTable, adapt.VectorFunc,
	backend.Get,
	baseline.DeepHetero, baseline.MCDropout, baseline.Train,
	chain.Algorithm1, chain.Algorithm2, chain.OracleBounds, chain.Typical,
	chain.Attribute,
	chain.Describe, chain.Diagnose, chain.Evaluate, chain.Exact, chain.MonteCarlo, chain.Sample, chain.Slopes, chain.TotalVariation,
	chart.Calibration, chart.Contributions, chart.GapPaths, chart.Grid, chart.Intervals, chart.MechanismBars, chart.New,
	chart.VarianceProfile,
	dataset.CheckRow, dataset.Column, dataset.Identity, dataset.New, dataset.Rows, dataset.ScaleOf,
	inspect.Check, inspect.Fit, inspect.FitSampler, inspect.FromSamples,
	inspect.Inspect, inspect.Load, inspect.Restart, report.Make,
	figure.GapMap, figure.Names, figure.Write,
	mechanism.Attribute,
	mechanism.Account, mechanism.Decompose, mechanism.DecomposeAll, mechanism.DecomposeMatrix, mechanism.KLProxy,
	mechanism.MonteCarloFloor, mechanism.Regimes, mechanism.SplitTransport, mechanism.Summarize,
	metric.AcrossRuns, metric.BinQICE, metric.Binned, metric.CRPS, metric.Correlate, metric.Coverage, metric.CoverageQICE,
	metric.Intervals, metric.Levels, metric.MeanRMSE, metric.MeanSD, metric.Moments, metric.PICP, metric.Pearson,
	metric.Perfect, metric.Profile, metric.RMSE, metric.Resample, metric.Score, metric.Spearman, metric.TotalVariation,
	metric.VarianceMSE, metric.Wasserstein,
	oracle.Mix, oracle.MixtureTasks, oracle.MultiNormal, oracle.Named, oracle.Normal, oracle.PaperTasks,
	ou.CheckInterval, ou.Decay, ou.Moments, ou.NoiseSD, ou.NoiseVar, ou.Perturb,
	plain.Algorithm1, plain.Algorithm2,
	process.All, process.ExponentialVE, process.LinearSubVP, process.LinearVP,
	progress.Notify, progress.Report, progress.With, progress.WithoutNotices,
	regress.CalibrationPlot, regress.Fit, regress.FromColumns, regress.Load, regress.Read, regress.ReadFile, regress.ReadSplits,
	scorenet.Calibrated, scorenet.Paper, scorenet.PaperXsinx, scorenet.Standard, scorenet.Train,
	scorenet.SNRWeight, scorenet.ScoreWeight, scorenet.CalibratedSmall, scorenet.FromContext, scorenet.NewCustom, scorenet.TrainModel,
	show.Check, show.Context, show.Gonum, show.Must[int], show.Plot, show.Rows, show.Slider, show.Table, show.Textf,
	solver.All, solver.Eta, solver.Named, solver.Paper,
	solver.Churn, solver.Euler, solver.EulerAncestral, solver.Heun, solver.LMS, solver.Midpoint, solver.NamedOn,
	study.BudgetNamed, study.Checkout, study.CompareShape, study.Explain, study.Open, study.Paper,
	study.ReadingNamed, study.Readings, study.Remember[int], study.Smoke, study.Standard,
}

// samples make a valid value of a type. Any other type gets a made-up one: see valid.
var samples = []any{
	func() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) },
	func() io.Reader { return strings.NewReader("picked,slope,sun\n2020-06-01,north,8\n") },
	plot.New,
	func() *graph.Node { return nil }, // Nodes exist only while a graph is built, and GoMLX checks them.

	func() ou.Grid { return ou.Grid{0.25, 0.5, 0.75} },
	func() ou.Schedule { return ou.Schedule{} },
	func() dataset.Scale { return dataset.Identity(1) },
	func() dataset.Set { return data().Train },
	data,
	func() oracle.Law { return oracle.Bimodal.Law(0.5) },
	func() oracle.Task { return oracle.Sine },
	score,
	func() process.Process { return process.Flow },
	func() process.Head { return process.V },
	func() adapt.ONNX {
		return adapt.ONNX{Path: filepath.Join(here, "adapt/testdata/curve_flow.onnx"), Process: process.Flow, Head: process.Velocity,
			YScale: dataset.Identity(1)}
	},
	func() solver.Churning { return solver.Churning{Amount: 4} },
	func() adapt.Table {
		return adapt.Table{X: [][]float64{{0}}, T: []float64{1, 2}, Y: []float64{0, 1}, Values: [][][]float64{{{0, -1}, {0, -1}}}}
	},
	func() oracle.General {
		return oracle.General{Input: func(r *rand.Rand) []float64 { return []float64{r.Float64(), 1, 2} },
			Density: func(_ []float64, y float64) float64 { return distuv.UnitNormal.Prob(y) }}
	},
	func() tidy.Origin {
		return tidy.Origin{Problem: chain.Problem{Score: score(), Solvers: []solver.Solver{{Name: "a", Step: solver.EM.Step}},
			Grid: ou.Grid{0.25, 0.5, 0.75}, Inputs: inputs}, Settings: chain.Quadrature{}}
	},
	func() scorenet.Model { return linear },
	func() *mlcontext.Context { return mlcontext.New() },
	func() *scorenet.Custom { return must(scorenet.NewCustom(data(), linear, recipe())) },
	func() solver.Solver { return solver.EM },
	pair,
	func() mechanism.Attribution { return must(mechanism.Attribute(must(pair().Steps()))) },
	func() figure.Export { return figure.Export{} },

	recipe,
	baselineRecipe,
	sync.OnceValue(func() *scorenet.Network { return must(scorenet.Train(context.Background(), data(), recipe())) }),
	sync.OnceValue(func() *baseline.Model { return must(baseline.Train(context.Background(), data(), baselineRecipe())) }),
	func() chain.Problem {
		return chain.Problem{Score: score(), Solvers: []solver.Solver{solver.EM}, Grid: ou.Grid{0.25, 0.5, 0.75}, Inputs: inputs}
	},
	func() inspect.Chain {
		return inspect.Chain{Problem: chain.Problem{Score: score(), Solvers: solver.Paper(), Grid: ou.Grid{0.25, 0.5}}}
	},
	func() chain.Sampling { return chain.Sampling{Samples: 8} },
	func() chain.Quadrature { return chain.Quadrature{Final: true} },
	budget,
	func() study.Options { return study.Options{Budget: "smoke"} },
	lab,
	sync.OnceValue(func() study.Run { return must(lab().Run(context.Background(), oracle.Sine, 1)) }),
	func() study.Experiment[int, int] {
		return study.Experiment[int, int]{Measure: func(context.Context, int, study.Run) (int, error) { return 1, nil }}
	},
	func() study.Subject { return budget().Subject(oracle.Sine, 1) },
	func() study.Chains { return must(budget().Chains()) },
	func() figure.Figure { return figure.Figure1 },
	func() figure.Table { return figure.Table1 },

	picture,
	func() show.Picture { return picture() },
	func() show.Tabular { return chart.Table{Header: []string{"a"}} },

	model,
	func() regress.Format { return regress.Format{} },
	func() regress.Settings { return regress.Settings{Targets: []string{"yield"}, Effort: 0.01} },
	func() regress.Solving { return regress.Solving{Steps: 4, Samples: 2} },
	table,
	sync.OnceValue(func() regress.Law {
		return must(model().Predict(context.Background(), table(), regress.Solving{}))[0].Laws[0]
	}),
}

// arguments replace the samples of their types in one function.
var arguments = map[string][]any{
	"baseline.Model.Sample":     {inputs},
	"chain.Evaluate":            {inputs},
	"dataset.Scale.Standardize": {[]float64{0.5}},
	"oracle.Task.Means":         {inputs},
	"oracle.Task.Vars":          {inputs},
	"study.Lab.Problem":         {inputs},
}

var (
	inputs = dataset.Rows(0.25, 0.5, 0.75)
	sizes  = oracle.Sizes{Train: 16, Validation: 4, Test: 4}
	// here is the package's folder. The sweep works in another.
	here  = must(os.Getwd())
	model = sync.OnceValue(func() *regress.Model { return must(regress.Load(filepath.Join(here, "regress/testdata/v1.model"))) })
)

func data() dataset.Splits   { return must(oracle.Sine.Draw(sizes, 1)) }
func score() ou.Score        { return oracle.Sine.Score(dataset.Identity(1)) }
func picture() *chart.Figure { return chart.New("", "", "").HLine("", 1).Size(2, 2).DPI(36) }

func pair() mechanism.Pair {
	return mechanism.Pair{Learned: func(_, y float64) float64 { return -y / 2 }, True: func(_, y float64) float64 { return -y },
		Solver: solver.EM, Grid: ou.Grid{0.25, 0.5, 0.75}}
}

func linear(ctx *mlcontext.Context, _, y, _ *graph.Node) *graph.Node {
	return mllayers.Dense(ctx, y, true, 1)
}

func recipe() scorenet.Recipe {
	r := scorenet.Calibrated().WithSteps(2)
	r.Width, r.Depth, r.Frequencies, r.Batch = 2, 1, 1, 4
	return r
}

func baselineRecipe() baseline.Recipe {
	return baseline.Recipe{Width: 2, Depth: 1, Steps: 2, Batch: 4, LearningRate: 1e-3}
}

func budget() study.Budget {
	b := study.Smoke()
	b.Network, b.XsinxNetwork, b.Calibrated, b.Ablation = recipe(), recipe(), recipe(), recipe()
	b.Sizes, b.Baselines, b.Runs, b.Samples, b.PathInputs = sizes, []baseline.Recipe{baselineRecipe()}, 1, 8, 3
	return b
}

func lab() *study.Lab {
	lab := must(study.Open())
	lab.Budget = budget()
	return lab
}

func table() *regress.Table {
	text := "picked,slope,sun,yield,grade\n"
	for i := range regress.MinRows {
		text += fmt.Sprintf("2020-06-01,north,%d,%d,3\n", i%4, i%3)
	}
	return must(regress.Read(context.Background(), strings.NewReader(text), regress.Format{}))
}
