// Package mechanism explains why a learned reverse chain and its oracle end with different variances.
//
// It gives two accounts. The paper's is arithmetic on moment paths. One step of either chain obeys
//
//	v_{k−1} = J_k²·v_k + σ_k² + r_k    (equation 8)
//
// and [Decompose] subtracts the oracle's recursion from the learned one, so that the gap
// G_k = v_k − v*_k becomes a sum of transport, injection and remainder contributions.
// [Summarize] averages over inputs, [Regimes] groups the inputs, and [Account] ties the endpoint
// gap to the error against the data. [DecomposeMatrix] does the same for vector responses.
//
// Ours is [Attribute]. It swaps the learned score for the true one, a step at a time, and so says at which
// times and which y the score's error makes the gap. Mending the score there tests it.
//
// Equation and table numbers are the paper's. The package needs no XLA.
package mechanism
