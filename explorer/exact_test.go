package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/explorer"
	"github.com/varpath/varpath/internal/explorer/export"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// straight is a stroke of one segment, between two points (√t, y).
type straight struct {
	mend     bool
	from, to [2]float64
}

// text writes the stroke as the manual says that an address does.
func (s straight) text() string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	var text []byte
	for _, value := range []float64{s.from[0], s.from[1] + 5, s.to[0], s.to[1] + 5} {
		n := int(math.Round(100 * value))
		text = append(text, digits[n/36], digits[n%36])
	}
	if s.mend {
		return string(text) + "M"
	}
	return string(text) + "P"
}

// over paints a score on XLA, from the manual's formula, for a Gaussian law with a mean and a variance.
func (s straight) over(score ou.Score, size, mean, variance float64) ou.Score {
	base := score.Graph
	score.Graph = func(q ou.Query) *graph.Node {
		u := graph.DivScalar(graph.AddScalar(graph.Sqrt(q.T), -s.from[0]), explorer.BrushRootT)
		v := graph.DivScalar(graph.AddScalar(graph.ClipScalar(q.Y, -5, 5), -s.from[1]), explorer.BrushY)
		du, dv := (s.to[0]-s.from[0])/explorer.BrushRootT, (s.to[1]-s.from[1])/explorer.BrushY
		along := graph.DivScalar(graph.Add(graph.MulScalar(u, du), graph.MulScalar(v, dv)), du*du+dv*dv)
		along = graph.ClipScalar(along, 0, 1)
		u = graph.Sub(u, graph.MulScalar(along, du))
		v = graph.Sub(v, graph.MulScalar(along, dv))
		distance := graph.Sqrt(graph.AddScalar(graph.Add(graph.Square(u), graph.Square(v)), 1e-12))
		ramp := graph.ClipScalar(graph.DivScalar(graph.AddScalar(distance, -1.3), -0.6), 0, 1)
		cover := graph.Mul(graph.Square(ramp), graph.AddScalar(graph.MulScalar(ramp, -2), 3))

		a := graph.Exp(graph.MulScalar(q.T, -0.5))
		spread := graph.AddScalar(graph.MulScalar(graph.Square(a), variance-1), 1)
		truth := graph.Div(graph.Sub(graph.MulScalar(a, mean), q.Y), spread)
		before := base(q)
		if s.mend {
			return graph.Add(before, graph.Mul(cover, graph.Sub(truth, before)))
		}
		return graph.Sub(before, graph.MulScalar(graph.Mul(cover, truth), size))
	}
	return score
}

