package scorenet

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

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

// The laws that go with other heads. Each is cut to the recipe's range of times.
const (
	EvenInAngle    TimeLaw = "angle"      // arccos a_t: the cosine schedule's time
	EvenInFlowTime TimeLaw = "flow time"  // ϑ/(a + ϑ): a rectified flow's time
	EvenInVPTime   TimeLaw = "VP time"    // that of process.VP
	LogNormal      TimeLaw = "log-normal" // EDM's: log(ϑ/a) is normal, with the mean log 2 − 1.2 and the standard deviation 1.2
)

// quantile turns a uniform number into a time between delta and horizon.
func (law TimeLaw) quantile(u, delta, horizon float64) float64 {
	between := func(low, high float64) float64 { return low + u*(high-low) }
	// NoiseVar rounds to 1 past t = 37, where its inverse is infinite.
	timeOf := func(noise float64) float64 { return min(-math.Log1p(-noise*noise), horizon) }
	ratio := func(t float64) float64 { return math.Sqrt(math.Expm1(t)) } // ϑ/a
	// through draws evenly in a rising function of that ratio.
	through := func(to, from func(float64) float64) float64 {
		r := from(between(to(ratio(delta)), to(ratio(horizon))))
		return max(delta, min(math.Log1p(r*r), horizon))
	}
	switch law {
	case EvenInAngle:
		return through(math.Atan, math.Tan)
	case EvenInFlowTime:
		return through(func(r float64) float64 { return r / (1 + r) }, func(s float64) float64 { return s / (1 - s) })
	case EvenInVPTime:
		own := func(t float64) float64 { return (math.Sqrt(0.01+2*19.9*t) - 0.1) / 19.9 }
		s := between(own(delta), own(horizon))
		return 0.1*s + 19.9/2*s*s
	case LogNormal:
		edm := distuv.LogNormal{Mu: math.Ln2 - 1.2, Sigma: 1.2} // EDM's data have the standard deviation ½, and ours 1
		return through(edm.CDF, edm.Quantile)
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
	case EvenInTime, EvenInLogTime, EvenInNoise, EvenInLogNoise, EvenInAngle, EvenInFlowTime, EvenInVPTime, LogNormal:
		return nil
	}
	return fmt.Errorf("the setting TimeLaw = %q must be EvenInTime, EvenInLogTime, EvenInNoise, EvenInLogNoise, "+
		"EvenInAngle, EvenInFlowTime, EvenInVPTime or LogNormal", string(law))
}
