package explorer

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Stroke is one sweep of a brush over the plane.
type Stroke struct {
	// Mend lays down the true score. Otherwise the stroke plants an error.
	Mend bool
	// Points are pairs (√t, y), which is how the page draws the plane.
	Points [][2]float64
}

const (
	// Reach is the largest |y| on the plane. Paint at the plane's edge covers all that lies beyond it.
	Reach = 5.0
	// BrushRootT and BrushY are the brush's radii, along √t and along y.
	BrushRootT, BrushY = 0.25, 1.0
	// The brush is solid out to 1 − feather radii, and fades to nothing at 1 + feather.
	feather = 0.3
	// paintCells divide the plane's height.
	paintCells = 200
)

// coat is the paint at one time: how much of each brush lies at each height, from 0 to 1.
type coat struct{ planted, mended [paintCells + 1]float64 }

// coatAt returns the paint at time t, or nil if there is none. Mending wipes out what was planted before it.
func coatAt(strokes []Stroke, t float64) *coat {
	var c *coat
	for _, stroke := range strokes {
		distances := stroke.distances(math.Sqrt(t))
		if distances == nil {
			continue
		}
		if c == nil {
			c = new(coat)
		}
		for i, distance := range distances {
			s := max(0, min((1+feather-distance)/(2*feather), 1))
			cover := s * s * (3 - 2*s)
			if stroke.Mend {
				c.mended[i] += cover * (1 - c.mended[i])
				c.planted[i] *= 1 - cover
			} else {
				c.planted[i] += cover * (1 - c.planted[i])
			}
		}
	}
	return c
}

// distances returns how many radii each height at one √t is from the stroke, or nil if all are out of its reach.
func (s Stroke) distances(rootT float64) (distances []float64) {
	const reach, spacing = 1 + feather, 2 * Reach / paintCells
	for n, to := range s.Points {
		from := s.Points[max(n-1, 0)]
		// In units of the radii, a segment leads from (u, v) by (du, dv).
		u, du := (from[0]-rootT)/BrushRootT, (to[0]-from[0])/BrushRootT
		if min(u, u+du) > reach || max(u, u+du) < -reach {
			continue
		}
		if distances == nil {
			distances = make([]float64, paintCells+1)
			for i := range distances {
				distances[i] = reach
			}
		}
		dv := (to[1] - from[1]) / BrushY
		length := max(du*du+dv*dv, 1e-12)
		first := max(0, int((min(from[1], to[1])-reach*BrushY+Reach)/spacing))
		last := min(paintCells, int((max(from[1], to[1])+reach*BrushY+Reach)/spacing))
		for i := first; i <= last; i++ {
			v := (from[1] - (float64(i)*spacing - Reach)) / BrushY
			along := max(0, min(-(u*du+v*dv)/length, 1))
			acrossT, acrossY := u+along*du, v+along*dv
			distances[i] = min(distances[i], math.Sqrt(acrossT*acrossT+acrossY*acrossY))
		}
	}
	return distances
}

// at interpolates the paint at y.
func (c *coat) at(y float64) (planted, mended float64) {
	place := (y + Reach) * (paintCells / (2 * Reach))
	if !(place > 0) {
		return c.planted[0], c.mended[0]
	}
	if place >= paintCells {
		return c.planted[paintCells], c.mended[paintCells]
	}
	i := int(place)
	share := place - float64(i)
	planted = c.planted[i] + share*(c.planted[i+1]-c.planted[i])
	mended = c.mended[i] + share*(c.mended[i+1]-c.mended[i])
	return planted, mended
}

// painted returns the score that the page's chains run on:
//
//	s + mended·(s* − s) + planted·size·(y − m_t)/v_t
//
// where s is the network, or s* if there is none, and m_t and v_t are the true law's moments at time t.
// So a planted error of size 0.3 takes away 30% of a Gaussian score's pull towards the mean.
func painted(network *table, truth solver.Field, mean, variance float64, state State) solver.Field {
	return byTime(func(t float64) func(float64) float64 {
		base := func(y float64) float64 { return truth(t, y) }
		if network != nil {
			base = network.at(t)
		}
		paint := coatAt(state.Strokes, t)
		if paint == nil {
			return base
		}
		centre, spread := ou.Moments(t, mean, variance)
		return func(y float64) float64 {
			score := base(y)
			planted, mended := paint.at(y)
			if mended > 0 {
				score += mended * (truth(t, y) - score)
			}
			return score + planted*state.Size*(y-centre)/spread
		}
	})
}

// byTime makes a field from its curves, and asks for each time's curve once.
func byTime(curveAt func(t float64) func(y float64) float64) solver.Field {
	type curve struct {
		t  float64
		at func(y float64) float64
	}
	known := map[float64]curve{}
	// A step goes back and forth between two times, and finding those here is far quicker than in the map.
	var last, beforeLast curve
	return func(t, y float64) float64 {
		if t == last.t {
			return last.at(y)
		}
		if t == beforeLast.t {
			return beforeLast.at(y)
		}
		if _, found := known[t]; !found {
			known[t] = curve{t, curveAt(t)}
		}
		last, beforeLast = known[t], last
		return last.at(y)
	}
}
