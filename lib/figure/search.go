package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/study"
)

// The search for the reading. These items are its record: the budget's solvers, tasks and steps do not change them.
var (
	Search = Figure{"search", "Every reading that was tried, by its typical factors from Tables 1 and 10. A perfect copy would " +
		"have 1.", drawSearch}

	Readings = Table{"readings", "The same in numbers. Each network is judged by quadrature, with the noise of the paper's " +
		"protocol added in closed form, on data and seeds that the study does not use. overall is the geometric mean of " +
		"the three factors. refused counts networks whose chains left the range of quadrature; the factors leave them out. " +
		"The last two columns are the validation loss, in percent above the best candidate's, with times even in t and " +
		"even in log ϑ.", readingsTable}

	ValidationLoss = Figure{"validation-loss",
		"Can the validation loss see the distortion? Each point is one network of the search, sampled from T = 10.",
		drawValidationLoss}
)

// candidate is a reading's networks, by task and run.
type candidate struct {
	study.Reading
	runs [][]study.Audition
}

// finalists get five runs: two of the closest on two runs, and the form of each that samples from where it was trained.
var finalists = []string{"log-noise", "log-noise-from-11", "noise-15", "noise-from-15"}

func search(ctx context.Context, lab *study.Lab) (all []candidate, _ error) {
	ctx, eachReading := overall.Each(ctx, overall.Readings, study.Readings()[1:])
	for _, reading := range eachReading {
		c, n := candidate{Reading: reading}, 2
		if lab.Budget.Name == study.Smoke().Name {
			n = 1
		} else if slices.Contains(finalists, reading.Name) {
			n = 5
		}
		runs, err := gather(ctx, paperTasks, n, func(ctx context.Context, task oracle.Task, n int) (study.Audition, error) {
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
	outcomes := each(c.runs, func(runs []study.Audition) (outcomes study.Outcomes) {
		for _, a := range runs {
			if a.Refusal == "" {
				outcomes = append(outcomes, study.Outcome{Solvers: []study.Findings{findingsOf(a, 0, em), findingsOf(a, 1, pfODE)}})
			}
		}
		return outcomes
	})
	for _, measure := range measures[:3] {
		factors = append(factors, typicalFactor(measure, paperTasks, outcomes))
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

func readingsTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := search(ctx, lab)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "The readings that were tried", Header: slices.Concat([]string{"reading", "times_even_in", "trained_to",
		"horizon", "dropout", "weight", "grid", "step_clip", "batch", "departures", "runs", "refused"}, measures[:3], []string{"overall"})}
	for _, c := range all {
		refused := slices.DeleteFunc(slices.Concat(c.runs...), func(a study.Audition) bool { return a.Refusal == "" })
		table.Rows = append(table.Rows, append([]any{c.Name, cmp.Or(string(c.TimeLaw), "t"), cmp.Or(c.TrainedTo, ou.DefaultHorizon),
			cmp.Or(c.Schedule.Horizon, ou.DefaultHorizon), cmp.Or(string(c.DropoutAt), "none"), cmp.Or(string(c.Weight), "ϑ^(2γ)"),
			string(cmp.Or(c.Schedule.Spacing, ou.Power)), cmp.Or(string(c.StepClip), "gradient"), c.Short.Batch,
			strings.Join(c.Departures(), "; "), len(c.runs[0]), len(refused)}, each(c.factors(), cell)...))
	}
	for _, loss := range losses {
		means := each(all, func(c candidate) float64 { return stat.GeometricMean(each(slices.Concat(c.runs...), loss.of), nil) })
		table.Header = append(table.Header, loss.name)
		for i, mean := range means {
			table.Rows[i] = append(table.Rows[i], percentOver(mean, slices.Min(means)))
		}
	}
	return table, nil
}

func drawSearch(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	all, err := search(ctx, lab)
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
		picture.Points(name, each(all, func(c candidate) float64 { return min(c.factors()[m], limit) }), rows)
	}
	return picture.LogX().XRange(1, 1.2*limit).YRange(-1, float64(len(all))).Size(7.5, 6.5).
		Edit(func(p *plot.Plot) { p.Y.Tick.Marker = ticks }).
		Note(fmt.Sprintf("The closest overall is at the top. A factor above %d is drawn at %[1]d.", limit)), nil
}

func drawValidationLoss(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	all, err := search(ctx, lab)
	if err != nil {
		return nil, err
	}
	// Readings that only change the solvers' settings repeat a network.
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.Schedule != ou.Schedule{} || c.StepClip == study.ClipMoves })
	var panels []*chart.Figure
	for _, loss := range losses {
		var excess, harm []float64
		for t := range paperTasks {
			networks := slices.Concat(each(all, func(c candidate) []study.Audition { return c.runs[t] })...)
			best := slices.Min(each(networks, loss.of))
			for _, a := range networks {
				if a.Refusal == "" {
					excess, harm = append(excess, max(percentOver(loss.of(a), best), 0.01)),
						append(harm, max(percentOver(a.RMSE[1], a.RMSE[0]), 0.1))
				}
			}
		}
		rho, err := metric.Spearman(excess, harm)
		if err != nil {
			return nil, err
		}
		panels = append(panels, chart.New(fmt.Sprintf("Times even in %s: Spearman's ρ = %.2f", loss.times, rho),
			"validation loss above the task's best, %", "PF-ODE's RMSE over EM's, %").Points(pfODE, excess, harm))
	}
	return chart.Grid(2, panels...).LogX().LogY().ShareY().Letters().Note("Values below 0.01% and 0.1% are drawn there."), nil
}
