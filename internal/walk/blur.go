package walk

import (
	"math"

	"github.com/varpath/varpath/internal/scoretable"
)

// wideNoise is the number of nodes in a standard deviation past which two passes are quicker than one.
const wideNoise = 4

// blur returns, up to a factor, the mixture of N(centres[i], sd²) on an even grid that covers it, and that grid's first node.
func blur(centres, weights []float64, sd, spacing float64) (origin float64, density []float64) {
	if sd <= wideNoise*spacing {
		return convolve(centres, weights, sd, spacing)
	}
	// Half of the noise makes the law so smooth that a few nodes can carry it to the other half.
	half := sd / math.Sqrt2
	coarse := half / nodesPerNoiseSD
	origin, weights = convolve(centres, weights, half, coarse)
	centres = make([]float64, len(weights))
	for i := range centres {
		centres[i] = origin + float64(i)*coarse
	}
	return convolve(centres, weights, half, spacing)
}

// convolve is blur in one pass. Its cost at each centre grows with sd/spacing.
func convolve(centres, weights []float64, sd, spacing float64) (origin float64, density []float64) {
	low, high := scoretable.Span(centres)
	origin = low - reach*sd - spacing
	density = make([]float64, int((high-low+2*reach*sd)/spacing)+4)

	// At j nodes from the one nearest to a centre, which is u away, the Gaussian is exp(−u²/2)·exp(−u·du)^j·bell[j].
	du := spacing / sd
	bell := make([]float64, int(reach/du))
	for j := range bell {
		bell[j] = math.Exp(-float64((j+1)*(j+1)) * du * du / 2)
	}
	perSpacing := 1 / spacing
	for i, centre := range centres {
		place := (centre - origin) * perSpacing
		nearest := int(place + 0.5)
		u := (float64(nearest) - place) * du
		even, odd := coshSinh(u * u / 2)
		up := weights[i] * (even - odd)
		density[nearest] += up
		even, odd = coshSinh(u * du)
		down, rise, fall := up, even+odd, even-odd
		above, below := density[nearest+1:][:len(bell)], density[nearest-len(bell):][:len(bell)]
		for j, height := range bell {
			up, down = up*fall, down*rise
			above[j] += up * height
			below[len(below)-1-j] += down * height
		}
	}
	return origin, density
}

// coshSinh is right to 1e-15 for |x| ≤ 0.23, as the fine rule needs, and to 1e-9 for the coarse rule's 0.8.
// It gives both exp(x) and exp(−x) in a fraction of one exponential's time.
func coshSinh(x float64) (cosh, sinh float64) {
	s := x * x
	return 1 + s*(1./2+s*(1./24+s*(1./720+s*(1./40320+s*(1./3628800))))),
		x * (1 + s*(1./6+s*(1./120+s*(1./5040+s*(1./362880+s*(1./39916800))))))
}
