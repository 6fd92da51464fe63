package figure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

const scorecardCaption = `Each claim of the paper's section 4 as tests: a measure, and the side of a threshold on which the claim puts it.
A test holds if the 95% t-interval of the mean over runs lies on that side, does not hold if it lies on the other, and is otherwise within noise.
For correlations, the interval and the spread are those of the blocked resampling. The column paper is computed from the paper's tables,
ours follows its Monte Carlo protocol, and exact is by quadrature, where the true mean stands in for the baselines.

**Agreement on PF-ODE is not independent evidence.** The paper does not say where its dropout sits, and we chose the placement whose results
resemble the paper's. The columns no_dropout are run 1 with the dropout taken out and nothing else changed. The columns paper_budget are run 1
with the score network and the baselines trained as in Tables 6 to 8, on the tasks for which that network is stored.`

const (
	holds       = "holds"
	fails       = "does not hold"
	withinNoise = "within noise"
)

// finding is our figure for a test under one protocol. Its verdict is empty if the test does not apply.
type finding struct {
	metric.Spread
	verdict string
}

// line is one test with all its figures. The arrays are indexed by the protocol, and NaN means none.
type line struct {
	claim, task, measure   string
	side                   side
	paper                  float64
	ours                   [2]finding
	noDropout, paperBudget [2]float64
}

var none = [2]float64{math.NaN(), math.NaN()}

// judge returns the verdict of one value from each run.
func (s side) judge(values []float64) finding {
	spread, err := metric.MeanSD(values)
	if err != nil {
		return finding{}
	}
	if len(values) < 2 {
		return finding{spread, withinNoise}
	}
	n := float64(len(values))
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * spread.SD / math.Sqrt(n)
	switch {
	case math.Abs(spread.Mean-s.threshold) <= margin:
		return finding{spread, withinNoise}
	case spread.Mean > s.threshold == s.above:
		return finding{spread, holds}
	}
	return finding{spread, fails}
}

func scorecard(ctx context.Context, lab *study.Lab) ([]line, error) {
	var lines []line
	for _, part := range []func(context.Context, *study.Lab) ([]line, error){taskLines, countLine, correlationLines} {
		more, err := part(ctx, lab)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(slices.Index(claims, a.claim), slices.Index(claims, b.claim)) })
	return lines, nil
}

func taskLines(ctx context.Context, lab *study.Lab) (lines []line, err error) {
	for _, task := range oracle.PaperTasks() {
		tests, first := checks(task.Name), len(lines)
		for _, c := range tests {
			lines = append(lines, line{claim: c.claim, task: task.Name, measure: c.measure, side: c.side, paper: c.value(reportedOutcome(task.Name)), paperBudget: none})
		}
		for _, protocol := range protocols {
			runs, err := lab.Study(ctx, task, protocol)
			if err != nil {
				return nil, err
			}
			plain, err := lab.WithoutDropout().Piece(ctx, task, 1, protocol)
			if err != nil {
				return nil, err
			}
			long, err := atPaperBudget(ctx, lab, task, protocol)
			if err != nil {
				return nil, err
			}
			for i, c := range tests {
				l := &lines[first+i]
				l.ours[protocol], l.noDropout[protocol] = c.side.judge(each(runs, c.value)), c.value(plain)
				if long != nil {
					l.paperBudget[protocol] = c.value(*long)
				}
			}
		}
	}
	return lines, nil
}

// atPaperBudget measures run 1 with the paper's recipes. That takes too long to train here, so it is nil unless stored.
func atPaperBudget(ctx context.Context, lab *study.Lab, task oracle.Task, protocol study.Protocol) (*study.Outcome, error) {
	long, full := *lab, study.Paper()
	long.Budget.Network, long.Budget.XsinxNetwork, long.Budget.Baselines = full.Network, full.XsinxNetwork, full.Baselines
	data, err := task.Draw(long.Budget.Sizes, 1)
	if err != nil {
		return nil, err
	}
	if network, err := long.Stored(ctx, data, long.Budget.Recipe(task, 1)); network == nil {
		return nil, err
	}
	outcome, err := long.Piece(ctx, task, 1, protocol)
	return &outcome, err
}

