package regress_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/regress"
)

func TestReadSplitsDealsEveryLabelledRowOnce(t *testing.T) {
	const path = "../../notebooks/data/penguins.csv"
	data, err := regress.ReadSplits(t.Context(), path, regress.Format{}, "body_mass_g")
	if err != nil {
		t.Fatal(err)
	}
	total, masses := 0.0, dataset.Column(slices.Concat(data.Train.Y, data.Validation.Y, data.Test.Y), 0)
	for _, mass := range masses {
		total += mass
	}
	if len(masses) != 342 || total != 1_437_000 || data.Validation.Len() < 29 || data.Test.Len() < 32 {
		t.Errorf("%d penguins weigh %g g, in splits of %d and %d", len(masses), total, data.Validation.Len(), data.Test.Len())
	}
	if _, err := regress.ReadSplits(t.Context(), path, regress.Format{}, "mass"); err == nil || !strings.Contains(err.Error(), "mass") {
		t.Errorf("got %v", err)
	}
}
