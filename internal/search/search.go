// Package search draws the record of how the reading was chosen: every candidate, judged by Tables 1 and 10.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/internal/scorecard"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/study"
)

// candidate is a reading's networks, by task and run.
type candidate struct {
	study.Reading
	runs [][]study.Audition
}

// finalists get five runs: two of the closest on two runs, and the form of each that samples from where it was trained.
var finalists = []string{"log-noise", "log-noise-from-11", "noise-15", "noise-from-15"}

func candidates() []study.Reading { return study.Readings()[1:] }

func search(ctx context.Context, lab *study.Lab, readings []study.Reading) (all []candidate, _ error) {
	ctx, eachReading := overall.Each(ctx, overall.Readings, readings)
	for _, reading := range eachReading {
		c, n := candidate{Reading: reading}, 2
		if lab.Budget.Name == study.Smoke().Name {
			n = 1
		} else if slices.Contains(finalists, reading.Name) {
			n = 5
		}
		runs, err := collect.Runs(ctx, oracle.PaperTasks(), n, func(ctx context.Context, task oracle.Task, n int) (study.Audition, error) {
			return lab.Audition(ctx, reading, task, n)
		})
		if err != nil {
			return nil, err
		}
		c.runs = slices.Collect(slices.Chunk(runs, n))
		all = append(all, c)
	}
	return all, nil
}

// factors returns the typical factors of the measures in Tables 1 and 10, and then their geometric mean.
func (c candidate) factors() (factors []float64) {
	outcomes := collect.Each(c.runs, func(runs []study.Audition) (outcomes []study.Outcome) {
		for _, a := range runs {
			if a.Refusal == "" {
				outcomes = append(outcomes,
					study.Outcome{Solvers: []study.Findings{findingsOf(a, 0, reported.EM), findingsOf(a, 1, reported.PFODE)}})
			}
		}
		return outcomes
	})
	for _, measure := range scorecard.Measures[:3] {
		factors = append(factors, scorecard.TypicalFactor(measure, oracle.PaperTasks(), outcomes))
	}
	return append(factors, stat.GeometricMean(factors, nil))
}

func findingsOf(a study.Audition, s int, name string) study.Findings {
	return study.Findings{Solver: name, Scores: metric.Scores{RMSE: a.RMSE[s], CoverageQICE: a.QICE[s]},
		Accounting: mechanism.Accounting{Learned: a.VarMSE[s]}}
}

var losses = []struct {
	name, times string
	of          func(study.Audition) float64
}{
	{"printed_loss_%", "t", func(a study.Audition) float64 { return a.PrintedLoss }},
	{"log_noise_loss_%", "log ϑ", func(a study.Audition) float64 { return a.LogNoiseLoss }},
}

// Table gives each candidate's settings and factors.
func Table(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := search(ctx, lab, candidates())
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "The readings that were tried", Header: slices.Concat([]string{"reading", "times_even_in", "trained_to",
		"horizon", "dropout", "weight", "grid", "step_clip", "batch", "departures", "runs", "refused"}, scorecard.Measures[:3],
		[]string{"overall"})}
	for _, c := range all {
		refused := slices.DeleteFunc(slices.Concat(c.runs...), func(a study.Audition) bool { return a.Refusal == "" })
		row := append(c.settings(), strings.Join(c.departures(), "; "), len(c.runs[0]), len(refused))
		table.Rows = append(table.Rows, append(row, collect.Each(c.factors(), collect.Cell)...))
	}
	for _, loss := range losses {
		means := collect.Each(all, func(c candidate) float64 {
			return stat.GeometricMean(collect.Each(slices.Concat(c.runs...), loss.of), nil)
		})
		table.Header = append(table.Header, loss.name)
		for i, mean := range means {
			table.Rows[i] = append(table.Rows[i], reported.PercentOver(mean, slices.Min(means)))
		}
	}
	return table, nil
}

// Figure shows each candidate's factors.
func Figure(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	all, err := search(ctx, lab, candidates())
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return math.IsNaN(c.factors()[3]) })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.factors()[3], a.factors()[3]) })
	rows, ticks := make([]float64, len(all)), make(plot.ConstantTicks, len(all))
	for i, c := range all {
		rows[i], ticks[i] = float64(i), plot.Tick{Value: float64(i), Label: c.Name}
	}
	const limit = 100
	picture := chart.New("How far each reading is from the paper", "typical factor", "")
	for m, name := range []string{"PF-ODE's excess RMSE", "QICE", "variance MSE"} {
		picture.Points(name, collect.Each(all, func(c candidate) float64 { return min(c.factors()[m], limit) }), rows)
	}
	return picture.LogX().XRange(1, 1.2*limit).YRange(-1, float64(len(all))).Size(7.5, 6.5).
		Edit(func(p *plot.Plot) { p.Y.Tick.Marker = ticks }).
		Note(fmt.Sprintf("The closest overall is at the top. A factor above %d is drawn at %[1]d.", limit)), nil
}

// ValidationLoss sets each network's validation loss against PF-ODE's excess RMSE.
func ValidationLoss(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	// Readings that only change the solvers' settings repeat a network.
	distinct := slices.DeleteFunc(candidates(), func(r study.Reading) bool { return r.Schedule != ou.Schedule{} || r.ClipMoves })
	all, err := search(ctx, lab, distinct)
	if err != nil {
		return nil, err
	}
	var panels []*chart.Figure
	for _, loss := range losses {
		var excess, harm []float64
		for t := range oracle.PaperTasks() {
			networks := slices.Concat(collect.Each(all, func(c candidate) []study.Audition { return c.runs[t] })...)
			best := slices.Min(collect.Each(networks, loss.of))
			for _, a := range networks {
				if a.Refusal == "" {
					excess = append(excess, max(reported.PercentOver(loss.of(a), best), 0.01))
					harm = append(harm, max(reported.PercentOver(a.RMSE[1], a.RMSE[0]), 0.1))
				}
			}
		}
		rho, err := metric.Spearman(excess, harm)
		if err != nil {
			return nil, err
		}
		panels = append(panels, chart.New(fmt.Sprintf("Times even in %s: Spearman's ρ = %.2f", loss.times, rho),
			"validation loss above the task's best, %", "PF-ODE's RMSE over EM's, %").Points(reported.PFODE, excess, harm))
	}
	return chart.Grid(2, panels...).LogX().LogY().ShareY().Letters().Note("Values below 0.01% and 0.1% are drawn there."), nil
}
