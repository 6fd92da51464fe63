package main

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

//go:embed inspect_report.html
var reportPage string

// report is what the page shows.
type report struct {
	Model, Target, Solver, Process, Units, Version string
	Steps                                          int
	Verdict                                        inspect.Verdict
	Where, Cure                                    []string
	Remedies                                       []remedy
	Curves, Groups, Repair                         template.URL
	Input                                          string
	Changed                                        bool
}

func (f *inspectFlags) report(cmd *cobra.Command, m inspected, solvers []solver.Solver, names []string) error {
	if err := os.MkdirAll(f.out, 0o755); err != nil {
		return err
	}
	table, err := m.read(cmd, f.heldOut)
	if err != nil {
		return err
	}
	score, rows, names, err := m.heldOut(cmd.Context(), table, names)
	if err != nil {
		return fmt.Errorf("%s: %w", f.heldOut, err)
	}
	found, err := find(cmd.Context(), m, score, rows, solvers, f.steps, f.seed)
	if err != nil {
		return err
	}
	v := view{m, found}
	page := report{Model: m.name, Target: f.target, Solver: solvers[0].Name, Process: m.process.Name, Units: m.units,
		Version: buildVersion(),
		Steps:   f.steps, Verdict: found.verdicts[0], Where: v.where(), Cure: v.cure(), Remedies: found.remedies, Input: names[0],
		Changed: found.repair.Changed()}
	repair, err := found.repair.Table(m.process)
	for image, picture := range map[*template.URL]*chart.Figure{&page.Curves: v.drawCurves(), &page.Groups: v.drawGroups(),
		&page.Repair: v.drawRepair()} {
		data, drawErr := picture.PNG()
		*image, err = template.URL("data:image/png;base64,"+base64.StdEncoding.EncodeToString(data)), errors.Join(err, drawErr)
	}
	var html bytes.Buffer
	if err := errors.Join(err, template.Must(template.New("").Parse(reportPage)).Execute(&html, page)); err != nil {
		return err
	}
	path := func(name string) string { return filepath.Join(f.out, name) }
	if err := errors.Join(v.table().Save(path("restart.csv")), repair.Save(path("repair.csv")), found.repair.Save(path("repair.json")),
		os.WriteFile(path(".report.html"), html.Bytes(), 0o644)); err != nil {
		return err
	}
	progress.Notify(cmd.Context(), fmt.Sprintf("%s with %d steps. %v See %s.", page.Solver, f.steps, page.Verdict, path("report.html")))
	return os.Rename(path(".report.html"), path("report.html"))
}

// view puts findings into the process's own time and the data's units.
type view struct {
	inspected
	findings
}

func (v view) ownTimes(times []float64) (own []float64) {
	for _, t := range times {
		s, _, _ := v.process.FromOU(t) // the solvers have been there
		own = append(own, s)
	}
	return own
}

// where names the shortest stretch of time that makes three quarters of each sure error.
func (v view) where() (sentences []string) {
	if v.verdicts[0].Faults() == nil {
		return nil
	}
	curve := v.curves[0]
	times, last := v.ownTimes(curve.Time), len(curve.Time)-1
	for n, path := range [][]inspect.Estimate{curve.Variance(), curve.MeanError()} {
		end, from, to := path[last], last, 0
		if math.Abs(end.Value) <= 2.5*end.Err || n == 1 && !v.verdicts[0].WrongMean() {
			continue
		}
		for high := range path {
			for low := range high {
				if (path[high].Value-path[low].Value)/end.Value >= 0.75 && high-low < from-to {
					from, to = high, low
				}
			}
		}
		sentences = append(sentences, fmt.Sprintf(
			"Three quarters of the %s error is made between the times %.3g and %.3g, in %d of the %d steps.",
			[]string{"variance's", "mean's"}[n], times[from], times[to], from-to, last))
	}
	return sentences
}

