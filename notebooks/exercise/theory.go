package exercise

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// NextVariance marks the variance after a step A·y + B·s with fresh noise, where c = Cov(Y, s) and u = Var(s) (notebook 5).
func NextVariance(answer func(A, B, v, c, u, noise float64) float64) string {
	type f = func(A, B, v, c, u, noise float64) float64
	recursion := func(covariances float64, added func(noise float64) float64) f {
		return func(A, B, v, c, u, noise float64) float64 { return A*A*v + covariances*A*B*c + B*B*u + added(noise) }
	}
	asGiven := func(noise float64) float64 { return noise }
	return mark(answer, recursion(2, asGiven),
		func(answer f, n float64) (float64, string) {
			return answer(1.25, 0.5, n, -0.9, 1.5, 0.3), fmt.Sprintf("A = 1.25, B = 0.5, v = %g, c = −0.9, u = 1.5 and noise = 0.3", n)
		},
		mistake[f]{recursion(0, asGiven), "The score depends on Y, so their covariance counts."},
		mistake[f]{recursion(1, asGiven), "The covariance counts twice."},
		mistake[f]{recursion(2, func(float64) float64 { return 0 }), "The fresh noise is missing."},
		mistake[f]{recursion(2, func(noise float64) float64 { return noise * noise }), "noise is a variance already."})
}

// TotalVariation marks the distance between two densities, given at points dy apart (notebook 6).
func TotalVariation(answer func(q, p []float64, dy float64) float64) string {
	type f = func(q, p []float64, dy float64) float64
	return mark(answer, func(q, p []float64, dy float64) float64 { return floats.Distance(q, p, 1) * dy / 2 },
		func(answer f, n float64) (float64, string) {
			dy := n / 8
			q, p := []float64{0.5, 0.25, 0.125, 0.125}, []float64{n / 16, 0.5 - n/16, 0.25, 0.25}
			floats.Scale(1/dy, q)
			floats.Scale(1/dy, p)
			call := fmt.Sprintf("q = %.4g, p = %.4g and dy = %g", q, p, dy)
			return answer(q, p, dy), call
		},
		mistake[f]{func(q, p []float64, dy float64) float64 { return floats.Distance(q, p, 1) * dy }, "It is half of the area."},
		mistake[f]{func(q, p []float64, _ float64) float64 { return floats.Distance(q, p, 1) / 2 }, "An area needs the width dy."},
		mistake[f]{func(q, p []float64, dy float64) float64 { return floats.Distance(q, p, math.Inf(1)) },
			"That is the largest difference of the densities. Add up the area between them."})
}

// FinalGap marks the gap's recursion, for the slopes J[k] and defects D[k] of the steps k = K, …, 1 (notebook 7).
func FinalGap(answer func(J, D []float64) float64) string {
	type f = func(J, D []float64) float64
	recursion := func(power float64, steps ...int) f {
		return func(J, D []float64) (gap float64) {
			for _, k := range steps {
				gap = math.Pow(J[k], power)*gap + D[k]
			}
			return gap
		}
	}
	return mark(answer, recursion(2, 3, 2, 1),
		func(answer f, n float64) (float64, string) {
			J, D := []float64{0, 0.5, 0.8, 1.1}, []float64{0, 0.1, -0.2, n}
			call := fmt.Sprintf("J = %v and D = %v", J, D)
			return answer(J, D), call
		},
		mistake[f]{recursion(0, 3, 2, 1), "Each step scales the gap that it is given."},
		mistake[f]{recursion(1, 3, 2, 1), "A variance is scaled by the square of the slope."},
		mistake[f]{recursion(2, 1, 2, 3), "Sampling starts at k = K and ends at k = 1."})
}

// StepPart marks step k's part of the gap (notebook 7). Node j of the oracle chain has the mass mass[j].
// From there the chain ends at learned[j] if step k takes the learned score, and at truth[j] if it takes the true one.
func StepPart(answer func(mass, learned, truth []float64) float64) string {
	type f = func(mass, learned, truth []float64) float64
	difference := func(moment func(y, mass []float64) float64) f {
		return func(mass, learned, truth []float64) float64 { return moment(learned, mass) - moment(truth, mass) }
	}
	meanSquare := func(y, mass []float64) float64 { return stat.MomentAbout(2, y, 0, mass) }
	return mark(answer, difference(stat.PopVariance),
		func(answer f, n float64) (float64, string) {
			mass, learned, truth := []float64{0.25, 0.5, 0.25}, []float64{-1, 0.5, 2 + n}, []float64{-1, 0.25, 1}
			call := fmt.Sprintf("mass = %v, learned = %v and truth = %v", mass, learned, truth)
			return answer(mass, learned, truth), call
		},
		mistake[f]{difference(meanSquare), "A variance is taken about the mean, and the two chains have different means."},
		mistake[f]{difference(stat.Mean), "That is the step's part of the gap in the mean."},
		mistake[f]{difference(func(y, _ []float64) float64 { return stat.PopVariance(y, nil) }), "Weight each node by its mass."},
		mistake[f]{difference(func(y, mass []float64) float64 { return -stat.PopVariance(y, mass) }),
			"The sign is wrong: learned less true."},
		mistake[f]{func(mass, learned, truth []float64) float64 {
			return stat.PopVariance(floats.SubTo(make([]float64, len(mass)), learned, truth), mass)
		}, "That is the variance of a difference. The part is a difference of two variances."})
}
