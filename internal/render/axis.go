package render

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// Axis is what was asked of one axis.
type Axis struct {
	Label        string
	Log, Reverse bool
	Lo, Hi       float64 // equal when the range is automatic
}

// configure fits out to the data, which get a margin, and to the flush values, which get none.
func (a Axis) configure(out *plot.Axis, data, flush []float64) error {
	out.Label.Text = a.Label
	out.Scale, out.Tick.Marker = plot.LinearScale{}, plot.TickerFunc(linearTicks)
	if a.Log {
		out.Scale, out.Tick.Marker = logScale{}, plot.TickerFunc(logTicks)
	}
	if a.Reverse {
		out.Scale = plot.InvertedScale{Normalizer: out.Scale}
	}
	if out.Min, out.Max = a.Lo, a.Hi; a.Lo < a.Hi {
		if a.Log && a.Lo <= 0 {
			return fmt.Errorf("it is logarithmic, so its range cannot start at %g", a.Lo)
		}
		return nil
	}

	dataLo, dataHi := a.extent(data)
	flushLo, flushHi := a.extent(flush)
	lo, hi := min(dataLo, flushLo), max(dataHi, flushHi)
	switch {
	case lo > hi && a.Log:
		return errors.New("it is logarithmic, but no value is positive")
	case lo > hi:
		lo, hi = 0, 1
	case hi-lo <= 1e-12*math.Abs(hi) || hi-lo < 1e-300:
		half := 0.5
		if !a.Log && math.Abs(hi) > 1e-290 {
			half = 0.1 * math.Abs(hi)
		}
		lo, hi = lo-half, hi+half
	default:
		margin := 0.04 * (hi - lo)
		if dataLo < flushLo {
			lo -= margin
		}
		if dataHi > flushHi {
			hi += margin
		}
	}
	if a.Log {
		lo, hi = max(math.Pow(10, lo), math.SmallestNonzeroFloat64), math.Pow(10, hi)
	}
	out.Min, out.Max = lo, hi
	return CheckRange("its range", lo, hi)
}

// extent returns the least and greatest value that can be drawn, as log₁₀ on a log axis.
func (a Axis) extent(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !a.shows(v) {
			continue
		}
		if a.Log {
			v = math.Log10(v)
		}
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

func (a Axis) shows(v float64) bool { return !a.Log || v > 0 }

// logScale puts values at or below zero outside the panel, where gonum's own would panic.
type logScale struct{}

func (logScale) Normalize(lo, hi, v float64) float64 {
	v = max(v, math.SmallestNonzeroFloat64)
	return (math.Log(v) - math.Log(lo)) / (math.Log(hi) - math.Log(lo))
}

// linearTicks marks three to seven multiples of 1, 2 or 5 times a power of ten.
func linearTicks(lo, hi float64) (ticks []plot.Tick) {
	power := math.Floor(math.Log10((hi - lo) / 7))
	step := math.Pow(10, power)
	for _, factor := range []float64{1, 2, 5, 10} {
		if (hi-lo)/(factor*step) < 7 || factor == 10 {
			if step *= factor; factor == 10 {
				power++
			}
			break
		}
	}
	largest := max(math.Abs(lo), math.Abs(hi))
	first := math.Ceil(lo/step - 1e-9)
	for i := range 8 {
		v := (first+float64(i))*step + 0 // adding zero turns −0 into 0
		if !(v <= hi+1e-9*step) {
			break
		}
		label := strconv.FormatFloat(v, 'f', max(0, -int(power)), 64)
		if largest >= 1e6 || largest < 1e-3 {
			label = scientific(v)
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: strings.Replace(label, "-", "−", 1)})
	}
	return ticks
}

// logTicks labels powers of ten, and 2 and 5 times them when the range is short.
func logTicks(lo, hi float64) (ticks []plot.Tick) {
	decades := math.Log10(hi) - math.Log10(lo)
	if decades < 0.9 {
		return linearTicks(lo, hi)
	}
	stride := int(decades/7) + 1
	for power := int(math.Floor(math.Log10(lo))); power <= int(math.Ceil(math.Log10(hi))); power++ {
		for digit := 1; digit <= 9; digit++ {
			tick := plot.Tick{Value: float64(digit) * math.Pow10(power)}
			if tick.Value < lo*(1-1e-9) || tick.Value > hi*(1+1e-9) || digit > 1 && stride > 1 {
				continue
			}
			if digit == 1 && power%stride == 0 || decades < 2.2 && (digit == 2 || digit == 5) {
				if tick.Label = scientific(tick.Value); lo > 5e-4 && hi < 2e4 {
					tick.Label = strconv.FormatFloat(tick.Value, 'f', max(0, -power), 64)
				}
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

var superscripts = strings.NewReplacer(
	"-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹",
)

// scientific writes 0.00025 as 2.5×10⁻⁴.
func scientific(v float64) string {
	if v == 0 {
		return "0"
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 13, 64), "e")
	mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	n, _ := strconv.Atoi(exponent)
	power := "10" + superscripts.Replace(strconv.Itoa(n))
	if mantissa == "1" {
		return power
	}
	return mantissa + "×" + power
}

// decadeBelow returns a power of ten clearly below 10^exponent, for bars to stand on.
func decadeBelow(exponent float64) float64 { return math.Pow(10, math.Floor(exponent-0.2)) }
