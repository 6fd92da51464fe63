package pipeline

import (
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// Law is the law of one target at one row: a first guess, as the diffusion corrected it.
type Law struct {
	axis  *axis
	guess logistic
	// size multiplies the values of the axis.
	size float64
	// plain is that of [rowGuess].
	plain logistic
	// The diffusion's distribution function is Φ(w[i]) at z[i]. Both increase, w is linear in z between them,
	// and beyond them it goes on with slope 1: the far tails have the guess's shape.
	z, w []float32
}

// newLaw thins a distribution function, given at increasing z, to the knots that shape it.
func newLaw(a *axis, guess logistic, z, below []float64) Law {
	const trusted = 1e-4 // Further out, a network has seen no data.
	l := Law{axis: a, guess: guess, size: 1}
	for i, p := range below {
		if p < trusted || p > 1-trusted {
			continue
		}
		knotZ, knotW := float32(z[i]), float32(mathext.NormalQuantile(p))
		if last := len(l.z) - 1; last >= 0 {
			if dz, dw := knotZ-l.z[last], knotW-l.w[last]; dz <= 0 || dw <= 0 || max(dz, dw) < 0.05 {
				continue
			}
		}
		l.z, l.w = append(l.z, knotZ), append(l.w, knotW)
	}
	return l
}

// reshaped returns the law with some more knots, and with another probability below each knot.
func (l Law) reshaped(knots []float64, change func(z, below float64) float64) Law {
	old := l
	for _, z := range old.z {
		knots = append(knots, float64(z))
	}
	slices.Sort(knots)
	l.z, l.w = nil, nil
	for _, z := range knots {
		w, _ := across(old.z, old.w, z)
		knotZ, knotW := float32(z), float32(mathext.NormalQuantile(clamp(change(z, normalCDF(w)), 1e-300, 1-1e-15)))
		if last := len(l.z) - 1; last < 0 || knotZ > l.z[last] && knotW > l.w[last] {
			l.z = append(l.z, knotZ)
			l.w = append(l.w, knotW)
		}
	}
	return l
}

// faded keeps only a share of the diffusion's correction, and of the guess's heavy tails.
func (l Law) faded(share float64) Law {
	for n, w := range l.w {
		l.z[n] = w + float32(share)*(l.z[n]-w)
	}
	l.guess.tail = max(1e-3, share*l.guess.tail)
	return l
}

// IsZero says that no prediction made the law.
func (l Law) IsZero() bool { return l.axis == nil }

// usable says that the law's methods will give finite numbers.
func (l Law) usable() bool {
	return len(l.z) > 0 && !math.IsNaN(l.guess.centre+l.guess.scale) && math.Abs(l.Quantile(0))+math.Abs(l.Quantile(1)) < unbounded
}

// across maps v from one list of knots to the other, and also returns the slope there.
func across(from, to []float32, v float64) (mapped, slope float64) {
	i := sort.Search(len(from), func(i int) bool { return float64(from[i]) > v })
	if slope = 1; i > 0 && i < len(from) {
		slope = float64(to[i]-to[i-1]) / float64(from[i]-from[i-1])
	}
	i = max(i-1, 0)
	return float64(to[i]) + slope*(v-float64(from[i])), slope
}

// valueAt returns the quantile at the probability Φ(w).
func (l Law) valueAt(w float64) float64 {
	z, _ := across(l.w, l.z, w)
	return l.size * l.axis.value(l.guess.at(z))
}

// scoreAt returns the w for which Φ(w) of the law lies below a point of the axis.
func (l Law) scoreAt(u float64) float64 {
	w, _ := across(l.z, l.w, l.guess.normalScore(u))
	return w
}

// Quantile returns the least value with a probability of p at or below it. It keeps p within 10⁻¹⁵ of 0 and 1.
func (l Law) Quantile(p float64) float64 {
	return l.valueAt(mathext.NormalQuantile(clamp(p, 1e-15, 1-1e-15)))
}

// CDF returns the probability of a value of at most y.
func (l Law) CDF(y float64) float64 {
	y /= l.size
	at := l.axis.place(y)
	if y < at.Value {
		return normalCDF(l.scoreAt(at.Low))
	}
	return normalCDF(l.scoreAt(at.High))
}

// Probability returns the probability of exactly y. It is zero unless y has one of its own.
func (l Law) Probability(y float64) float64 {
	y /= l.size
	if at := l.axis.place(y); at.isCell() && at.Value == y {
		return l.mass(at)
	}
	return 0
}

func (l Law) mass(cell atom) float64 {
	low, high := l.scoreAt(cell.Low), l.scoreAt(cell.High)
	if low > 0 { // The lower tail keeps its digits.
		low, high = -high, -low
	}
	return normalCDF(high) - normalCDF(low)
}

// Density returns the density at y of the values that have no probability of their own.
// For a target that moves in steps it is the nearest value's probability, spread over the step.
func (l Law) Density(y float64) float64 {
	at := l.axis.place(y / l.size)
	if !at.isCell() {
		return math.Exp(l.LogLikelihood(y))
	}
	if step := l.axis.Step; math.Abs(y-at.Value) < step*0.5001 {
		return l.mass(at) / step
	}
	return 0
}

// LogLikelihood is the logarithm of the density at y, or of the probability of the cell that y falls in.
func (l Law) LogLikelihood(y float64) float64 {
	y /= l.size
	at := l.axis.place(y)
	if at.isCell() {
		return math.Log(max(l.mass(at), 1e-300))
	}
	z := l.guess.normalScore(at.Middle)
	w, slope := across(l.z, l.w, z)
	// The guess's density, times the ratio of the diffusion's density of z to the normal one.
	return l.axis.Warp.logSlope(y) + l.guess.logDensity(at.Middle) + (z-w)*(z+w)/2 + math.Log(slope/l.size)
}

// normalRule is an even grid of w, with the standard normal law's mass at each node.
var normalRule = sync.OnceValues(func() (nodes, masses []float64) {
	nodes = floats.Span(make([]float64, 1200), -6, 6)
	for _, w := range nodes {
		masses = append(masses, math.Exp(-w*w/2))
	}
	floats.Scale(1/floats.Sum(masses), masses)
	return nodes, masses
})

// points returns increasing values and their masses, which stand for the law in an integral.
func (l Law) points() (values, masses []float64) {
	if l.axis.Discrete {
		for _, cell := range l.axis.Atoms {
			values, masses = append(values, cell.Value), append(masses, l.mass(cell))
		}
		return values, masses
	}
	if low, high := l.valueAt(-6), l.valueAt(6); l.axis.Step > 0 && high-low < 300*l.axis.Step {
		for k := range int(math.Round((high-low)/l.axis.Step)) + 1 {
			cell := l.axis.place(low + float64(k)*l.axis.Step)
			values = append(values, cell.Value)
			masses = append(masses, l.mass(cell))
		}
		return values, masses
	}
	nodes, masses := normalRule()
	values = make([]float64, len(nodes))
	for i, w := range nodes {
		if l.axis.Reach > 0 {
			w = clamp(w, -l.axis.Reach, l.axis.Reach)
		}
		values[i] = l.valueAt(w)
	}
	return values, masses
}

// Mean returns the expected value.
func (l Law) Mean() float64 { return stat.Mean(l.points()) }

// SD returns the standard deviation.
func (l Law) SD() float64 {
	values, masses := l.points()
	mean := stat.Mean(values, masses)
	for i, v := range values {
		values[i] = (v - mean) * math.Sqrt(masses[i])
	}
	return floats.Norm(values, 2) // which neither overflows nor underflows
}

// CRPS is the continuous ranked probability score at y, as twice the mean pinball loss of the quantiles.
func (l Law) CRPS(y float64) float64 {
	values, masses := l.points()
	sum, below := 0.0, 0.0
	for i, v := range values {
		p := below + masses[i]/2
		sum, below = sum+masses[i]*max(p*(y-v), (1-p)*(v-y)), below+masses[i]
	}
	return 2 * sum
}
