package scorecard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/study"
)

// VerdictsCaption explains [Verdicts].
const VerdictsCaption = `Each claim of the paper's section 4, judged by direction and by size. A claim gets the verdict that more
than half of its tests get, and is otherwise mixed. The counts are of the tests' directions, by the paper's
protocol and by quadrature. A test that its control passes counts as within noise. A control is a known score, put in the network's place,
for which the claim is false. The last column counts the tests that such a score fails, as it should. The [scorecard](#scorecard)
has every test.`

// Caption explains [Table].
const Caption = `Each claim of the paper's section 4 as tests.

- **Direction** (verdict): a test holds if the 95% t-interval of our mean over runs lies on the claimed side
  of the threshold, does not hold if it lies on the other, and is otherwise within noise. For correlations
  the interval is 1.96 standard deviations of the blocked resampling.
- **Size** (size_verdict): it agrees if our mean is as near to the paper's figure as size_rule asks. It is
  larger or smaller if our whole interval is outside that range, and otherwise within noise.
- **Control**: the same test with a known score in the network's place. The perfect one is the true score,
  and the planted one adds (y + 1)/5 to it. A test that its control passes does not count as holding.

The column paper is computed from the paper's tables, ours follows its Monte Carlo protocol, and exact is by
quadrature, where the true mean stands in for the baselines. The columns no_dropout are run 1 with the
dropout taken out. The columns paper_budget are run 1 with the score network trained as in Tables 6 and 7,
on the tasks for which that network is stored. Both are compared with the standard budget's baselines.

**The reading was [chosen](#readings) by fitting Tables 1 and 10,** so agreement on RMSE, QICE and variance
error is not independent evidence.`

// Table lists every test.
func Table(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	lines, err := scorecard(ctx, lab)
	table := chart.Table{Title: "Scorecard", Header: []string{"claim", "dataset", "measure", "test", "paper", "ours", "ours_sd", "verdict",
		"exact", "exact_sd", "exact_verdict", "no_dropout", "no_dropout_exact", "paper_budget", "paper_budget_exact", "budget",
		"size_rule", "size_verdict", "control", "control_value", "control_verdict"}}
	for _, l := range lines {
		ours, exact, side := l.ours[study.Sampled], l.ours[study.Exact], l.rule.side
		table.Rows = append(table.Rows, []any{l.claim, l.task, l.measure, side.String(), collect.Cell(l.paper),
			collect.Cell(ours.Mean), collect.Cell(ours.SD), l.direction(), collect.Cell(exact.Mean), collect.Cell(exact.SD),
			side.judge(exact),
			collect.Cell(l.noDropout[0]), collect.Cell(l.noDropout[1]), collect.Cell(l.paperBudget[0]), collect.Cell(l.paperBudget[1]),
			lab.Budget.Label(),
			l.rule.size.String(), l.size(), string(l.rule.control), collect.Cell(l.control.Mean), side.judge(l.control)})
	}
	return table, err
}

// Verdicts sums the tests up by claim.
func Verdicts(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	lines, err := scorecard(ctx, lab)
	table := chart.Table{Title: "The paper's claims, by direction and by size", Header: []string{"claim",
		"holds", "does_not_hold", "within_noise", "exact_holds", "exact_does_not_hold", "exact_within_noise", "budget",
		"direction", "direction_rule", "size", "size_rule", "sizes_that_agree", "control_fails"}}
	for _, claim := range claims {
		tests := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.claim != claim })
		if len(tests) == 0 {
			continue
		}
		directions := tally(tests, func(l line) string { return strings.Replace(l.direction(), noEvidence, withinNoise, 1) })
		sizes := tally(tests, line.size)
		exact := tally(tests, func(l line) string { return l.rule.side.judge(l.ours[study.Exact]) })
		controls := tally(tests, func(l line) string { return l.rule.side.judge(l.control) })
		table.Rows = append(table.Rows, []any{claim,
			directions.of[holds], directions.of[fails], directions.of[withinNoise],
			exact.of[holds], exact.of[fails], exact.of[withinNoise], lab.Budget.Label(),
			directions.majority(), directionRule(tests),
			sizes.majority(), distinct(tests, func(l line) string { return l.rule.size.String() }),
			fmt.Sprint(sizes.of[agrees], " of ", sizes.total), fmt.Sprint(controls.total-controls.of[holds], " of ", controls.total)})
	}
	return table, err
}

// counts says how many tests got each verdict.
type counts struct {
	of    map[string]int
	total int
}

func tally(tests []line, verdict func(line) string) counts {
	c := counts{of: map[string]int{}}
	for _, v := range collect.Each(tests, verdict) {
		if v != "" {
			c.of[v]++
			c.total++
		}
	}
	return c
}

func (c counts) majority() string {
	for verdict, n := range c.of {
		if 2*n > c.total {
			return verdict
		}
	}
	if c.total == 0 {
		return ""
	}
	return "mixed"
}

// directionRule says in words when a claim's tests pass. Some claims put each test on the side that the paper's own figure takes.
func directionRule(tests []line) string {
	first := tests[0]
	if slices.ContainsFunc(tests, func(l line) bool {
		return stem(l.measure) == stem(first.measure) && l.rule.side.above != first.rule.side.above
	}) {
		return fmt.Sprintf("%s is on the same side of %g as the paper's", stem(first.measure), first.rule.side.threshold)
	}
	return distinct(tests, func(l line) string { return stem(l.measure) + " is " + l.rule.side.String() })
}

// stem is a measure without the solver or regime that it starts with.
func stem(measure string) string {
	return strings.TrimSpace(measure[strings.Index(measure, ":")+1:])
}

func distinct(tests []line, text func(line) string) string {
	var texts []string
	for _, t := range collect.Each(tests, text) {
		if t != "" && !slices.Contains(texts, t) {
			texts = append(texts, t)
		}
	}
	return strings.Join(texts, ". In other tests: ")
}
