package render

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func TestTickLabels(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"−0.2 0.0 0.2 0.4 0.6": linearTicks(-0.3, 0.7),
		"0 10⁻⁵ 2×10⁻⁵ 3×10⁻⁵": linearTicks(0, 3.6e-5),
		"0.001 0.01 0.1 1 10":  logTicks(1e-3, 10),
		"10 20 50 100":         logTicks(8, 128),
		"10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻²":  logTicks(1e-9, 0.1),
	} {
		var labels []string
		for _, tick := range ticks {
			if !tick.IsMinor() {
				labels = append(labels, tick.Label)
			}
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
