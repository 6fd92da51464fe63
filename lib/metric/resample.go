package metric

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Resampling says how far the correlations of Table 2 depend on single blocks (appendix D.7).
type Resampling struct {
	// Draws is the number of resamples used. One in which a variable is constant is dropped.
	Draws int
	// Estimate holds each summary's correlations on all the points,
	// and Lo and Hi their 2.5% and 97.5% quantiles over the resamples.
	Estimate, Lo, Hi map[string]Correlations
	// Beats[a][b] is the fraction of resamples in which summary a's value exceeds b's.
	// LeadSD[a][b] is the standard deviation of a's value minus b's.
	Beats, LeadSD map[string]map[string]Correlations
}

// Resample correlates each named summary with the response, and repeats that on 1 to 100,000
// draws of whole blocks with replacement. Point i belongs to the block labelled blocks[i].
func Resample(
	ctx context.Context, blocks []string, response []float64, summaries map[string][]float64, draws int, seed uint64,
) (Resampling, error) {
	groups := groupBlocks(blocks)
	switch {
	case len(blocks) != len(response):
		return Resampling{}, fmt.Errorf("metric: %d block labels for %d points", len(blocks), len(response))
	case len(groups) < 2 || len(summaries) == 0 || draws < 1 || draws > 100_000:
		return Resampling{}, fmt.Errorf(
			"metric: resampling needs at least 2 blocks, 1 summary and 1 to 100,000 draws, got %d, %d and %d",
			len(groups), len(summaries), draws)
	}
	estimate, err := correlateAll(summaries, response, func(v []float64) []float64 { return v })
	if err != nil {
		return Resampling{}, err
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	var resamples []map[string]Correlations
	for range draws {
		if err := ctx.Err(); err != nil {
			return Resampling{}, err
		}
		var points []int
		for range groups {
			points = append(points, groups[rng.IntN(len(groups))]...)
		}
		resample, err := correlateAll(summaries, response, func(v []float64) (picked []float64) {
			for _, i := range points {
				picked = append(picked, v[i])
			}
			return picked
		})
		if err == nil {
			resamples = append(resamples, resample)
		} else if !errors.Is(err, errConstant) {
			return Resampling{}, err
		}
	}
	if len(resamples) == 0 {
		return Resampling{}, fmt.Errorf("%w, as one was in every resample", errConstant)
	}
	return summarizeResamples(estimate, resamples), nil
}

// groupBlocks lists the points of each block.
func groupBlocks(labels []string) (groups [][]int) {
	index := map[string]int{}
	for i, label := range labels {
		if _, seen := index[label]; !seen {
			index[label], groups = len(groups), append(groups, nil)
		}
		groups[index[label]] = append(groups[index[label]], i)
	}
	return groups
}

func correlateAll(
	summaries map[string][]float64, response []float64, pick func([]float64) []float64,
) (map[string]Correlations, error) {
	all := map[string]Correlations{}
	for _, name := range slices.Sorted(maps.Keys(summaries)) {
		var err error
		if all[name], err = Correlate(pick(summaries[name]), pick(response)); err != nil {
			return nil, fmt.Errorf("summary %q against the response: %w", name, err)
		}
	}
	return all, nil
}

func summarizeResamples(estimate map[string]Correlations, resamples []map[string]Correlations) Resampling {
	r := Resampling{Draws: len(resamples), Estimate: estimate, Lo: map[string]Correlations{}, Hi: map[string]Correlations{},
		Beats: map[string]map[string]Correlations{}, LeadSD: map[string]map[string]Correlations{}}
	columns := map[string][3][]float64{}
	for _, resample := range resamples {
		for name, c := range resample {
			col := columns[name]
			columns[name] = [3][]float64{append(col[0], c.Pearson), append(col[1], c.Spearman), append(col[2], c.R2)}
		}
	}
	each := func(measure func(column int) float64) Correlations {
		return Correlations{measure(0), measure(1), measure(2)}
	}
	for name, own := range columns {
		r.Lo[name] = each(func(c int) float64 { return sorted(own[c]).quantile(0.025) })
		r.Hi[name] = each(func(c int) float64 { return sorted(own[c]).quantile(0.975) })
		r.Beats[name], r.LeadSD[name] = map[string]Correlations{}, map[string]Correlations{}
		for rival, other := range columns {
			r.LeadSD[name][rival] = each(func(c int) float64 {
				return stat.PopStdDev(floats.SubTo(make([]float64, len(resamples)), own[c], other[c]), nil)
			})
			r.Beats[name][rival] = each(func(c int) (wins float64) {
				for i := range resamples {
					if own[c][i] > other[c][i] {
						wins++
					}
				}
				return wins / float64(len(resamples))
			})
		}
	}
	return r
}