// countLine tests "on two tasks" whichever they are.
func countLine(ctx context.Context, lab *study.Lab) ([]line, error) {
	all, err := outcomes(ctx, lab, study.Sampled, oracle.PaperTasks()...)
	l := line{claim: bestQICE, task: "all", measure: "tasks on which it is best", side: above(1.5), noDropout: none, paperBudget: none}
	counts := make([]float64, lab.Budget.Runs)
	for _, runs := range all {
		if qiceLead(reportedOutcome(runs[0].Task)) > 0 {
			l.paper++
		}
		for r, run := range runs {
			if qiceLead(run) > 0 {
				counts[r]++
			}
		}
	}
	l.ours[study.Sampled] = l.side.judge(counts)
	return []line{l}, err
}

func correlationLines(ctx context.Context, lab *study.Lab) ([]line, error) {
	lines := make([]line, len(correlationMeasures))
	for _, protocol := range protocols {
		r, err := explain(ctx, lab, protocol)
		if err != nil {
			return nil, err
		}
		for i, m := range correlationMeasures {
			lead := func(c map[string]metric.Correlations) float64 {
				return m.of(c[study.GapMean]) - m.of(c[study.KLPathMean])
			}
			f := finding{metric.Spread{Mean: lead(r.Estimate), SD: m.of(r.LeadSD[study.GapMean][study.KLPathMean])}, withinNoise}
			if m.of(r.Beats[study.GapMean][study.KLPathMean]) >= 0.975 {
				f.verdict = holds
			} else if m.of(r.Beats[study.KLPathMean][study.GapMean]) >= 0.975 {
				f.verdict = fails
			}
			ours := lines[i].ours
			ours[protocol] = f
			lines[i] = line{gapExplains, "all", m.name + ": the gap mean's minus KL's", above(0), lead(reportedCorrelations), ours, none, none}
		}
	}
	return lines, nil
}

func scorecardTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	lines, err := scorecard(ctx, lab)
	table := chart.Table{Title: "Scorecard", Header: []string{"claim", "dataset", "measure", "test", "paper", "ours", "ours_sd", "verdict",
		"exact", "exact_sd", "exact_verdict", "no_dropout", "no_dropout_exact", "paper_budget", "paper_budget_exact"}}
	cell := func(value float64) any {
		if math.IsNaN(value) {
			return nil
		}
		return value
	}
	for _, l := range lines {
		row := []any{l.claim, l.task, l.measure, l.side.String(), cell(l.paper)}
		for _, f := range l.ours {
			if f.verdict == "" {
				row = append(row, nil, nil, nil)
			} else {
				row = append(row, f.Mean, f.SD, f.verdict)
			}
		}
		table.Rows = append(table.Rows, append(row, cell(l.noDropout[0]), cell(l.noDropout[1]), cell(l.paperBudget[0]), cell(l.paperBudget[1])))
	}
	return naming(lab.Budget, table), err
}

func verdictsTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	lines, err := scorecard(ctx, lab)
	table := chart.Table{Title: "Tests of each claim, by verdict",
		Header: []string{"claim", "holds", "does_not_hold", "within_noise", "exact_holds", "exact_does_not_hold", "exact_within_noise"}}
	for _, claim := range claims {
		row := []any{claim}
		for _, protocol := range protocols {
			counts := map[string]int{}
			for _, l := range lines {
				if l.claim == claim {
					counts[l.ours[protocol].verdict]++
				}
			}
			row = append(row, counts[holds], counts[fails], counts[withinNoise])
		}
		table.Rows = append(table.Rows, row)
	}
	return naming(lab.Budget, table), err
}
