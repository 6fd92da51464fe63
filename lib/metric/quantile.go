package metric

import (
	"cmp"
	"slices"
)

// Intervals returns each input's central prediction interval at a level such as 0.95.
func Intervals(samples [][]float64, level float64) (lo, hi []float64, err error) {
	if err := cmp.Or(checkSamples(samples, 1), checkProbabilities("the level", level)); err != nil {
		return nil, nil, err
	}
	lo, hi = make([]float64, len(samples)), make([]float64, len(samples))
	for i, row := range samples {
		lo[i], hi[i] = sorted(row).central(level)
	}
	return lo, hi, nil
}

// orderStatistics is a sample in increasing order.
type orderStatistics []float64

func sorted(values []float64) orderStatistics {
	s := slices.Clone(values)
	slices.Sort(s)
	return s
}

func (s orderStatistics) quantile(p float64) float64 {
	position := p * float64(len(s)-1)
	i := int(position)
	if i == len(s)-1 || s[i] == s[i+1] {
		return s[i]
	}
	weight := position - float64(i)
	return (1-weight)*s[i] + weight*s[i+1]
}

func (s orderStatistics) central(level float64) (lo, hi float64) {
	return s.quantile((1 - level) / 2), s.quantile((1 + level) / 2)
}
