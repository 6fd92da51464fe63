package mechanism

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/internal/series"
)

// Attribution says when and where a learned score's error makes the gap, at one input.
//
// Let H_k be the chain that takes the true score down to t_k, and the learned one from there. H_0 is the
// oracle chain, and H_K the learned one. Step k's part of the gap is what changes from H_{k−1} to H_k.
type Attribution struct {
	// Mean and Var are the accounts of the final mean and the final variance.
	Mean, Var Ledger
	// Y[k] holds the nodes from which step k starts, and Mass[k] the oracle chain's law on them.
	Y, Mass [][]float64
}

// Attribute splits the gap among the steps, and each step's part among its nodes.
// [Pair.Steps] makes the steps, and chain.Attribute does all of this for a network at many inputs.
//
// One pass goes up the grid with the learned chain's outlook: the mean and variance of Y₀, given y.
// H_k and H_{k−1} both reach t_k with the oracle's law, and both have that outlook from t_{k−1} on.
// So they differ by step k alone.
func Attribute(steps []kernel.Step) (Attribution, error) {
	if err := kernel.Check(steps); err != nil {
		return Attribution{}, fmt.Errorf("attribute: %w", err)
	}
	a := newAttribution(steps)
	outlook := kernel.End(steps[0].Y)
	a.Mean.Oracle, a.Var.Oracle = outlook.Over(steps[0].Mass)

	for k := 1; k < len(steps); k++ {
		step := steps[k]
		learned := step.Learned.Back(outlook) // how H_k ends from each node
		truth := step.True.Back(outlook)      // how H_{k−1} does
		mean, variance := learned.Over(step.Mass)
		previousMean, _ := truth.Over(step.Mass)

		// About the point halfway between two means, mean squares differ exactly as the variances do.
		middle := (mean + previousMean) / 2
		for j, mass := range step.Mass {
			learnedSquare := learned.Var[j] + square(learned.Mean[j]-middle)
			trueSquare := truth.Var[j] + square(truth.Mean[j]-middle)
			a.Var.Map[k][j] = mass * (learnedSquare - trueSquare)
			a.Mean.Map[k][j] = mass * (learned.Mean[j] - truth.Mean[j])
		}
		a.Var.Parts[k] = floats.Sum(a.Var.Map[k])
		a.Mean.Parts[k] = floats.Sum(a.Mean.Map[k])
		a.Mean.Learned, a.Var.Learned = mean, variance // the last of these is H_K's

		outlook = learned
		if step.Raise != nil {
			outlook = step.Raise.Back(outlook)
		}
	}
	if err := series.NoOverflow(a.Mean.Parts, a.Var.Parts); err != nil {
		return Attribution{}, fmt.Errorf("attribute: %w", err)
	}
	return a, nil
}

func square(x float64) float64 { return x * x }
