package exercise

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// CRPS marks the score of some samples against one target, with all M² pairs in its second term (notebook 8).
func CRPS(answer func(samples []float64, y float64) float64) string {
	type f = func(samples []float64, y float64) float64
	// The second term is share times the sum over pairs, divided by M·(M − fewer).
	crps := func(share, fewer float64) f {
		return func(samples []float64, y float64) (total float64) {
			m := float64(len(samples))
			for _, a := range samples {
				total += math.Abs(a-y) / m
				for _, b := range samples {
					total -= share * math.Abs(a-b) / (m * (m - fewer))
				}
			}
			return total
		}
	}
	return mark(answer, crps(0.5, 0),
		func(answer f, n float64) (float64, string) {
			samples := []float64{2, -1, 0.5, n}
			call := fmt.Sprintf("samples = %v and y = 1.5", samples)
			return answer(samples, 1.5), call
		},
		mistake[f]{crps(0, 0), "That is the mean absolute error. The samples' own spread earns a discount."},
		mistake[f]{crps(1, 0), "The second term is halved."},
		mistake[f]{crps(-0.5, 0), "The second term is subtracted."},
		mistake[f]{crps(0.25, 0), "Each pair counts in both orders."},
		mistake[f]{crps(0.5, 1), "That is the unbiased form, with M(M − 1) pairs. Here we take all M²."})
}

// VarianceMSE marks the mean squared error of the variances, given the gap A and the oracle bias B at each input (notebook 9).
func VarianceMSE(answer func(A, B []float64) float64) string {
	type f = func(A, B []float64) float64
	sum := func(cross float64, A, B []float64) float64 {
		return floats.Dot(A, A) + floats.Dot(B, B) + cross*floats.Dot(A, B)
	}
	mse := func(cross float64) f {
		return func(A, B []float64) float64 { return sum(cross, A, B) / float64(len(A)) }
	}
	return mark(answer, mse(2),
		func(answer f, n float64) (float64, string) {
			A, B := []float64{n, -0.5, 0.25}, []float64{-0.5, 0.25, 1}
			call := fmt.Sprintf("A = %v and B = %v", A, B)
			return answer(A, B), call
		},
		mistake[f]{mse(0), "The two errors can cancel or add up, so the cross term counts."},
		mistake[f]{mse(1), "The cross term counts twice."},
		mistake[f]{mse(-2), "The error is A + B."},
		mistake[f]{func(A, B []float64) float64 { return sum(2, A, B) }, "That is the sum over inputs, and we want the mean."})
}

// AUC marks the area under |C| by the trapezoid rule, at rising and uneven times (notebook 10).
func AUC(answer func(t, C []float64) float64) string {
	type f = func(t, C []float64) float64
	rule := func(piece func(h, left, right float64) float64) f {
		return func(t, C []float64) (area float64) {
			for k := 1; k < len(t); k++ {
				area += piece(t[k]-t[k-1], C[k-1], C[k])
			}
			return area
		}
	}
	abs := math.Abs
	return mark(answer, rule(func(h, a, b float64) float64 { return h * (abs(a) + abs(b)) / 2 }),
		func(answer f, n float64) (float64, string) {
			t, C := []float64{0.1, 0.3, 1, 4}, []float64{n, -0.5, 0.25, -2}
			call := fmt.Sprintf("t = %v and C = %v", t, C)
			return answer(t, C), call
		},
		mistake[f]{rule(func(h, a, b float64) float64 { return h * (a + b) / 2 }), "The area counts sizes, and not signs."},
		mistake[f]{rule(func(h, a, b float64) float64 { return h * abs(a+b) / 2 }), "Take each end's absolute value before you average."},
		mistake[f]{rule(func(_, a, b float64) float64 { return (abs(a) + abs(b)) / 2 }), "The steps have different lengths."},
		mistake[f]{rule(func(h, a, b float64) float64 { return h * (abs(a) + abs(b)) }),
			"A trapezoid's height is the mean of its two ends."})
}
