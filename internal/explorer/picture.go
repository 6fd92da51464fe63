package explorer

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// Bins is the number of equal stretches of y, from −Reach to Reach, in a picture.
const Bins = 250

const binHeight = 2 * Reach / Bins

// Picture holds an amount for each unit of y, in Bins values for each time of a grid.
type Picture []float32

func newPicture(grid ou.Grid) Picture { return make(Picture, len(grid)*Bins) }

// centre returns the y in the middle of a bin.
func centre(bin int) float64 { return (float64(bin)+0.5)*binHeight - Reach }

// spread draws amounts that sit at increasing nodes, as the line through their densities.
func (p Picture) spread(k int, y, amount []float64) {
	column := p[k*Bins:][:Bins]
	bin := 0
	for bin < Bins && centre(bin) < y[1] {
		bin++
	}
	for j := 1; j < len(y)-2 && bin < Bins; j++ {
		if y[j+1] < centre(bin) {
			continue
		}
		below := 2 * amount[j] / (y[j+1] - y[j-1])
		above := 2 * amount[j+1] / (y[j+2] - y[j])
		slope := (above - below) / (y[j+1] - y[j])
		for ; bin < Bins && centre(bin) <= y[j+1]; bin++ {
			column[bin] = float32(below + slope*(centre(bin)-y[j]))
		}
	}
}

// smoothed blurs masses over a few nodes. A step without noise leaves ripples from node to node, which cancel
// in every moment but would show in a picture.
func smoothed(mass []float64) []float64 {
	blurred := make([]float64, len(mass))
	for j := 3; j < len(mass)-3; j++ {
		m := (*[7]float64)(mass[j-3:])
		blurred[j] = (m[0] + 6*m[1] + 15*m[2] + 20*m[3] + 15*m[4] + 6*m[5] + m[6]) / 64
	}
	return blurred
}

// addBeyond draws the amounts that lie beyond the picture in its outermost bins.
func (p Picture) addBeyond(k int, y, amount []float64) {
	const edge = 10 // bins
	var below, above float64
	for j := range y {
		if y[j] < -Reach {
			below += amount[j]
		} else if y[j] > Reach {
			above += amount[j]
		}
	}
	column := p[k*Bins:][:Bins]
	for bin := range edge {
		column[bin] += float32(below / (edge * binHeight))
		column[Bins-1-bin] += float32(above / (edge * binHeight))
	}
}

// addNormal draws a weighted Gaussian density.
func (p Picture) addNormal(k int, weight, mean, sd float64) {
	peak := weight / (sd * math.Sqrt(2*math.Pi))
	for bin := range Bins {
		if z := (centre(bin) - mean) / sd; math.Abs(z) < 5 {
			p[k*Bins+bin] += float32(peak * math.Exp(-z*z/2))
		}
	}
}
