package study

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
)

// testdata/store-v1 is a user's store in format 1, at the smoke budget: all of run 1 of Sine-Hetero, and
// run 2 stopped in its training. Never write it again. A later format must still open it.
func TestStoreOfFormat1Opens(t *testing.T) {
	lab := scratchLab(t)
	if err := os.CopyFS(lab.store.Dir, os.DirFS("testdata/store-v1")); err != nil {
		t.Fatal(err)
	}
	idle := progress.With(t.Context(), func(e progress.Event) { t.Errorf("an entry was not used: %+v", e) })
	stored, err := lab.Piece(idle, oracle.Sine, 1, Sampled)
	if err != nil {
		t.Fatal(err)
	}

	// The stored networks must still give the stored results.
	if err := os.RemoveAll(lab.store.Dir + "/result"); err != nil {
		t.Fatal(err)
	}
	again, err := lab.Piece(progress.With(t.Context(), func(e progress.Event) {
		if e.HasLoss || e.Notice != "" {
			t.Errorf("a network was not used: %+v", e)
		}
	}), oracle.Sine, 1, Sampled)
	if err != nil {
		t.Fatal(err)
	}
	pairs := [][2]float64{{stored.Solvers[2].Panel.Interval.Hi[0], again.Solvers[2].Panel.Interval.Hi[0]}}
	for s, f := range again.Solvers {
		old := stored.Solvers[s]
		pairs = append(pairs, [2]float64{old.Scores.CRPS, f.Scores.CRPS}, [2]float64{old.Accounting.Gap, f.Accounting.Gap},
			[2]float64{old.Regimes[2].GapMean, f.Regimes[2].GapMean})
	}
	for b, model := range again.Baselines {
		pairs = append(pairs, [2]float64{stored.Baselines[b].VarMSE, model.VarMSE})
	}
	for i, pair := range pairs {
		if !(math.Abs(pair[0]/pair[1]-1) < 0.01) {
			t.Errorf("value %d was stored as %g, and is now %g", i, pair[0], pair[1])
		}
	}

	notices := ""
	if _, err := lab.Run(progress.With(t.Context(), func(e progress.Event) { notices += e.Notice }), oracle.Sine, 2); err != nil ||
		!strings.Contains(notices, "Resuming Sine-Hetero at step 100") {
		t.Errorf("the checkpoint gave %v, and the notices %q", err, notices)
	}
}
