package exercise

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/solver"
)

// "make notebooks" holds the course's solutions and blanks to these checks.
func TestAMistakeGetsItsOwnHint(t *testing.T) {
	for hint, verdict := range map[string]string{
		"mean alone":  Response(func(x, _ float64) float64 { return 2 * math.Sin(4*math.Pi*x) }),
		"square root": Forward(func(t, y0, z float64) float64 { return math.Exp(-t/2)*y0 + (1-math.Exp(-t))*z }),
		"weight is missing": Loss(func(t, s, z, _ float64) float64 {
			miss := s + z/math.Sqrt(1-math.Exp(-t))
			return miss * miss
		}),
		"Euler's":      Midpoint(func(s solver.Field, t, h, y float64) float64 { return y + h*(y+s(t, y))/2 }),
		"counts twice": NextVariance(func(A, B, v, c, u, noise float64) float64 { return A*A*v + A*B*c + B*B*u + noise }),
		"scales":       FinalGap(func(_, D []float64) float64 { return D[1] + D[2] + D[3] }),
		"of a difference": StepPart(func(mass, learned, truth []float64) float64 {
			return stat.PopVariance(floats.SubTo(learned, learned, truth), mass)
		}),
		"discount": CRPS(func(s []float64, y float64) float64 {
			return (math.Abs(s[0]-y) + math.Abs(s[1]-y) + math.Abs(s[2]-y) + math.Abs(s[3]-y)) / 4
		}),
		"cross term": VarianceMSE(func(A, B []float64) float64 { return (floats.Dot(A, A) + floats.Dot(B, B)) / 3 }),
		"not signs":  AUC(integrate.Trapezoidal),
		"panics":     TotalVariation(func(q, _ []float64, _ float64) float64 { return q[len(q)] }),
		"NaN":        Forward(func(_, _, _ float64) float64 { return math.NaN() }),
	} {
		if !strings.HasPrefix(verdict, "Not yet") || !strings.Contains(verdict, hint) {
			t.Errorf("want a hint with %q, got %q", hint, verdict)
		}
	}
}
