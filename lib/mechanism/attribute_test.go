package mechanism_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// mixture is the score of Gaussians, each given as its weight, mean and standard deviation.
func mixture(components ...[3]float64) solver.Field {
	return func(t, y float64) float64 {
		a, top := ou.Decay(t), math.Inf(-1)
		var logs, pulls [4]float64
		for n, c := range components {
			v := a*a*(c[2]*c[2]-1) + 1
			pulls[n] = -(y - a*c[1]) / v
			logs[n] = math.Log(c[0]/math.Sqrt(v)) - pulls[n]*pulls[n]*v/2
			top = max(top, logs[n])
		}
		var sum, total float64
		for n := range components {
			chance := math.Exp(logs[n] - top)
			sum += chance * pulls[n]
			total += chance
		}
		return sum / total
	}
}

var (
	gaussian = func(t, y float64) float64 {
		mean, variance := ou.Moments(t, 0.7, 0.09)
		return -(y - mean) / variance
	}
	twoModes = mixture([3]float64{0.3, -1.2, 0.18}, [3]float64{0.7, 0.7, 0.18})
)

func plus(s, term solver.Field) solver.Field {
	return func(t, y float64) float64 { return s(t, y) + term(t, y) }
}

func gridOf(t testing.TB, steps int) ou.Grid {
	grid, err := ou.Schedule{}.Grid(steps)
	if err != nil {
		t.Fatal(err)
	}
	return grid
}

func attribute(t testing.TB, pair mechanism.Pair) mechanism.Attribution {
	steps, err := pair.Steps()
	if err != nil {
		t.Fatal(err)
	}
	a, err := mechanism.Attribute(steps)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// linearHybrid returns the final moments of H_swap for linear scores, by equations 7 and 8 with no remainder.
func linearHybrid(p mechanism.Pair, swap int) (mean, variance float64) {
	variance = 1
	for k := p.Grid.Steps(); k >= 1; k-- {
		score, t := p.Learned, p.Grid[k]
		if k > swap {
			score = p.True
		}
		if p.Solver.Raise != nil {
			t = p.Solver.Raise(t, p.Grid.Steps())
			mean, variance = ou.Moments(t-p.Grid[k], mean, variance)
		}
		at0, at1 := p.Solver.Step(score, t, p.Grid[k-1], 0), p.Solver.Step(score, t, p.Grid[k-1], 1)
		mean, variance = at0+(at1-at0)*mean, (at1-at0)*(at1-at0)*variance
		if p.Solver.Noise != nil {
			variance += p.Solver.Noise(t, p.Grid[k-1])
		}
	}
	return mean, variance
}

func TestPartsOfALinearErrorMatchTheClosedForm(t *testing.T) {
	wrong := plus(gaussian, func(t, y float64) float64 { return 0.08*y*math.Cos(t/3) + 0.1*math.Sin(t) })
	for _, method := range append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2, solver.Eta(0.2), solver.Churn(process.OU, 4)) {
		pair := mechanism.Pair{Learned: wrong, True: gaussian, Solver: method, Grid: gridOf(t, 32)}
		if method.Raise != nil {
			pair.Grid = pair.Grid[:31]
		}
		a := attribute(t, pair)
		for k := 1; k < len(pair.Grid); k++ {
			mean, variance := linearHybrid(pair, k)
			previousMean, previousVariance := linearHybrid(pair, k-1)
			miss := max(math.Abs(a.Mean.Parts[k]-mean+previousMean), math.Abs(a.Var.Parts[k]-variance+previousVariance))
			if !(miss < 1e-10) {
				t.Errorf("%s: step %d's parts miss the closed form by %g", method.Name, k, miss)
			}
		}
		for _, l := range []mechanism.Ledger{a.Mean, a.Var} {
			if sum := floats.Sum(l.Parts); !(math.Abs(sum/l.Gap()-1) < 1e-8) {
				t.Errorf("%s: the parts sum to %g, and the gap is %g", method.Name, sum, l.Gap())
			}
		}
	}
}

// Between two modes the ODE's outlook jumps. The reference follows 20,000 starts through H_k, and interpolates nothing.
func TestPartsBetweenTwoModesMatchTheChainsThemselves(t *testing.T) {
	grid := gridOf(t, 24)
	wrong := plus(twoModes, func(t, y float64) float64 { return 0.1 + 0.1*math.Sin(2*y+t) })
	a := attribute(t, mechanism.Pair{Learned: wrong, True: twoModes, Solver: solver.PFODE, Grid: grid})
	for _, swap := range []int{0, 16, 20, 24} {
		var total, sum, squares float64
		for _, y := range floats.Span(make([]float64, 20_000), -5.5, 5.5) {
			weight := math.Exp(-y * y / 2)
			for k := grid.Steps(); k >= 1; k-- {
				score := wrong
				if k > swap {
					score = twoModes
				}
				y = solver.PFODE.Step(score, grid[k], grid[k-1], y)
			}
			total += weight
			sum += weight * y
			squares += weight * y * y
		}
		want := squares/total - sum*sum/total/total
		if got := a.Var.Learned - a.Var.Past(grid[swap]); math.Abs(got-want) > 0.003*math.Abs(a.Var.Gap()) {
			t.Errorf("H_%d has the variance %.6f, and the parts give %.6f, of a gap of %.6f", swap, want, got, a.Var.Gap())
		}
	}
}

