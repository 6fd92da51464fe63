package figure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// The test of the cause: if the score at large t is to blame, the true score there removes the error.
var (
	Intervention = Figure{"intervention", "Each solver's errors when the true score replaces the network past a time, under " +
		"three readings. By quadrature.", drawIntervention}
	InterventionValues = Table{"intervention-values",
		"The same in numbers, as geometric means over tasks and runs. The errors are root mean squares over inputs, of v/σ² − 1 " +
			"and of (m − μ)/σ. The columns removed are the share of each that the true score takes away, with the least and " +
			"the greatest over the networks.", interventionTable}
)

// takeovers are the times past which the true score is used. The first leaves the network alone.
var takeovers = []float64{math.Inf(1), 5, 3, 1}

func comparedReadings() []study.Reading {
	return []study.Reading{study.LogNoise, study.Dropout, study.Literal}
}

func interventions(ctx context.Context, lab *study.Lab, reading study.Reading) ([][]study.Intervention, error) {
	if reading.Name != lab.Budget.Reading {
		lab = lab.Under(reading)
	}
	return collect.Runs(ctx, lab.Budget.StudyTasks(), collect.FewRuns(lab.Budget),
		func(ctx context.Context, task oracle.Task, n int) ([]study.Intervention, error) {
			return lab.Intervene(ctx, task, n, takeovers...)
		})
}

var interventionErrors = []struct {
	name, axis string
	of         func(study.Intervention) []float64
}{
	{"var", "error of the variance, ÷ σ²", func(i study.Intervention) []float64 { return i.VarError }},
	{"mean", "error of the mean, ÷ σ", func(i study.Intervention) []float64 { return i.MeanError }},
}

func drawIntervention(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	readings, names := comparedReadings(), []string{"never"}
	for _, t := range takeovers[1:] {
		names = append(names, fmt.Sprint("t > ", t))
	}
	panels := make([]*chart.Figure, 2*len(readings))
	for r, reading := range readings {
		networks, err := interventions(ctx, lab, reading)
		if err != nil {
			return nil, err
		}
		for e, measure := range interventionErrors {
			panel := chart.New("Reading: "+reading.Name, "the true score is used", measure.axis)
			for s, first := range networks[0] {
				heights := make([]float64, len(takeovers))
				for t := range heights {
					heights[t] = stat.GeometricMean(collect.Each(networks,
						func(n []study.Intervention) float64 { return measure.of(n[s])[t] }), nil)
				}
				panel.Bars(first.Solver, names, heights)
			}
			panels[e*len(readings)+r] = panel
		}
	}
	return chart.Grid(len(readings), panels...).Letters().Note(fmt.Sprintf(
		"Root mean squares over inputs, then geometric means over tasks and %d runs. Each panel has its own scale.",
		collect.FewRuns(lab.Budget))), nil
}

func interventionTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Errors with the true score at large t", Header: []string{"reading", "solver", "true_score_past"}}
	for _, measure := range interventionErrors {
		table.Header = append(table.Header, measure.name+"_error", measure.name+"_removed_%", measure.name+"_least_%",
			measure.name+"_greatest_%")
	}
	for _, reading := range comparedReadings() {
		networks, err := interventions(ctx, lab, reading)
		if err != nil {
			return chart.Table{}, err
		}
		for s, first := range networks[0] {
			for t, time := range takeovers {
				row := []any{reading.Name, first.Solver, collect.Cell(time)}
				for _, measure := range interventionErrors {
					errs := collect.Each(networks, func(n []study.Intervention) float64 { return measure.of(n[s])[t] })
					left := collect.Each(networks,
						func(n []study.Intervention) float64 { return measure.of(n[s])[t] / measure.of(n[s])[0] })
					row = append(row, stat.GeometricMean(errs, nil),
						100*(1-stat.GeometricMean(left, nil)), 100*(1-slices.Max(left)), 100*(1-slices.Min(left)))
				}
				table.Rows = append(table.Rows, row)
			}
		}
	}
	return collect.WithBudget(lab.Budget, table), nil
}
