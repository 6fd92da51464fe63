package scorecard

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

// rule is how a test is judged: by its direction, by its size, and against a control that should fail it.
type rule struct {
	side    side
	size    band
	control study.Control
}

// The verdicts.
const (
	holds       = "holds"
	fails       = "does not hold"
	withinNoise = "within noise"
	noEvidence  = "the control passes too"
	agrees      = "agrees"
	larger      = "larger"
	smaller     = "smaller"
)

// estimate is a mean over runs with its 95% interval. Its mean is unknown if the test does not apply.
type estimate struct {
	metric.Spread
	low, high float64
}

var noEstimate = estimate{metric.Spread{Mean: reported.Unknown, SD: reported.Unknown}, reported.Unknown, reported.Unknown}

// tInterval takes one value from each run.
func tInterval(values []float64) estimate {
	spread, err := metric.MeanSD(values)
	if err != nil {
		return noEstimate
	}
	n, margin := float64(len(values)), math.Inf(1)
	if n > 1 {
		margin = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * spread.SD / math.Sqrt(n)
	}
	return estimate{spread, spread.Mean - margin, spread.Mean + margin}
}

// side is where a claim puts a measure: above or below a threshold.
type side struct {
	above     bool
	threshold float64
}

func above(threshold float64) side { return side{true, threshold} }
func below(threshold float64) side { return side{false, threshold} }

func (s side) String() string {
	if s.above {
		return fmt.Sprint("above ", s.threshold)
	}
	return fmt.Sprint("below ", s.threshold)
}

func (s side) judge(e estimate) string {
	switch {
	case math.IsNaN(e.Mean):
		return ""
	case e.low <= s.threshold && s.threshold <= e.high:
		return withinNoise
	case e.Mean > s.threshold == s.above:
		return holds
	}
	return fails
}

// band is how far from the paper's figure ours may lie: by a factor, or by a distance. The zero band judges nothing.
type band struct{ factor, distance float64 }

var twofold = band{factor: 2}

func points(distance float64) band { return band{distance: distance} }

func (b band) String() string {
	switch {
	case b.factor > 0:
		return fmt.Sprint("within a factor of ", b.factor)
	case b.distance > 0:
		return fmt.Sprint("within ±", b.distance)
	}
	return ""
}

func (b band) judge(e estimate, paper float64) string {
	low, high := paper-b.distance, paper+b.distance
	if b.factor > 0 {
		low, high = min(paper/b.factor, paper*b.factor), max(paper/b.factor, paper*b.factor)
	}
	switch {
	case b == band{} || math.IsNaN(e.Mean+paper):
		return ""
	case low <= e.Mean && e.Mean <= high:
		return agrees
	case e.low > high:
		return larger
	case e.high < low:
		return smaller
	}
	return withinNoise
}