func TestAPlantedErrorGetsTheMap(t *testing.T) {
	const from, to, low, high = 2.0, 5.0, 0.5, 1.5
	bump := func(t, y float64) float64 {
		if t < from || t > to || y < low || y > high {
			return 0
		}
		return 0.3 * math.Pow(math.Sin(math.Pi*(y-low)/(high-low)), 2)
	}
	for name, truth := range map[string]solver.Field{"a Gaussian": gaussian, "a mixture": twoModes} {
		for _, method := range append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2) {
			grid := gridOf(t, 64)
			a := attribute(t, mechanism.Pair{Learned: plus(truth, bump), True: truth, Solver: method, Grid: grid})
			for _, l := range []mechanism.Ledger{a.Mean, a.Var} {
				var inside, whole float64
				for k := 1; k < len(grid); k++ {
					for j, piece := range l.Map[k] {
						whole += math.Abs(piece)
						if grid[k] >= from && grid[k-1] <= to && a.Y[k][j] >= low && a.Y[k][j] <= high {
							inside += math.Abs(piece)
						}
					}
				}
				if !(inside > 0.99*whole) {
					t.Errorf("%s on %s: the window has %.3f of the map", method.Name, name, inside/whole)
				}
			}
		}
	}
}

// A wrong slope e·y has the map z²·φ(z), whose share beyond |z| = 2 is known. A shift folds to nothing.
func TestFoldSharesTheMapByDistance(t *testing.T) {
	pair := mechanism.Pair{True: gaussian, Solver: solver.DDIM, Grid: gridOf(t, 32)}
	pair.Learned = plus(gaussian, func(_, y float64) float64 { return 0.05*y + 0.2 })
	a := attribute(t, pair)
	want := math.Erfc(math.Sqrt2) + 4*math.Exp(-2)/math.Sqrt(2*math.Pi)
	for k, bins := range a.Fold(a.Var, []float64{0, 2, 3})[1:] {
		if got := bins[1] / a.Var.Parts[k+1]; math.Abs(got-want) > 2e-3 || math.Abs(floats.Sum(bins)/a.Var.Parts[k+1]-1) > 1e-9 {
			t.Errorf("step %d: the bins are %v, and %.4f of the part %g should be in the last", k+1, bins, want, a.Var.Parts[k+1])
		}
	}
}

func TestTheTrueScoreHasNoParts(t *testing.T) {
	for _, method := range solver.Paper() {
		a := attribute(t, mechanism.Pair{Learned: twoModes, True: twoModes, Solver: method, Grid: gridOf(t, 16)})
		if slices.ContainsFunc(slices.Concat(a.Var.Parts, a.Mean.Parts), func(part float64) bool { return part != 0 }) {
			t.Errorf("%s has the parts %v", method.Name, a.Var.Parts)
		}
	}
}

func TestAPairNamesWhatIsWrong(t *testing.T) {
	for want, change := range map[string]func(*mechanism.Pair){
		"diverged":   func(p *mechanism.Pair) { p.Learned = func(_, y float64) float64 { return 50 * y } },
		"not finite": func(p *mechanism.Pair) { p.Learned = func(_, y float64) float64 { return math.Log(y) } },
		"multistep":  func(p *mechanism.Pair) { p.Solver = solver.DPMPP2M },
		"Resolution": func(p *mechanism.Pair) { p.Resolution = 100 },
	} {
		pair := mechanism.Pair{Learned: gaussian, True: gaussian, Solver: solver.PFODE, Grid: gridOf(t, 16)}
		change(&pair)
		if _, err := pair.Steps(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func BenchmarkAttributeOneInput(b *testing.B) {
	truth := func(t, y float64) float64 { return -y }
	wrong := func(t, y float64) float64 { return -y + 0.01*y*y/(1+y*y) }
	for _, method := range solver.Paper() {
		b.Run(method.Name, func(b *testing.B) {
			for b.Loop() {
				attribute(b, mechanism.Pair{Learned: wrong, True: truth, Solver: method, Grid: gridOf(b, 64)})
			}
		})
	}
}
