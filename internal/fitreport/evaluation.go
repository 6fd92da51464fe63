// Package fitreport writes a fitted model's predictions as CSV, and its scores as text.
package fitreport

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/varpath/varpath/lib/regress"
)

// Evaluation is the text that evaluate prints. Unless they are nil, the labels hold each row's value in the column by.
func Evaluation(scores []regress.Scores, checks []regress.SolverCheck, by string, labels []string) string {
	var report strings.Builder
	line := func(name string, value float64, meaning string) {
		fmt.Fprintf(&report, "  %-14s %-10.4g %s\n", name, value, meaning)
	}
	for _, s := range scores {
		fmt.Fprintf(&report, "%s, on %d rows with the solver %s\n", s.Target, len(s.Rows), checks[0].Solver)
		line("RMSE", s.RMSE, "error of the mean, in the target's units")
		line("CRPS", s.CRPS, "error of the whole law, in the target's units")
		line("NLL", s.NLL, "negative log likelihood")
		line("95% coverage", s.Coverage, "share of the targets inside their 95% interval")
		line("coverage QICE", s.CoverageQICE, "miscalibration of the central intervals from 50% to 95%")
		line("bin QICE", s.BinQICE, "miscalibration of the ten deciles")
		report.WriteString("95% coverage by the interval's width, with its own 95% range\n" + coverageLines(s, widthThirds(s)))
		if labels != nil {
			groups := make([]string, len(s.Rows))
			for i, row := range s.Rows {
				groups[i] = strconv.Quote(cmp.Or(labels[row], "(missing)"))
			}
			fmt.Fprintf(&report, "95%% coverage by %q\n%s", by, coverageLines(s, groups))
		}
		report.WriteString("Solver check\n")
		for _, check := range checks {
			if check.Target == s.Target {
				fmt.Fprintf(&report, "  %s\n", check)
			}
		}
		report.WriteString("\n")
	}
	report.WriteString("The solver check finds errors that depend on the solver. The scores show those that all solvers share.\n")
	return report.String()
}
