// Package scorecard tests the claims of the paper's section 4, and says how close our copy of its study comes.
package scorecard

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// line is one test with all its figures. The arrays are indexed by the protocol.
type line struct {
	claim, task, measure   string
	rule                   rule
	paper                  float64
	ours                   [2]estimate
	control                estimate
	noDropout, paperBudget [2]float64
}

func newLine(claim, task, measure string, r rule, paper float64) line {
	none := [2]float64{reported.Unknown, reported.Unknown}
	return line{claim, task, measure, r, paper, [2]estimate{noEstimate, noEstimate}, noEstimate, none, none}
}

// direction is the verdict by the paper's protocol. A test that its control passes is no evidence.
func (l line) direction() string {
	verdict := l.rule.side.judge(l.ours[study.Sampled])
	if verdict == holds && l.rule.side.judge(l.control) == holds {
		return noEvidence
	}
	return verdict
}

func (l line) size() string { return l.rule.size.judge(l.ours[study.Sampled], l.paper) }

// evidence is all the runs that the scorecard reads. The innermost slices are indexed by the task.
type evidence struct {
	tasks    []oracle.Task
	runs     [2][][]study.Outcome
	controls map[study.Control][][]study.Outcome
}

func scorecard(ctx context.Context, lab *study.Lab) ([]line, error) {
	e := evidence{tasks: lab.Budget.StudyTasks(), controls: map[study.Control][][]study.Outcome{}}
	for _, protocol := range collect.Protocols {
		var err error
		if e.runs[protocol], err = collect.Outcomes(ctx, lab, protocol, e.tasks...); err != nil {
			return nil, err
		}
	}
	for _, control := range []study.Control{study.Perfect, study.Planted} {
		runs, err := collect.Runs(ctx, e.tasks, lab.Budget.Runs, func(ctx context.Context, task oracle.Task, n int) (study.Outcome, error) {
			return lab.Control(ctx, task, n, control)
		})
		if err != nil {
			return nil, err
		}
		e.controls[control] = slices.Collect(slices.Chunk(runs, lab.Budget.Runs))
	}
	lines, err := e.correlationLines(ctx, lab)
	for t := 0; t < len(e.tasks) && err == nil; t++ {
		var more []line
		more, err = e.taskLines(ctx, lab, t)
		lines = append(lines, more...)
	}
	lines = slices.DeleteFunc(append(lines, e.countLine()), func(l line) bool { return l.direction() == "" })
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(slices.Index(claims, a.claim), slices.Index(claims, b.claim)) })
	return lines, err
}

func (e evidence) taskLines(ctx context.Context, lab *study.Lab, t int) ([]line, error) {
	task := e.tasks[t]
	var plain, long [2]study.Outcome
	for _, protocol := range collect.Protocols {
		var plainErr, longErr error
		plain[protocol], plainErr = lab.WithoutDropout().Piece(ctx, task, 1, protocol)
		long[protocol], longErr = atPaperBudget(ctx, lab, task, protocol)
		if err := cmp.Or(plainErr, longErr); err != nil {
			return nil, err
		}
	}
	theirs := reported.Outcome(task)
	return collect.Each(checks(task), func(c check) line {
		l := newLine(c.claim, task.Name, c.measure, c.rule, c.value(theirs))
		l.control = tInterval(collect.Each(e.controls[c.rule.control][t], c.value))
		for _, protocol := range collect.Protocols {
			l.ours[protocol] = tInterval(collect.Each(e.runs[protocol][t], c.value))
			l.noDropout[protocol], l.paperBudget[protocol] = c.value(plain[protocol]), c.value(long[protocol])
		}
		return l
	}), nil
}