func (v view) cure() []string {
	if v.verdicts[0].Faults() == nil {
		return nil
	}
	var cures []string
	for _, r := range v.remedies {
		if r.Verdict.Faults() == nil && r.Verdict.Ratio.Err < v.verdicts[0].Ratio.Err+0.1 {
			cures = append(cures, r.Name)
		}
	}
	if cures == nil {
		return []string{"No solver, number of steps or repair that was tried mends it. The fault is in the model, or in the process, " +
			"head and units that it was given."}
	}
	return []string{"The rows show no fault with any one of these: " + strings.Join(cures, "; ") + "."}
}

func byVariance(p inspect.Prediction) float64 { return p.Var }
func byInput(p inspect.Prediction) float64    { return p.X[0] }

var thirds = []string{"lowest third", "middle third", "highest third"}

func (v view) table() chart.Table {
	table := chart.Table{Header: []string{"solver", "group", "rows", "step", "s", "t", "variance", "variance_se",
		"step_part", "step_part_se", "mean", "mean_se", "mean_error", "mean_error_se"}}
	sd := v.scale.SD[0]
	add := func(group string, c inspect.Curve) {
		columns := [][]inspect.Estimate{c.Variance(), c.Steps(), c.Mean(), c.MeanError()}
		for k, s := range v.ownTimes(c.Time) {
			row := []any{c.Solver, group, len(c.Rows), k, s, c.Time[k]}
			for j, unit := range []float64{sd * sd, sd * sd, sd, sd} {
				row = append(row, unit*columns[j][k].Value, unit*columns[j][k].Err)
			}
			table.Rows = append(table.Rows, row)
		}
	}
	for _, curve := range v.curves {
		add("all", curve)
		for g, third := range thirds {
			add(third+" by predicted variance", curve.Groups(3, byVariance)[g])
			add(third+" by first input", curve.Groups(3, byInput)[g])
		}
	}
	return table
}

func (v view) panel(title, label string) *chart.Figure {
	panel := chart.New(title, "time (sampling runs left to right)", label).ReverseX()
	if v.process.Exploding || v.process.Name == "OU" {
		panel.LogX()
	}
	return panel
}

func (v view) band(c inspect.Curve, path []inspect.Estimate, power float64) chart.Spread {
	band, unit := chart.Spread{X: v.ownTimes(c.Time)}, math.Pow(v.scale.SD[0], power)
	for _, e := range path {
		band.Mean = append(band.Mean, unit*e.Value)
		band.Lo, band.Hi = append(band.Lo, unit*(e.Value-1.96*e.Err)), append(band.Hi, unit*(e.Value+1.96*e.Err))
	}
	return band
}

func (v view) drawCurves() *chart.Figure {
	variance, mean := v.panel("Variance", "error still to be made"), v.panel("Mean", "error still to be made")
	for _, c := range v.curves {
		variance.Spread(c.Solver, v.band(c, c.Variance(), 2))
		mean.Spread(c.Solver, v.band(c, c.MeanError(), 1))
	}
	return chart.Grid(2, variance, mean).HLine("", 0)
}

func (v view) drawGroups() *chart.Figure {
	panels := []*chart.Figure{v.panel("By predicted variance", "variance error still to be made"), v.panel("By the first input", "")}
	for n, by := range []func(inspect.Prediction) float64{byVariance, byInput} {
		for g, c := range v.curves[0].Groups(3, by) {
			panels[n].Spread(thirds[g], v.band(c, c.Variance(), 2))
		}
	}
	return chart.Grid(2, panels...).HLine("", 0).ShareY()
}

func (v view) drawRepair() *chart.Figure {
	r, times := v.repair, v.ownTimes(v.repair.Time)
	return v.panel("The repair, A·s + B·y + C, in OU coordinates", "").Line("A", times, r.A[0]).Line("B", times, r.B[0]).
		Line("C", times, r.C[0]).Size(6, 3)
}
