package measure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain"
)

// A test set has thousands of inputs on one axis, and neighbours have nearly the same final law. So quadrature finds that law at
// some of them, and the quantiles at the others are interpolated. A sample then costs one normal draw, and not K steps.

const (
	// A law is kept as its quantiles at Φ(z), for evenly spaced z within ±reach. A Gaussian is then a straight line.
	reach, knotsPerUnit = 7, 40
	// widestSpan is the most inputs from one law to the next, before that span is tested in its middle.
	widestSpan = 64
	// misfitLimit bounds the Wasserstein distance from the law in a span's middle to the interpolated one, in standard deviations.
	// The middle's own law is then used too, which leaves about a quarter of that.
	misfitLimit = 0.04
	// samplesPerLaw is about how many samples can walk in the time that quadrature takes at one input.
	samplesPerLaw = 3000
	// Long tails make a law ten times as slow, and neighbours unlike. They show at a few pilot inputs, as an [OuterShare]
	// past longTails. A Gaussian's is 0.084.
	pilots, longTails = 6, 0.15
)

// FinalLaws holds the solvers' laws at t_0, at some of a problem's inputs. It is empty where walking the samples is the better way.
type FinalLaws struct {
	// X rises, and Quantiles is indexed by the place in X, the solver and the knot.
	X         []float64
	Quantiles [][][]float32
}

// span is a stretch of the sorted inputs, given by the places of its ends.
type span struct{ low, high int }

func (s span) middle() int    { return (s.low + s.high) / 2 }
func (s span) halves() []span { return []span{{s.low, s.middle()}, {s.middle(), s.high}} }
func (s span) closed() bool   { return s.high-s.low < 2 }

// FinalLaws finds laws at more and more of the inputs, until those between can be interpolated.
// It gives up as soon as it sees that to walk some samples at each input would cost less, or if quadrature refuses the problem.
func (t Truth) FinalLaws(ctx context.Context, p chain.Problem, samples int) (FinalLaws, error) {
	if p.Score.Dim > 1 {
		return FinalLaws{}, ErrScalar
	}
	var x []float64
	for _, input := range p.Inputs {
		x = append(x, input[0])
	}
	x = slices.Compact(slices.Sorted(slices.Values(x)))
	affordable := len(p.Inputs) * samples / samplesPerLaw
	if affordable < 2*pilots || !hasShortTails(ctx, p, x) {
		return FinalLaws{}, ctx.Err()
	}
	quantiles := make([][][]float32, len(x))

	open := t.smoothSpans(x, span{0, len(x) - 1})
	for len(open) > 0 {
		places := missing(quantiles, open)
		if affordable -= len(places); affordable < 0 || !findLaws(ctx, p, x, places, quantiles) {
			return FinalLaws{}, ctx.Err()
		}
		var rough []span
		for _, s := range open {
			if !s.closed() && misfit(quantiles, x, s) > misfitLimit {
				rough = append(rough, s.halves()...)
			}
		}
		open = rough
	}

	var laws FinalLaws
	for place, known := range quantiles {
		if known != nil {
			laws.X = append(laws.X, x[place])
			laws.Quantiles = append(laws.Quantiles, known)
		}
	}
	return laws, nil
}

func hasShortTails(ctx context.Context, p chain.Problem, x []float64) bool {
	p.Inputs = nil
	for n := range pilots {
		p.Inputs = append(p.Inputs, []float64{x[(2*n+1)*len(x)/(2*pilots)]})
	}
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true, MomentsOnly: true})
	return err == nil && !slices.ContainsFunc(results, func(r chain.Result) bool { return r.Sampled || OuterShare(r) > longTails })
}

// smoothSpans cuts a span until the true mean and spread are nearly straight over each part, so that no jump or spike lies unseen.
func (t Truth) smoothSpans(x []float64, s span) []span {
	sd := func(x float64) float64 { return math.Sqrt(t.Task.Var(x)) }
	bent := func(at float64) bool {
		share := (at - x[s.low]) / (x[s.high] - x[s.low])
		off := func(f func(float64) float64) float64 { return f(at) - between(f(x[s.low]), f(x[s.high]), share) }
		return math.Hypot(off(t.Task.Mean), off(sd)) > misfitLimit*sd(at)
	}
	if s.closed() || s.high-s.low <= widestSpan && !slices.ContainsFunc(x[s.low:s.high], bent) {
		return []span{s}
	}
	halves := s.halves()
	return append(t.smoothSpans(x, halves[0]), t.smoothSpans(x, halves[1])...)
}

// missing returns the ends and middles of some spans that have no law yet.
func missing(quantiles [][][]float32, spans []span) (places []int) {
	for _, s := range spans {
		places = append(places, s.low, s.middle(), s.high)
	}
	return slices.DeleteFunc(slices.Compact(places), func(place int) bool { return quantiles[place] != nil })
}

// findLaws fills in the quantiles at some places, and says whether quadrature could.
func findLaws(ctx context.Context, p chain.Problem, x []float64, places []int, quantiles [][][]float32) bool {
	if len(places) == 0 {
		return true
	}
	p.Inputs = nil
	for _, place := range places {
		p.Inputs = append(p.Inputs, []float64{x[place]})
	}
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true, MomentsOnly: true})
	if err != nil {
		return false
	}
	for _, result := range results {
		for i, law := range result.Final {
			knots := make([]float32, 2*reach*knotsPerUnit+1)
			for j := range knots {
				knots[j] = float32(law.Quantile(distuv.UnitNormal.CDF(knotZ(j))))
			}
			quantiles[places[i]] = append(quantiles[places[i]], knots)
		}
	}
	return true
}

func knotZ(j int) float64 { return float64(j)/knotsPerUnit - reach }

func between[T float32 | float64](low, high T, share float64) float64 {
	return float64(low) + share*float64(high-low)
}

// misfit is the largest, over the solvers, of the distance that misfitLimit bounds.
func misfit(quantiles [][][]float32, x []float64, s span) (worst float64) {
	share := (x[s.middle()] - x[s.low]) / (x[s.high] - x[s.low])
	for solver, middle := range quantiles[s.middle()] {
		var distance, mean, square float64
		for j, knot := range middle {
			y, mass := float64(knot-middle[len(middle)/2]), distuv.UnitNormal.Prob(knotZ(j))/knotsPerUnit
			off := float64(knot) - between(quantiles[s.low][solver][j], quantiles[s.high][solver][j], share)
			distance += mass * off * off
			mean += mass * y
			square += mass * y * y
		}
		worst = max(worst, math.Sqrt(distance/(square-mean*mean)))
	}
	return worst
}

// sample draws at an input that the laws were found for. As in the walk, the solvers share their noise.
func (l FinalLaws) sample(x float64, input, samples int, key uint64) [][]float64 {
	high, _ := slices.BinarySearch(l.X, x)
	low := max(high-1, 0)
	share := (x - l.X[low]) / cmp.Or(l.X[high]-l.X[low], 1)
	drawn := make([][]float64, len(l.Quantiles[low]))
	for solver := range drawn {
		drawn[solver] = make([]float64, samples)
	}
	random := seed.New(key, seed.FinalLaw, input, 0)
	for n := range samples {
		place := max(0, min(random.NormFloat64()+reach, 2*reach-1e-9)) * knotsPerUnit
		j, past := int(place), place-math.Floor(place)
		for solver := range drawn {
			left, right := l.Quantiles[low][solver], l.Quantiles[high][solver]
			drawn[solver][n] = between(between(left[j], left[j+1], past), between(right[j], right[j+1], past), share)
		}
	}
	return drawn
}
