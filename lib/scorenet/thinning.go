package scorenet

import (
	"fmt"
	"math"
)

// Under a weight such as SNR^γ, most of a batch adds next to nothing to the gradient. Thinning keeps each row with
// the chance min(1, weight/cutoff), and divides its weight by that chance. No other choice of as many rows adds less variance.

// thinned returns one row in ratio. A uniform offset decides which of the light rows those are.
func (b batch) thinned(ratio int, offset float64) batch {
	keep := (b.rows + ratio - 1) / ratio
	cut := cutoff(b.weight, keep)
	columns, dim, each := len(b.x)/b.examples, len(b.noisy)/b.rows, b.rows/b.examples
	kept := batch{examples: keep, rows: keep}
	add := func(row int, weight float64) {
		example := row / each
		kept.x = append(kept.x, b.x[example*columns:(example+1)*columns]...)
		kept.noisy = append(kept.noisy, b.noisy[row*dim:(row+1)*dim]...)
		kept.target = append(kept.target, b.target[row*dim:(row+1)*dim]...)
		kept.t = append(kept.t, b.t[row])
		kept.logNoise = append(kept.logNoise, b.logNoise[row])
		kept.seeds = append(kept.seeds, b.seeds[row])
		kept.weight = append(kept.weight, float32(weight*float64(keep)/float64(b.rows))) // the loss is a mean over rows
	}
	// The chances are laid end to end, and a row is kept whenever their sum passes a whole number.
	sum := offset
	for row, weight := range b.weight {
		sum += min(1, float64(weight)/cut)
		if sum >= 1 && len(kept.t) < keep {
			sum--
			add(row, max(float64(weight), cut))
		}
	}
	for len(kept.t) < keep { // rounding left the sum short, or the other rows have no weight at all
		add(0, 0)
	}
	return kept
}

// cutoff returns the weight at which the chances min(1, weight/cutoff) add up to keep.
func cutoff(weights []float32, keep int) float64 {
	cut := math.Inf(1)
	for {
		places, light := keep, 0.0
		for _, weight := range weights {
			if float64(weight) > cut {
				places--
			} else {
				light += float64(weight)
			}
		}
		next := max(light/float64(places), math.SmallestNonzeroFloat32)
		if !(next < cut) {
			return cut
		}
		cut = next
	}
}

// validateThinning refuses a thinning that would make training noticeably noisier.
func (r Recipe) validateThinning() error {
	if r.Thinning < 0 || r.Thinning > 64 {
		return fmt.Errorf("the setting Thinning = %d must be from 0 to 64", r.Thinning)
	}
	if r.Thinning <= 1 {
		return nil
	}
	weights := make([]float32, 1<<14)
	for i := range weights {
		weights[i] = float32(r.drawTime((float64(i) + 0.5) / float64(len(weights))).weight)
	}
	cut := cutoff(weights, len(weights)/r.Thinning)
	var plain, thinned float64
	for _, weight := range weights {
		w := float64(weight)
		plain += w * w
		thinned += w * max(w, cut)
	}
	if added := thinned/plain - 1; !(added <= 0.01) {
		return fmt.Errorf("the setting Thinning = %d would add %.1f%% to the gradient's noise, because this objective "+
			"spreads its weight over many times: set it to 0", r.Thinning, 100*added)
	}
	return nil
}
