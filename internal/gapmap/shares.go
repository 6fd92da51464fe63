// Package gapmap pools the attributions at several inputs into shares of their gap, and draws them as a map over time and y.
package gapmap

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/mechanism"
)

// Moment picks one of an attribution's ledgers.
type Moment func(mechanism.Attribution) mechanism.Ledger

// Var picks the account of the variance.
func Var(a mechanism.Attribution) mechanism.Ledger { return a.Var }

// Mean picks the account of the mean.
func Mean(a mechanism.Attribution) mechanism.Ledger { return a.Mean }

// noGap is the mean size, in standardized units, below which gaps are rounding error.
const noGap = 1e-9

// Weights turns amounts at each input into one share of the gap: Σ weight·amount is 1 for the gaps themselves.
// Each input counts by the size of its gap and in that gap's direction, so that gaps of opposite sign do not cancel.
// Where there is no gap, the weights are zero.
func Weights(inputs []mechanism.Attribution, moment Moment) []float64 {
	weights, total := make([]float64, len(inputs)), 0.0
	for _, a := range inputs {
		total += math.Abs(moment(a).Gap())
	}
	for i, a := range inputs {
		if total > noGap*float64(len(inputs)) {
			weights[i] = math.Copysign(1/total, moment(a).Gap())
		}
	}
	return weights
}

// Past returns the share of the gap that the steps after time t make.
func Past(inputs []mechanism.Attribution, moment Moment, t float64) (share float64) {
	for i, weight := range Weights(inputs, moment) {
		share += weight * moment(inputs[i]).Past(t)
	}
	return share
}

// PastAndBeyond is Past for the variance, and for the part of each step that arises over z standard deviations from the mean.
func PastAndBeyond(inputs []mechanism.Attribution, t, z float64) (share float64) {
	for i, weight := range Weights(inputs, Var) {
		a := inputs[i]
		for k, bins := range a.Fold(a.Var, []float64{0, z, math.Inf(1)}) {
			if a.Var.Time[k] > t {
				share += weight * bins[1]
			}
		}
	}
	return share
}

// Cancellation returns the sum of all parts' sizes over the sum of the gaps' sizes.
func Cancellation(inputs []mechanism.Attribution, moment Moment) (ratio float64) {
	for i, weight := range Weights(inputs, moment) {
		ratio += math.Abs(weight) * floats.Norm(moment(inputs[i]).Parts, 1)
	}
	return ratio
}
