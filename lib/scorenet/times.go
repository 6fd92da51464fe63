package scorenet

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// TimeLaw names the variable in which training times are uniform.
type TimeLaw string

// The laws. The later ones spend less of the training where the signal is gone:
// between 0.001 and 10, they put 70%, 13%, 2.6% and 0.7% of the times past t = 3.
const (
	EvenInTime     TimeLaw = "" // the paper's printed objective
	EvenInLogTime  TimeLaw = "log t"
	EvenInNoise    TimeLaw = "ϑ"
	EvenInLogNoise TimeLaw = "log ϑ"
)

// quantile turns a uniform number into a time between delta and horizon.
func (law TimeLaw) quantile(u, delta, horizon float64) float64 {
	between := func(low, high float64) float64 { return low + u*(high-low) }
	// NoiseVar rounds to 1 past t = 37, where its inverse is infinite.
	timeOf := func(noise float64) float64 { return min(-math.Log1p(-noise*noise), horizon) }
	switch law {
	case EvenInLogTime:
		return math.Exp(between(math.Log(delta), math.Log(horizon)))
	case EvenInNoise:
		return timeOf(between(ou.NoiseSD(delta), ou.NoiseSD(horizon)))
	case EvenInLogNoise:
		return timeOf(math.Exp(between(math.Log(ou.NoiseSD(delta)), math.Log(ou.NoiseSD(horizon)))))
	}
	return between(delta, horizon)
}

func (law TimeLaw) validate() error {
	switch law {
	case EvenInTime, EvenInLogTime, EvenInNoise, EvenInLogNoise:
		return nil
	}
	return fmt.Errorf("the setting TimeLaw = %q must be EvenInTime, EvenInLogTime, EvenInNoise or EvenInLogNoise", string(law))
}
