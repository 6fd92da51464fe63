package denoise

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Moments are the mean and the variance of each coordinate of a sampler's result at one input.
type Moments struct {
	Mean, Var []float64
	// Error is the largest error of a variance as a share of itself, or of a mean as a share of the standard deviation.
	// It is a standard error if Sampled is true, and otherwise the change under half the nodes.
	Error   float64
	Sampled bool
}

// Moments returns the moments at each input: by quadrature for a scalar response and a sampler that adds no noise,
// and otherwise from balanced samples. It takes more nodes or samples at an input until its error is small.
func (s *Sampler) Moments(ctx context.Context, inputs [][]float64, seed uint64) ([]Moments, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there are no inputs")
	}
	m, err := s.at(inputs)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if s.network.Dim() == 1 && !s.noisy {
		return m.byQuadrature(ctx, len(inputs))
	}
	return m.bySampling(ctx, len(inputs), seed)
}

const (
	// The nodes cover this many standard deviations of the start on each side. The rest holds 2e-10 of the mass.
	reach              = 6.4
	firstGaps, maxGaps = 64, 8192
	quadratureGoal     = 1e-3
)

// byQuadrature is the trapezoid rule over the start. The end is a function of the start, so halving the gaps needs only new nodes.
func (m model) byQuadrature(ctx context.Context, inputs int) ([]Moments, error) {
	moments := make([]Moments, inputs)
	err := m.inBatches(ctx, indices(inputs), 8*firstGaps, func(ctx context.Context, b batch) error {
		ends := map[int][]float64{}
		for gaps := firstGaps; len(b.inputs) > 0 && gaps <= maxGaps; gaps *= 2 {
			if err := b.addNodes(ctx, gaps, ends); err != nil {
				return err
			}
			var open []int
			for _, input := range b.inputs {
				var settled bool
				moments[input], settled = trapezoid(ends[input])
				if !settled {
					open = append(open, input)
				}
			}
			b.inputs = open
		}
		return nil
	})
	return moments, err
}

// addNodes completes each input's ends for a number of gaps. It has none, or those for half as many.
func (b batch) addNodes(ctx context.Context, gaps int, ends map[int][]float64) error {
	edge := reach * b.plan.StartSD
	starts := floats.Span(make([]float64, gaps+1), -edge, edge)
	if gaps > firstGaps {
		starts = floats.Span(make([]float64, gaps/2), starts[1], starts[gaps-1])
	}
	b.points, b.direct = len(starts), true
	reached, err := b.run(ctx, len(b.plan.Levels)-1, slices.Repeat(starts, len(b.inputs)))
	if err != nil {
		return err
	}
	for i, input := range b.inputs {
		own := reached[i*b.points : (i+1)*b.points]
		if gaps > firstGaps {
			own = interleave(ends[input], own)
		}
		ends[input] = own
	}
	return nil
}

// trapezoid returns the moments of the ends. They are settled if every second node gives the same, and every fourth nearly so:
// two rules alone may agree by chance.
func trapezoid(ends []float64) (_ Moments, settled bool) {
	rule := func(stride int) (values, weights []float64) {
		for i := 0; i < len(ends); i += stride {
			z := reach * (2*float64(i)/float64(len(ends)-1) - 1)
			values = append(values, ends[i])
			weights = append(weights, math.Exp(-z*z/2))
		}
		return values, weights
	}
	values, weights := rule(1)
	mean, variance := stat.PopMeanVariance(values, weights)
	change := func(stride int) float64 {
		otherMean, otherVariance := stat.PopMeanVariance(rule(stride))
		return relativeError(otherMean-mean, otherVariance-variance, variance)
	}
	// What lies past the outermost nodes is about what a unit of z holds there.
	left, right := ends[0]-mean, ends[len(ends)-1]-mean
	outermost := left*left + right*right
	tails := relativeError(0, outermost*weights[0]/math.Sqrt(2*math.Pi), variance)
	moments := Moments{Mean: []float64{mean}, Var: []float64{max(0, variance)}, Error: change(2) + tails}
	return moments, change(2) <= quadratureGoal && change(4) <= 10*quadratureGoal
}

func relativeError(ofMean, ofVariance, variance float64) float64 {
	variance = max(variance, 1e-12) // a sampler may end at one point, up to rounding
	return max(math.Abs(ofMean)/math.Sqrt(variance), math.Abs(ofVariance)/variance)
}

const (
	// groups is the number of independent groups of balanced samples. Their spread gives the standard error.
	groups       = 6
	samplingGoal = 2.5e-3
	// A round takes at most this many samples times steps, over all its inputs.
	// A vector's sample costs far more than a scalar's, because it needs the network itself.
	scalarWork, vectorWork = 1e9, 2e7
)

// groupSizes are those of each round. They are Fibonacci numbers, on which the golden stride is at its best.
// leastGroup serves if even the first is too much work.
var groupSizes = []int{987, 4181, 17711}

const leastGroup = 233

func (m model) bySampling(ctx context.Context, inputs int, seed uint64) ([]Moments, error) {
	work := scalarWork
	if m.network.Dim() > 1 {
		work = vectorWork
	}
	moments := make([]Moments, inputs)
	open := indices(inputs)
	for round, size := range groupSizes {
		tooMuch := float64(len(open))*float64(groups*size*len(m.asked)) > work
		if len(open) == 0 || tooMuch && round > 0 {
			break
		}
		if tooMuch {
			size = leastGroup
		}
		quantiles := normalQuantiles(size)
		err := m.inBatches(ctx, open, groups*size, func(ctx context.Context, b batch) error {
			b.noise = b.balanced(seed, quantiles)
			ends, err := b.fromNoise(ctx)
			if err != nil {
				return err
			}
			each := len(ends) / len(b.inputs)
			for i, input := range b.inputs {
				moments[input] = groupMoments(ends[i*each:(i+1)*each], m.network.Dim())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		open = slices.DeleteFunc(open, func(input int) bool { return moments[input].Error <= samplingGoal })
	}
	return moments, nil
}

// groupMoments returns the moments of one input's samples, which lie group after group.
func groupMoments(samples []float64, dim int) Moments {
	moments := Moments{Sampled: true}
	column := make([]float64, len(samples)/dim)
	for j := range dim {
		for i := range column {
			column[i] = samples[i*dim+j]
		}
		var means, variances []float64
		for group := range slices.Chunk(column, len(column)/groups) {
			mean, variance := stat.PopMeanVariance(group, nil)
			means = append(means, mean)
			variances = append(variances, variance)
		}
		mean, variance := stat.PopMeanVariance(column, nil)
		moments.Mean = append(moments.Mean, mean)
		moments.Var = append(moments.Var, max(0, variance))
		spread := relativeError(stat.StdDev(means, nil), stat.StdDev(variances, nil), variance)
		moments.Error = max(moments.Error, spread/math.Sqrt(groups))
	}
	return moments
}
