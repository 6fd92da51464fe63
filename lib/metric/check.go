package metric

import (
	"errors"
	"fmt"
	"math"
)

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func checkValues(name string, values []float64) error {
	if len(values) == 0 {
		return fmt.Errorf("metric: no values in %s", name)
	}
	for i, v := range values {
		if !isFinite(v) {
			return fmt.Errorf("metric: %s: value %d is %v", name, i, v)
		}
	}
	return nil
}

func checkPaired(nameA string, a []float64, nameB string, b []float64) error {
	if len(a) != len(b) {
		return fmt.Errorf("metric: %s and %s differ in length: %d and %d", nameA, nameB, len(a), len(b))
	}
	if err := checkValues(nameA, a); err != nil {
		return err
	}
	return checkValues(nameB, b)
}

func checkSamples(samples [][]float64, minDraws int) error {
	if len(samples) == 0 {
		return errors.New("metric: no rows of samples")
	}
	for i, row := range samples {
		if len(row) < minDraws {
			return fmt.Errorf("metric: input %d has %d samples, and needs at least %d", i, len(row), minDraws)
		}
		if err := checkValues("samples", row); err != nil {
			return fmt.Errorf("%w at input %d", err, i)
		}
	}
	return nil
}

func checkPredictions(samples [][]float64, targets []float64, minDraws int) error {
	if len(samples) != len(targets) {
		return fmt.Errorf("metric: %d rows of samples for %d targets", len(samples), len(targets))
	}
	if err := checkValues("targets", targets); err != nil {
		return err
	}
	return checkSamples(samples, minDraws)
}

func checkProbabilities(name string, values ...float64) error {
	for _, p := range values {
		if p < 0 || p > 1 {
			return fmt.Errorf("metric: %s must lie between 0 and 1, got %g", name, p)
		}
	}
	return checkValues(name, values)
}

// finite passes a result on, unless finite inputs made it overflow.
func finite(result float64) (float64, error) {
	if !isFinite(result) {
		return 0, errors.New("metric: the values are so large that the result overflows")
	}
	return result, nil
}
