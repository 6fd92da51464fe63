package pipeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/expect"
)

func draws(n int, draw func(*rand.Rand) float64) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = draw(random)
	}
	return values
}

var near = expect.Near

func sometimes(value, chance float64, otherwise func(*rand.Rand) float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 {
		if r.Float64() < chance {
			return value
		}
		return otherwise(r)
	}
}

var targetKinds = []struct {
	name     string
	draw     func(*rand.Rand) float64
	atoms    []float64
	discrete bool
	step     float64
}{
	{name: "normal", draw: (*rand.Rand).NormFloat64},
	{name: "rounded", draw: func(r *rand.Rand) float64 { return math.Round(8 * r.NormFloat64()) }},
	{name: "far from zero", draw: func(r *rand.Rand) float64 { return 1e6 + r.NormFloat64() }},
	{name: "heavy on the left", draw: func(r *rand.Rand) float64 { return -math.Exp(r.NormFloat64()) }},
	{name: "amount", draw: func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) }},
	{name: "rating", draw: func(r *rand.Rand) float64 { return float64(1 + r.IntN(3)) }, atoms: []float64{1, 3}, step: 1},
	{name: "tenths", draw: func(r *rand.Rand) float64 { return float64(r.IntN(8)) / 10 }, atoms: []float64{0, 0.7}, step: 0.1},
	{name: "tariff", draw: func(r *rand.Rand) float64 { return []float64{5, 12, 30}[r.IntN(3)] },
		atoms: []float64{5, 12, 30}, discrete: true},
	{name: "zero-inflated", draw: sometimes(0, 0.6, (*rand.Rand).ExpFloat64), atoms: []float64{0}},
	{name: "spike inside", draw: sometimes(0.25, 0.3, (*rand.Rand).NormFloat64), atoms: []float64{0.25}},
	{name: "capped", draw: func(r *rand.Rand) float64 { return min(1, r.NormFloat64()) }, atoms: []float64{1}},
}

func TestAxisFindsAtomsAndInverts(t *testing.T) {
	for _, kind := range targetKinds {
		y := draws(1000, kind.draw)
		a := newAxis(y)
		var atoms []float64
		for _, cell := range a.Atoms {
			atoms = append(atoms, cell.Value)
		}
		if !slices.Equal(atoms, kind.atoms) || a.Discrete != kind.discrete || a.Step != kind.step || a.validate() != nil {
			t.Errorf("%s: atoms %v, discrete %v, %v", kind.name, atoms, a.Discrete, a.validate())
		}
		for _, v := range y {
			near(t, kind.name+": a value placed and read back", a.value(a.place(v).Middle), v, 1e-9)
		}
	}
}

func TestAxisIgnoresTheUnits(t *testing.T) {
	for _, kind := range targetKinds {
		y := draws(300, kind.draw)
		for _, factor := range []float64{1e-200, 1e90} {
			scaled := make([]float64, len(y))
			for i := range y {
				scaled[i] = factor * y[i]
			}
			a, b := newAxis(y), newAxis(scaled)
			for i := range y {
				near(t, kind.name, b.place(scaled[i]).Middle, a.place(y[i]).Middle, 1e-6)
			}
		}
	}
}

func TestWarpFindsTheLogarithmAndEndsStraight(t *testing.T) {
	logs := draws(1000, func(r *rand.Rand) float64 { return 2 * r.NormFloat64() })
	y, warped := make([]float64, len(logs)), make([]float64, len(logs))
	for i := range y {
		y[i] = math.Exp(logs[i])
	}
	w := newWarp(y)
	for i := range y {
		warped[i] = w.apply(y[i])
	}
	near(t, "correlation with the logarithm", stat.Correlation(logs, warped, nil), 1, 0.02)
	near(t, "ratio of two rises past the data", (w.undo(30)-w.undo(20))/(w.undo(20)-w.undo(10)), 1, 1e-9)
}
