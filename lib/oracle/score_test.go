package oracle_test

import (
	"math"
	"slices"
	"testing"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

func TestThePlainScoreIsTheGraphsAndTheLogDensitysSlope(t *testing.T) {
	const x = 0.3
	scale := dataset.Scale{Mean: []float64{0.2}, SD: []float64{1.7}}
	times, ys := []float64{0.001, 0.4, 20}, []float64{-300, -1.1, 0, 0.6, 45}
	for _, task := range slices.Concat(oracle.PaperTasks(), oracle.MixtureTasks()) {
		law := task.Law(x).Standardize(scale)
		onXLA, err := chain.Evaluate(t.Context(), task.Score(scale), dataset.Rows(x), times, ys)
		if err != nil {
			t.Fatal(err)
		}
		for j, time := range times {
			for i, y := range ys {
				got, want := law.Field()(time, y), onXLA.Score[0][j][i]
				if !(math.Abs(got-want) <= 1e-9*(1+math.Abs(want))) {
					t.Errorf("%s at t = %g, y = %g: the plain score is %g, and the graph's %g", task.Name, time, y, got, want)
				}
			}
			const y, h = 0.4, 1e-5
			p := law.Diffuse(time)
			got, want := law.Field()(time, y), math.Log(p.Density(y+h)/p.Density(y-h))/(2*h)
			if !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
				t.Errorf("%s at t = %g: the score is %g, and the log density's slope %g", task.Name, time, got, want)
			}
		}
	}
}
