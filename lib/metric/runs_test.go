package metric

import (
	"fmt"
	"testing"
)

func TestSummariesOverRuns(t *testing.T) {
	for want, band := range map[string]Band{
		// The middle bin is empty, and only the first run reaches the last.
		"{[1 5] [22 7] [3 7] [41 7]}": must(Profile([][]float64{{0, 1, 6}, {1}}, [][]float64{{1, 3, 7}, {42}}, 3)),
		"{[3] [20] [1] [39]}":         must(AcrossRuns([]float64{3}, [][]float64{{0}, {40}})),
	} {
		if got := fmt.Sprintf("%.6g", band); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := fmt.Sprint(must(MeanSD([]float64{1, 3, 5})), must(MeanSD([]float64{4}))); got != "3 ± 2 4 ± 0" {
		t.Error(got)
	}
}
