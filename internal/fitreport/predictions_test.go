package fitreport

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestPredictionsAreWrittenSafelyAndInFull(t *testing.T) {
	got := strings.Join(Columns{}.header([]string{"y", "=1+1"}, 1), " ")
	if got != "y_mean y_sd y_sample1 '=1+1_mean '=1+1_sd '=1+1_sample1" {
		t.Errorf("the header is %s", got)
	}
	if got, _ := strconv.ParseFloat(formatValue(1e9+0.123456, 0.01), 64); math.Abs(got-1e9-0.123456) > 1e-5 {
		t.Errorf("a value far from zero is written as %f", got)
	}
}
