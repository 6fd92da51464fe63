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
	// uniformIn returns a time whose image under a rising function is uniform.
	uniformIn := func(variable, inverse func(float64) float64) float64 {
		low, high := variable(delta), variable(horizon)
		t := inverse(low + u*(high-low))
		return max(delta, min(t, horizon)) // ϑ rounds to 1 past t = 37, where an inverse is infinite
	}
	// uniformInRatio does the same for a function of the noise-to-signal ratio ϑ/a.
	uniformInRatio := func(variable, inverse func(float64) float64) float64 {
		return uniformIn(
			func(t float64) float64 { return variable(math.Sqrt(math.Expm1(t))) },
			func(v float64) float64 { return math.Log1p(math.Pow(inverse(v), 2)) })
	}
	timeOfNoise := func(sd float64) float64 { return -math.Log1p(-sd * sd) }

	switch law {
	case EvenInLogTime:
		return uniformIn(math.Log, math.Exp)
	case EvenInNoise:
		return uniformIn(ou.NoiseSD, timeOfNoise)
	case EvenInLogNoise:
		return uniformIn(
			func(t float64) float64 { return math.Log(ou.NoiseSD(t)) },
			func(logSD float64) float64 { return timeOfNoise(math.Exp(logSD)) })
	case EvenInAngle:
		return uniformInRatio(math.Atan, math.Tan)
	case EvenInFlowTime:
		return uniformInRatio(
			func(ratio float64) float64 { return ratio / (1 + ratio) },
			func(s float64) float64 { return s / (1 - s) })
	case EvenInVPTime:
		// β rises from 0.1 to 20 over VP's own time s, and t is its integral.
		return uniformIn(
			func(t float64) float64 { return (math.Sqrt(0.01+2*19.9*t) - 0.1) / 19.9 },
			func(s float64) float64 { return 0.1*s + 19.9/2*s*s })
	case LogNormal:
		edm := distuv.LogNormal{Mu: math.Ln2 - 1.2, Sigma: 1.2} // EDM's data have the standard deviation ½, and ours 1
		return uniformInRatio(edm.CDF, edm.Quantile)
	}
	return delta + u*(horizon-delta)
}

func (law TimeLaw) validate() error {
	switch law {
	case EvenInTime, EvenInLogTime, EvenInNoise, EvenInLogNoise, EvenInAngle, EvenInFlowTime, EvenInVPTime, LogNormal:
		return nil
	}
	return fmt.Errorf("the objective's Times = %q must be EvenInTime, EvenInLogTime, EvenInNoise, EvenInLogNoise, "+
		"EvenInAngle, EvenInFlowTime, EvenInVPTime or LogNormal", string(law))
}
