package verdict

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// mostGrowth is the largest factor by which more rows are asked for. An error right at its tolerance is never decided.
const mostGrowth = 1000

// growth returns the factor by which the rows must grow for a verdict, in about nine draws of ten.
//
// That is first what an exact model needs to be found sound. With that many rows and no verdict, some error lies near its
// tolerance, and it is what the errors need if they are as large as they look.
func (t *trial) growth(questions []question) float64 {
	factor := 1.0
	for factor < mostGrowth && chanceOfSound(questions, factor) < 0.95 {
		factor *= 1.1
	}
	if factor > 1.5 {
		return factor
	}
	const power = 1.28 // the normal law's 90% point
	toAcquit, toCondemn := 1.5, math.Inf(1)
	for _, q := range questions {
		if q.matters() {
			toCondemn = min(toCondemn, square((t.threshold+power)/q.statistic))
		}
		if q.reach() >= 1 {
			toAcquit = max(toAcquit, square((q.part.critical+power)*q.err/max(q.tolerance()-math.Abs(q.value), q.err)))
		}
	}
	if !math.IsInf(toCondemn, 1) {
		return min(max(toCondemn, toAcquit), mostGrowth)
	}
	return min(toAcquit, mostGrowth)
}

// chanceOfSound is an exact model's with some times as many rows, if the questions were independent.
func chanceOfSound(questions []question, factor float64) float64 {
	critical := distuv.UnitNormal.Quantile(1 - level)
	chance := 1.0
	for _, q := range questions {
		room := q.tolerance()/q.err*math.Sqrt(factor) - critical
		chance *= math.Erf(max(room, 0) / math.Sqrt2)
		if chance == 0 {
			break
		}
	}
	return chance
}

func square(x float64) float64 { return x * x }

// roundUp keeps two significant digits.
func roundUp(x float64) int {
	step := math.Pow(10, max(0, math.Floor(math.Log10(x))-1))
	return int(math.Ceil(x/step) * step)
}
