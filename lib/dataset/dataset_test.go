package dataset_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
)

func TestScalesComeFromTheTrainingSet(t *testing.T) {
	train := dataset.Set{X: [][]float64{{1, 7}, {2, 7}, {6, 7}}, Y: dataset.Rows(10, 30, 20)}
	data, err := dataset.New("", train, dataset.Set{}, dataset.Set{X: [][]float64{{100, 0}}, Y: dataset.Rows(1e6)})
	if err != nil {
		t.Fatal(err)
	}
	var standard []float64
	for _, y := range train.Y {
		standard = append(standard, data.YScale.Standardize(y)...)
	}
	if mean, sd := stat.PopMeanStdDev(standard, nil); math.Abs(mean) > 1e-12 || math.Abs(sd-1) > 1e-12 {
		t.Errorf("standardized responses have the mean %g and the spread %g", mean, sd)
	}
	if back := data.YScale.Restore(standard); math.Abs(back[1]-30) > 1e-12 {
		t.Errorf("restored %v", back)
	}
	if constant := data.XScale.Standardize([]float64{3, 7})[1]; constant != 0 {
		t.Errorf("a constant column became %g", constant)
	}
}

func TestBadSetsAreNamed(t *testing.T) {
	for want, set := range map[string]dataset.Set{
		"at least 2":          {X: dataset.Rows(1), Y: dataset.Rows(1)},
		"3 inputs but 2":      {X: dataset.Rows(1, 2, 3), Y: dataset.Rows(1, 2)},
		"training input 1":    {X: [][]float64{{1}, {1, 2}}, Y: dataset.Rows(1, 2)},
		"training response 0": {X: dataset.Rows(1, 2), Y: dataset.Rows(math.NaN(), 2)},
	} {
		if _, err := dataset.New("", set, dataset.Set{}, dataset.Set{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
