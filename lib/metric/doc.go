// Package metric scores predictions and summarizes repeated runs (the paper's appendix D.4 to D.7).
//
// Samples are a [][]float64 with one row of draws for each input, and targets hold the response
// observed at each. Quantiles interpolate as NumPy and R do by default (type 7).
// Empty, mismatched or non-finite input is an error, and no function changes its arguments.
package metric
