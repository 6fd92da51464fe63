package study

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/store"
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
	// Results have other keys now, so a lab computes them again. Their entries still open.
	result := func(hash string) store.Key { return store.Key{Kind: "result", Hash: hash} }
	stored, found := store.Load[Outcome](idle, lab.store, result("c195f16bde40673a9ba8d7e3"))
	if !found {
		t.Fatal("the outcome is not found")
	}
	for _, hash := range []string{"e3cc97050c5804e254647561", "f15b4675acf1f3d8ab87d3ec"} {
		model, _ := store.Load[Model](idle, lab.store, result(hash))
		stored.Baselines = append(stored.Baselines, model)
	}
	slices.SortFunc(stored.Baselines, func(a, b Model) int { return strings.Compare(b.Name, a.Name) })

	// The stored networks must still give the stored results.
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