func TestThePagesNumbersAreTheLibrarys(t *testing.T) {
	paper := solver.Paper()
	others := []solver.Solver{solver.DDPM, solver.DDIM, solver.DPM2}
	early := straight{from: [2]float64{2.8, -2}, to: [2]float64{2.2, 3}}
	hotSpot := straight{mend: true, from: [2]float64{3.16, 4.1}, to: [2]float64{2, 3.6}}
	late := straight{from: [2]float64{0.9, 0.5}, to: [2]float64{0.2, -1}}
	v := newVisitor(t, 1280, 720)
	v.open("")
	var worstVariance, worstPart float64
	for _, c := range []struct {
		task    oracle.Task
		score   string
		x       float64
		steps   int
		horizon float64
		solvers []solver.Solver
		size    float64
		paint   []straight
	}{
		{oracle.Sine, "log-noise", 0.85, 64, 10, paper, 0, nil},
		{oracle.Sine, "log-noise", 0.85, 256, 10, paper, 0, nil},
		{oracle.Sine, "log-noise", 0.85, 64, 13, paper, 0, nil},
		{oracle.Sine, "true", 0.85, 64, 10, paper, 0.3, []straight{early}},
		{oracle.Sine, "log-noise", 0.85, 64, 10, paper, -0.4, []straight{hotSpot, late}},
		{oracle.Sine, "dropout", 0.1, 37, 20, paper, 0, nil},
		{oracle.Xsinx, "log-noise", -4.5, 64, 10, paper, 0, nil},
		{oracle.Xsinx, "dropout", 2, 16, 5, others, 0, nil},
		{oracle.Curve, "log-noise", 2.9, 32, 15, paper, 0, nil},
		{oracle.Curve, "calibrated", 0.4, 128, 10, paper, 0, nil},
		{oracle.CubicStep, "log-noise", 1.5, 64, 10, paper, 0, nil},
		{oracle.CubicStep, "true", -2, 24, 2, others, 0, nil},
		{oracle.Bimodal, "calibrated", 0.6, 64, 10, paper, 0, nil},
	} {
		var names, strokes []string
		for _, method := range c.solvers {
			names = append(names, method.Name)
		}
		run := must(export.Scores[slices.IndexFunc(export.Scores, func(s export.Score) bool {
			return s.ID == c.score || c.score == "true"
		})].Run(t.Context(), "..", c.task))
		truth := c.task.Score(run.Data.YScale)
		score := run.Network.Score()
		if c.score == "true" {
			score = truth
		}
		law := c.task.Law(c.x).Standardize(run.Data.YScale)
		for _, stroke := range c.paint {
			strokes = append(strokes, stroke.text())
			score = stroke.over(score, c.size, law.Mean()[0], law.Cov()[0][0])
		}
		address := fmt.Sprintf("#task=%s&score=%s&x=%g&K=%d&T=%g&solvers=%s&size=%g&paint=%s",
			export.TaskID(c.task), c.score, c.x, c.steps, c.horizon, strings.Join(names, ","), c.size, strings.Join(strokes, ""))
		v.jump(address)
		page := v.numbers()

		grid := must(ou.Schedule{Horizon: c.horizon}.Grid(c.steps))
		problem := chain.Problem{Score: score, Solvers: c.solvers, Grid: grid, Inputs: dataset.Rows(c.x)}
		// The default rule leaves 0.1% of error in a network's variance, which is as much as a small gap is allowed here.
		learned := must(chain.Exact(t.Context(), problem, chain.Quadrature{Resolution: 2}))
		ideal := must(chain.Exact(t.Context(), problem.With(truth), chain.Quadrature{}))
		attributed := must(chain.Attribute(t.Context(), problem, truth, chain.Swapping{}))
		for n, name := range names {
			var varianceOff float64
			for k := range grid {
				varianceOff = max(varianceOff,
					math.Abs(page[name]["variance"][k]/learned[n].Paths[0].Var[k]-1),
					math.Abs(page[name]["oracle_variance"][k]/ideal[n].Paths[0].Var[k]-1))
			}
			// The steps' errors are added up without their signs. Where the parts are tiny, a twentieth of the variance is the measure.
			parts := attributed[n].Inputs[0].Var.Parts
			variance := learned[n].Vars()[0]
			measure := max(floats.Norm(parts, 1), variance/20)
			gap := variance - ideal[n].Vars()[0]
			partsOff := floats.Distance(page[name]["part"], parts, 1) / measure
			sumOff := math.Abs(floats.Sum(page[name]["part"])-gap) / measure
			if !(max(varianceOff, partsOff, sumOff) <= 0.02) {
				t.Errorf("%s at %s: variances are off by %.4f, parts by %.4f and their sum by %.4f",
					name, address, varianceOff, partsOff, sumOff)
			}
			worstVariance, worstPart = max(worstVariance, varianceOff), max(worstPart, partsOff, sumOff)

			if want := variance / law.Diffuse(grid[0]).Cov()[0][0]; !(math.Abs(v.ratio(name)/want-1) <= 0.02) {
				t.Errorf("%s at %s: the card says %g, want %g", name, address, v.ratio(name), want)
			}
		}
	}
	t.Logf("At worst a variance is off by %.2f%%, and the parts by %.2f%%.", 100*worstVariance, 100*worstPart)
}