// atPaperBudget measures a task's run 1 with the paper's score network, under the lab's reading.
// That takes too long to train here, so the outcome is empty unless the network is stored.
func atPaperBudget(ctx context.Context, lab *study.Lab, task oracle.Task, protocol study.Protocol) (study.Outcome, error) {
	reading, err := study.ReadingNamed(lab.Budget.Reading)
	if err != nil {
		return study.Outcome{}, nil // a reading of the user's own
	}
	long, full := *lab, study.Paper().Under(reading)
	long.Budget.Network, long.Budget.XsinxNetwork = full.Network, full.XsinxNetwork
	data, err := long.Budget.Data(task, 1)
	if err != nil {
		return study.Outcome{}, err
	}
	if network, err := long.Stored(ctx, data, long.Budget.Recipe(task, 1)); network == nil {
		return study.Outcome{}, err
	}
	return long.Piece(ctx, task, 1, protocol)
}

// countLine tests "on two tasks" whichever they are.
func (e evidence) countLine() line {
	count := func(tasks [][]study.Outcome, run int) (best float64) {
		for _, runs := range tasks {
			best += math.Ceil(max(0, min(qiceLead(runs[run]), 1)))
		}
		return best
	}
	overAllRuns := func(tasks [][]study.Outcome) estimate {
		counts := make([]float64, len(tasks[0]))
		for run := range counts {
			counts[run] = count(tasks, run)
		}
		return tInterval(counts)
	}
	theirs := collect.Each(e.tasks, func(task oracle.Task) []study.Outcome { return []study.Outcome{reported.Outcome(task)} })
	l := newLine(bestQICE, "all", "tasks on which it is best", rule{above(1.5), points(0.5), study.Planted}, count(theirs, 0))
	l.ours[study.Sampled], l.control = overAllRuns(e.runs[study.Sampled]), overAllRuns(e.controls[study.Planted])
	return l
}

// correlationLines has no line for R², which is the square of Pearson's r and so the same test.
//
// The paper's test pools tasks in their own units. A perfect network passes it: its gap and its error are both
// sampling noise, which grows with the variance, while KL has no scale. So it is repeated with relative errors.
func (e evidence) correlationLines(ctx context.Context, lab *study.Lab) (lines []line, _ error) {
	for _, relative := range []bool{false, true} {
		var resampled [3]metric.Resampling
		for i, all := range [][][]study.Outcome{e.runs[study.Sampled], e.runs[study.Exact], e.controls[study.Perfect]} {
			if relative {
				all = e.relativeErrors(all)
			}
			var err error
			if resampled[i], err = collect.Explain(ctx, lab, all); err != nil {
				return nil, ctx.Err() // too few points to correlate, or a summary that does not vary
			}
		}
		for _, m := range reported.Measures[:2] {
			lead := func(c map[string]metric.Correlations) float64 {
				return m.Of(c[study.GapMean]) - m.Of(c[study.KLPathMean])
			}
			of := func(r metric.Resampling) estimate {
				mean, sd := lead(r.Estimate), m.Of(r.LeadSD[study.GapMean][study.KLPathMean])
				return estimate{metric.Spread{Mean: mean, SD: sd}, mean - 1.96*sd, mean + 1.96*sd}
			}
			const measure = ": the gap mean's minus KL's"
			l := newLine(gapExplains, "all", m.Name+measure, rule{above(0), twofold, study.Perfect}, lead(reported.Correlations))
			if relative {
				l = newLine(gapExplains, "all", m.Name+", with relative errors"+measure, rule{above(0), band{}, study.Perfect},
					reported.Unknown)
			}
			l.ours, l.control = [2]estimate{of(resampled[0]), of(resampled[1])}, of(resampled[2])
			lines = append(lines, l)
		}
	}
	return lines, nil
}

// relativeErrors returns a copy of some runs in which each variance MSE is divided by its task's mean σ⁴.
func (e evidence) relativeErrors(all [][]study.Outcome) (scaled [][]study.Outcome) {
	for t, task := range e.tasks {
		size := measure.RootMeanSquare(task.Vars(task.Inputs(600)))
		scaled = append(scaled, collect.Each(all[t], func(o study.Outcome) study.Outcome {
			o.Solvers = slices.Clone(o.Solvers)
			for s := range o.Solvers {
				o.Solvers[s].Accounting.Learned /= size * size
			}
			return o
		}))
	}
	return scaled
}
