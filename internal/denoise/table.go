package denoise

import (
	"context"
	"math"
	"slices"
)

// For a scalar response, ŷ₀ at one input and level is a curve in y. Many points share a table of it: its values at evenly
// spaced nodes, joined by cubics. The spacing is halved until that no longer changes the curve where the points are.

const (
	firstCells = 32
	// With fewer points than this, the network is quicker than its table.
	minTablePoints = 2 * firstCells
	// tableTolerance bounds the change that the last halving made, as a share of the noise that the step leaves.
	// The finer curve is the one that is used, and its error is 4 to 16 times smaller.
	tableTolerance = 5e-3
	// leastNoise stands in for that noise on a step to σ = 0.
	leastNoise = 0.03
	// checkedPoints is about how many points the change is measured at.
	checkedPoints = 128
)

// curve holds values at the nodes low, low + spacing, and so on.
type curve struct {
	low, spacing float64
	values       []float64
}

// at is the cubic through the four nodes around y.
func (c curve) at(y float64) float64 {
	place := (y - c.low) / c.spacing
	i := max(1, min(int(place), len(c.values)-3))
	u := place - float64(i)
	v := c.values[i-1 : i+3]
	outer := (u + 1) * (u - 2) * (v[1]*(u-1) - v[2]*u) * (1.0 / 2)
	inner := u * (u - 1) * (v[3]*(u+1) - v[0]*(u-2)) * (1.0 / 6)
	return outer + inner
}

// coarser returns the curve with every other node.
func (c curve) coarser() curve {
	values := make([]float64, len(c.values)/2+1)
	for i := range values {
		values[i] = c.values[2*i]
	}
	return curve{low: c.low, spacing: 2 * c.spacing, values: values}
}

// change returns the root mean square of what the last halving did at some of the points.
func (c curve) change(points []float64) float64 {
	before := c.coarser()
	sum, count := 0.0, 0.0
	for i := 0; i < len(points); i += 1 + len(points)/checkedPoints {
		difference := c.at(points[i]) - before.at(points[i])
		sum += difference * difference
		count++
	}
	return math.Sqrt(sum / count)
}

// interleave returns a[0], b[0], a[1], b[1], and so on. The list a is longer by one.
func interleave(a, b []float64) []float64 {
	both := make([]float64, len(a)+len(b))
	for i, value := range a {
		both[2*i] = value
	}
	for i, value := range b {
		both[2*i+1] = value
	}
	return both
}

// denoiseByTable gives an input's points to the network itself if its table would need about as many nodes.
func (b batch) denoiseByTable(ctx context.Context, at, next Level, y []float64) ([]float64, error) {
	tolerance := tableTolerance * min(Ratio(at), max(Ratio(next), leastNoise))
	pointsOf := func(values []float64, i int) []float64 { return values[i*b.points : (i+1)*b.points] }
	curves := make([]curve, len(b.inputs))
	for i := range curves {
		low, high := span(pointsOf(y, i))
		curves[i] = curve{low: low, spacing: max(high-low, 1e-3*at.Sigma) / firstCells}
	}

	denoised := make([]float64, len(y))
	open := indices(len(b.inputs))
	for cells := firstCells; len(open) > 0 && cells <= b.points/2; cells *= 2 {
		if err := b.refine(ctx, at, curves, open); err != nil {
			return nil, err
		}
		var still []int
		for _, i := range open {
			if !(curves[i].change(pointsOf(y, i)) <= tolerance) {
				still = append(still, i)
				continue
			}
			results := pointsOf(denoised, i)
			for n, point := range pointsOf(y, i) {
				results[n] = curves[i].at(point)
			}
		}
		open = still
	}
	for _, i := range open {
		owners := slices.Repeat([]int32{int32(b.inputs[i])}, b.points)
		results, err := b.denoised(ctx, at, pointsOf(y, i), owners)
		if err != nil {
			return nil, err
		}
		copy(pointsOf(denoised, i), results)
	}
	return denoised, nil
}

// refine gives the open curves their first nodes, or the midpoints between those that they have, in one call of the network.
func (b batch) refine(ctx context.Context, at Level, curves []curve, open []int) error {
	first := curves[open[0]].values == nil
	count, offset := len(curves[open[0]].values)-1, 0.5
	if first {
		count, offset = firstCells+1, 0
	}
	nodes := make([]float64, 0, count*len(open))
	owners := make([]int32, 0, count*len(open))
	for _, i := range open {
		for n := range count {
			nodes = append(nodes, curves[i].low+(float64(n)+offset)*curves[i].spacing)
			owners = append(owners, int32(b.inputs[i]))
		}
	}
	values, err := b.denoised(ctx, at, nodes, owners)
	if err != nil {
		return err
	}
	for n, i := range open {
		own := values[n*count : (n+1)*count]
		if first {
			curves[i].values = own
		} else {
			curves[i].values = interleave(curves[i].values, own)
			curves[i].spacing /= 2
		}
	}
	return nil
}

// span returns the least and the greatest of some finite values.
func span(values []float64) (low, high float64) {
	low, high = values[0], values[0]
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}
