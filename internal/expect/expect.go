// Package expect holds the comparison that the tests of several packages share.
package expect

import (
	"math"
	"testing"
)

// Near fails the test unless got is within tolerance of want. NaN is near nothing.
func Near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.10g, want %.10g ± %.2g", what, got, want, tolerance)
	}
}
