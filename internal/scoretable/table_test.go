package scoretable

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/ou"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// deviceOf puts the score s(x, y) on a device, at inputs that are single numbers.
func deviceOf(t *testing.T, s func(x, y *graph.Node) *graph.Node, conditions ...[]float64) *device.Device {
	score := ou.Score{Dim: 1, Graph: func(q ou.Query) *graph.Node { return s(q.PerRow(q.X), q.Y) }}
	d := must(device.New(score, conditions))
	t.Cleanup(d.Close)
	return d
}

// wave is sin(x·y).
func wave(x, y *graph.Node) *graph.Node { return graph.Sin(graph.Mul(x, y)) }

func over(low, high float64) Request {
	points := floats.Span(make([]float64, 1001), low, high)
	return Request{Points: points, Core: points}
}

var usual = Settings{Tolerance: 1e-3, Cells: 1, Checks: EnoughChecks}

func TestACurveFollowsTheScoreWithinItsTolerance(t *testing.T) {
	table := New(deviceOf(t, wave, []float64{0.5}, []float64{7}), []int{0, 1}, usual)
	requests := []Request{over(-40, 40), over(-3, 2)}
	curves := must(table.Cover(t.Context(), 1, requests))
	for i, x := range []float64{0.5, 7} {
		rising := requests[i].Points
		falling := slices.Clone(rising)
		slices.Reverse(falling)
		for _, points := range [][]float64{rising, falling} {
			for _, coarse := range []bool{false, true} {
				for j, value := range curves[i].At(nil, points, coarse) {
					if miss := math.Abs(value - math.Sin(x*points[j])); miss > 1.5*usual.Tolerance {
						t.Fatalf("at x = %g, y = %g the curve misses by %g (coarse: %t)", x, points[j], miss, coarse)
					}
				}
			}
		}
	}
	if slices.Contains(table.Missed(), true) {
		t.Errorf("the audit fails a smooth score: %v", table.Missed())
	}
}

func TestAValueDoesNotDependOnWhatElseWasAsked(t *testing.T) {
	d, points := deviceOf(t, wave, []float64{5}), over(0.2, 0.9)
	alone := must(New(d, []int{0}, usual).Cover(t.Context(), 1, []Request{points}))[0].At(nil, points.Points, false)
	table := New(d, []int{0}, usual)
	must(table.Cover(t.Context(), 1, []Request{over(-9, -4)}))
	later := must(table.Cover(t.Context(), 1, []Request{points}, []Request{over(3, 30)}))[0].At(nil, points.Points, false)
	if !slices.Equal(alone, later) {
		t.Errorf("the values differ by %g", floats.Distance(alone, later, math.Inf(1)))
	}
}

// This wave is zero at all five nodes of every root, so halving takes it for a constant.
func TestTheAuditFindsAWaveThatHalvingCannotSee(t *testing.T) {
	table := New(deviceOf(t, wave, []float64{8 * math.Pi / rootWidth}, []float64{2}), []int{0, 1}, usual)
	must(table.Cover(t.Context(), 1, []Request{over(-2, 2), over(-2, 2)}))
	if missed := table.Missed(); !slices.Equal(missed, []bool{true, false}) {
		t.Errorf("Missed = %v, and only the first input has the hidden wave", missed)
	}
}

func TestATableNamesWhatItCannotHold(t *testing.T) {
	root := func(_, y *graph.Node) *graph.Node { return graph.Sqrt(y) }
	for want, request := range map[string]Request{"diverged": over(2*coreLimit, 3*coreLimit), "the Score is NaN": over(-1, 1)} {
		_, err := New(deviceOf(t, root, []float64{0}), []int{0}, usual).Cover(t.Context(), 1, []Request{request})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestALoneFarSampleIsNoDivergence(t *testing.T) {
	square := func(_, y *graph.Node) *graph.Node { return graph.Square(y) }
	points := []float64{-1, 0, 1, 4 * coreLimit}
	table := New(deviceOf(t, square, []float64{0}), []int{0}, usual)
	curve := must(table.Cover(t.Context(), 1, []Request{{Points: points, Core: points}}))[0]
	if got, want := curve.At(nil, points, false)[3], points[3]*points[3]; !(math.Abs(got/want-1) < 1e-5) {
		t.Errorf("the score at the far sample is %g, and should be %g", got, want)
	}
}

func TestRootsTileTheAxis(t *testing.T) {
	for root := -60; root < 60; root++ {
		if got := rootOf((edge(root) + edge(root+1)) / 2); got != root {
			t.Errorf("the middle of root %d lies in root %d", root, got)
		}
		if got := stripRoot((stripEdge(root/4) + stripEdge(root/4+1)) / 2); got != root/4 {
			t.Errorf("the middle of a strip's root %d lies in root %d", root/4, got)
		}
	}
}

// The score jumps at x = 0.5, so the inputs beside the jump cannot be interpolated, and need strips of their own.
func TestASheetFollowsAScoreThatJumpsInX(t *testing.T) {
	jump := func(x, y *graph.Node) *graph.Node {
		return graph.Add(wave(x, y), graph.Sign(graph.AddScalar(x, -0.5)))
	}
	conditions := [][]float64{{0.9}, {0.499}, {0.501}, {0.902}}
	lattice := NewLattice(conditions)
	if order := lattice.Order(); !slices.Equal(order, []int{1, 2, 0, 3}) || len(lattice.Nodes) != 6 {
		t.Fatalf("two pairs of neighbours have the order %v and %d nodes", order, len(lattice.Nodes))
	}
	sheet := NewSheet(deviceOf(t, jump, slices.Concat(conditions, lattice.Nodes)...), []int{0, 1, 2, 3}, lattice, usual)
	for i := range conditions {
		sheet.Want(1, i, -3, 3)
	}
	must(0, sheet.Fill(t.Context()))
	var band Band
	points := over(-3, 3).Points
	values := make([]float64, len(points))
	for i, x := range conditions {
		sheet.Read(&band, 1, i)
		if !band.At(values, points) || band.At(make([]float64, 1), []float64{9}) {
			t.Fatalf("the band at x = %g must cover what was wanted, and not y = 9", x[0])
		}
		for j, y := range points {
			if miss := math.Abs(values[j] - math.Sin(x[0]*y) - math.Copysign(1, x[0]-0.5)); miss > 2*usual.Tolerance {
				t.Fatalf("at x = %g, y = %g the sheet misses by %g", x[0], y, miss)
			}
		}
	}
	must(0, sheet.AuditAfter(t.Context(), 0))
	if slices.Contains(sheet.Missed(), true) {
		t.Errorf("the audit fails: %v", sheet.Missed())
	}
}

func TestInputsThatAreNotNumbersHaveNoLattice(t *testing.T) {
	if nodes := NewLattice([][]float64{{1, 2}}).Nodes; nodes != nil {
		t.Errorf("a pair has the nodes %v", nodes)
	}
}
