// Package reported holds the figures that the paper reports. They appear only in columns named "paper".
package reported

import (
	"reflect"
	"slices"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// Correlations is Table 2.
var Correlations = map[string]metric.Correlations{
	study.GapAUC:     {Pearson: 0.875, Spearman: 0.753, R2: 0.766},
	study.GapMean:    {Pearson: 0.915, Spearman: 0.894, R2: 0.837},
	study.KLPathMean: {Pearson: 0.851, Spearman: 0.500, R2: 0.724},
}

// byTask holds each task's figures. Models come in the order EM, ExpInt, PF-ODE, MC Dropout, DeepHetero,
// and regimes from low variance to high.
var byTask = map[string]struct {
	rmse, qice                [5]float64    // Table 1
	regimeGap, transport      [3][3]float64 // Tables 3 and 9, by regime and solver
	learned, oracleBias, gaps [3]float64    // Table 10
}{
	oracle.Xsinx.Name: {
		[5]float64{1.1420, 1.1420, 1.3122, 1.1424, 1.1371}, [5]float64{0.00790, 0.00795, 0.00962, 0.01248, 0.01031},
		[3][3]float64{{0.0665, 0.0665, 0.0493}, {0.0782, 0.0783, 0.0620}, {0.11, 0.12, 0.45}},
		[3][3]float64{{34, 34, 55}, {29, 29, 54}, {57, 57, 74}},
		[3]float64{0.0156, 0.0157, 0.797}, [3]float64{0.00515, 0.00516, 0.00534}, [3]float64{0.0196, 0.0197, 0.778},
	},
	oracle.Sine.Name: {
		[5]float64{1.4561, 1.4570, 1.5816, 1.4534, 1.4516}, [5]float64{0.00865, 0.00939, 0.01403, 0.01099, 0.00813},
		[3][3]float64{{0.0683, 0.0761, 0.14}, {0.12, 0.14, 0.54}, {0.14, 0.16, 0.94}},
		[3][3]float64{{47, 47, 59}, {33, 32, 31}, {32, 31, 27}},
		[3]float64{0.12, 0.123, 15.49}, [3]float64{0.0223, 0.0152, 0.0154}, [3]float64{0.115, 0.138, 15.36},
	},
	oracle.Curve.Name: {
		[5]float64{0.5246, 0.5248, 0.5981, 0.5240, 0.5229}, [5]float64{0.00664, 0.00687, 0.01625, 0.00966, 0.00895},
		[3][3]float64{{0.0637, 0.0694, 0.0486}, {0.0767, 0.0818, 0.0716}, {0.11, 0.13, 0.57}},
		[3][3]float64{{36, 35, 45}, {37, 37, 52}, {43, 46, 68}},
		[3]float64{0.000468, 0.000802, 0.0569}, [3]float64{0.000242, 0.00022, 0.000214}, [3]float64{0.00083, 0.000983, 0.0562},
	},
	oracle.CubicStep.Name: {
		[5]float64{6.0018, 6.0078, 6.4252, 5.9948, 5.9911}, [5]float64{0.00644, 0.00716, 0.01823, 0.00738, 0.00577},
		[3][3]float64{{0.066, 0.072, 0.0681}, {0.0909, 0.099, 0.24}, {0.28, 0.34, 3.77}},
		[3][3]float64{{40, 39, 54}, {38, 38, 49}, {32, 29, 16}},
		[3]float64{93.64, 193.4, 51574.9}, [3]float64{19.92, 6.765, 6.462}, [3]float64{102.7, 199.0, 51411.8},
	},
}

var paperTasks = oracle.PaperTasks()

// Outcome puts a task's figures in the shape of one of our outcomes, so that one formula scores both.
// It is empty for a task that is not the paper's, even under the same name.
func Outcome(task oracle.Task) study.Outcome {
	theirs, o := byTask[task.Name], study.Outcome{Task: task.Name}
	if !slices.ContainsFunc(paperTasks, func(t oracle.Task) bool {
		return t.Name == task.Name && t.Min == task.Min && t.Max == task.Max &&
			reflect.ValueOf(t.Law).Pointer() == reflect.ValueOf(task.Law).Pointer()
	}) {
		return o
	}
	paper := study.Paper()
	o.Floor, _ = mechanism.MonteCarloFloor(task.Vars(task.Inputs(600)), paper.Repetitions, paper.Samples) // these are valid
	for m, name := range []string{EM, ExpInt, PFODE, "MC Dropout", "DeepHetero"} {
		scores := metric.Scores{RMSE: theirs.rmse[m], CoverageQICE: theirs.qice[m]}
		if m >= len(theirs.learned) {
			o.Baselines = append(o.Baselines, study.Model{Name: name, Scores: scores})
			continue
		}
		f := study.Findings{Solver: name, Scores: scores, HighRatio: Unknown, // the paper draws it and gives no number
			Accounting: mechanism.Accounting{Learned: theirs.learned[m], OracleBias: theirs.oracleBias[m], Gap: theirs.gaps[m]}}
		for r := range theirs.regimeGap {
			f.Regimes = append(f.Regimes, study.RegimeSummary{
				Summary: mechanism.Summary{GapMean: theirs.regimeGap[r][m], TransportShare: theirs.transport[r][m] / 100}})
		}
		o.Solvers = append(o.Solvers, f)
	}
	return o
}

// Measures are the three ways in which Table 2 correlates.
var Measures = []struct {
	Name string
	Of   func(metric.Correlations) float64
}{
	{"pearson", func(c metric.Correlations) float64 { return c.Pearson }},
	{"spearman", func(c metric.Correlations) float64 { return c.Spearman }},
	{"r2", func(c metric.Correlations) float64 { return c.R2 }},
}
