package exercise

import (
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/solver"
)

// Each family is a solution, written without the library, in which every choice that a student may get wrong is a parameter.
// The first value of each is the right one.
var families = map[string]struct {
	choices [][]float64
	verdict func(c []float64) string
}{
	"Response": {[][]float64{{4, 2, 6}, {6, 4, 2}, {1.25, 1, 0}, {1, 2, 0.5, 0}}, func(c []float64) string {
		return Response(func(x, eps float64) float64 {
			return 2*math.Sin(c[0]*math.Pi*x) + math.Pow(c[2]+math.Sin(c[1]*math.Pi*x), c[3])*eps
		})
	}},
	"Forward": {[][]float64{{0.5, 1, 0, -0.5}, {1, 0.5, 2}, {0.5, 1, 0}}, func(c []float64) string {
		return Forward(func(t, y0, z float64) float64 { return math.Exp(-c[0]*t)*y0 + math.Pow(1-math.Exp(-c[1]*t), c[2])*z })
	}},
	"Loss": {[][]float64{{2, 1, 0, -2}, {1, -1}, {1, 2, 0, -1}, {2, 1}}, func(c []float64) string {
		return Loss(func(t, score, z, gamma float64) float64 {
			sd := math.Sqrt(1 - math.Exp(-t))
			return math.Pow(sd, c[0]*gamma) * math.Pow(math.Abs(score+c[1]*z/math.Pow(sd, c[2])), c[3])
		})
	}},
	"Midpoint": {[][]float64{{0.5, -0.5, 1}, {0.5, 0, 1, -0.5}, {0.5, 0, 1}, {1, 0.5}}, func(c []float64) string {
		return Midpoint(func(s solver.Field, t, h, y float64) float64 {
			u := func(t, y float64) float64 { return c[0] * (y + s(t, y)) }
			return y + c[3]*h*u(t-c[1]*h, y+c[2]*h*u(t, y))
		})
	}},
	"NextVariance": {[][]float64{{2, 1}, {2, 1, 0, -2}, {2, 1}, {1, 2, 0.5}}, func(c []float64) string {
		return NextVariance(func(A, B, v, cov, u, noise float64) float64 {
			return math.Pow(A, c[0])*v + c[1]*A*B*cov + math.Pow(B, c[2])*u + math.Pow(noise, c[3])
		})
	}},
	"TotalVariation": {[][]float64{{0.5, 1, 0.25, 0.125}, {1, 0, 2}, {1, 2}, {0, 1}}, func(c []float64) string {
		return TotalVariation(func(q, p []float64, dy float64) (area float64) {
			for i := int(c[3]); i < len(q); i++ {
				area += c[0] * math.Pow(dy, c[1]) * math.Pow(math.Abs(q[i]-p[i]), c[2])
			}
			return area
		})
	}},
	"FinalGap": {[][]float64{{2, 1, 0}, {0, 2}, {1, 2, 0}, {1, 2}}, func(c []float64) string {
		return FinalGap(func(J, D []float64) (gap float64) {
			for k := len(J) - int(c[3]); k >= int(c[2]); k-- {
				gap = math.Pow(J[k], c[0])*gap + math.Pow(J[k], c[1])*D[k]
			}
			return gap
		})
	}},
	"StepPart": {[][]float64{{1, -1}, {1, 0}, {1, 0.5}, {1, 0, 2}}, func(c []float64) string {
		return StepPart(func(mass, learned, truth []float64) float64 {
			spread := func(y []float64) float64 {
				var mean, square, total float64
				for j := range y {
					weight := math.Pow(mass[j], c[3])
					mean, square, total = mean+weight*y[j], square+weight*y[j]*y[j], total+weight
				}
				return math.Pow(square/total-c[1]*mean*mean/total/total, c[2])
			}
			return c[0] * (spread(learned) - spread(truth))
		})
	}},
	"CRPS": {[][]float64{{0.5, 1, 0, 0.25, -0.5}, {0, 1}, {1, 2}}, func(c []float64) string {
		return CRPS(func(samples []float64, y float64) (total float64) {
			m := float64(len(samples))
			for _, a := range samples {
				total += math.Pow(math.Abs(a-y), c[2]) / m
				for _, b := range samples {
					total -= c[0] * math.Pow(math.Abs(a-b), c[2]) / (m * (m - c[1]))
				}
			}
			return total
		})
	}},
	"VarianceMSE": {[][]float64{{2, 1, 0, -2}, {0, 1}, {1, 0}, {1, 0.5}}, func(c []float64) string {
		return VarianceMSE(func(A, B []float64) (total float64) {
			for i := range A {
				total += (A[i]*A[i] + B[i]*B[i] + c[0]*A[i]*B[i]) / math.Pow(float64(len(A))-c[1], c[2])
			}
			return math.Pow(total, c[3])
		})
	}},
	"AUC": {[][]float64{{0.5, 1, 0}, {0.5, 1, 0}, {1, 0}, {1, 2}}, func(c []float64) string {
		return AUC(func(t, C []float64) (area float64) {
			for k := int(c[3]); k < len(t); k++ {
				area += math.Pow(t[k]-t[k-1], c[2]) * (c[0]*math.Abs(C[k-1]) + c[1]*math.Abs(C[k]))
			}
			return area
		})
	}},
}

func TestEveryCheckAcceptsTheSolutionAndRejectsAnyMixOfSlips(t *testing.T) {
	for name, family := range families {
		var try func(chosen []float64, right bool)
		try = func(chosen []float64, right bool) {
			if len(chosen) < len(family.choices) {
				for i, choice := range family.choices[len(chosen)] {
					try(append(chosen, choice), right && i == 0)
				}
			} else if verdict := family.verdict(chosen); strings.HasPrefix(verdict, "Right") != right {
				t.Errorf("%s with the choices %v: %s", name, chosen, verdict)
			}
		}
		try(nil, true)
	}
}
