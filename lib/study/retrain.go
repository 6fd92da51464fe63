package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/key"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// Retraining sets a stored network beside the one that its recorded settings give on this machine.
type Retraining struct {
	// Identical says that all weights are equal, as they are with the same processor family and XLA plugin.
	// Elsewhere rounding differs, and training makes that grow.
	Identical bool
	Metrics   []Comparison
}

// Comparison is one metric of both networks, by quadrature.
type Comparison struct {
	Solver, Metric    string
	Stored, Retrained float64
	// Tolerance is the relative difference that counts as the same.
	Tolerance float64
}

// Agrees says whether the two values are within the tolerance.
func (c Comparison) Agrees() bool { return math.Abs(c.Retrained-c.Stored) <= c.Tolerance*c.Stored }

// Retrain trains a run's stored network again, and compares the two. It keeps only checkpoints,
// so that an interrupted retraining resumes.
func (lab *Lab) Retrain(ctx context.Context, task oracle.Task, number int) (Retraining, error) {
	if lab == nil {
		return Retraining{}, errNoLab
	}
	chains, chainsErr := lab.Budget.Chains()
	stored, err := lab.run(ctx, lab.Budget.Subject(task, number), lab.Stored)
	if err := cmp.Or(chainsErr, err); err != nil {
		return Retraining{}, err
	}
	if stored.Network == nil {
		return Retraining{}, fmt.Errorf("run %d of %s has no stored network at the %s budget: the shipped ones are in a checkout's "+
			"notebooks/pretrained, which VARPATH_PRETRAINED can name", number, task.Name, lab.Budget.Label())
	}
	keys, err := key.Models("network", stored.Data, stored.Network.Recipe.Stored().Keyed())
	if err != nil {
		return Retraining{}, err
	}
	entry := keys[0]
	entry.Kind = "retraining"
	again, saved := stored, store.Slot[engine.Checkpoint]{Context: ctx, Store: lab.local(), Key: entry}
	if again.Network, err = scorenet.Train(engine.WithCheckpoints(ctx, saved), stored.Data, stored.Network.Recipe); err != nil {
		return Retraining{}, err
	}
	lab.store.Delete(entry)

	var outcomes [2]Outcome
	for i, run := range []Run{stored, again} {
		if outcomes[i], err = measureExactly(lab.sharing(ctx, exactPiece.Name, exactPiece.Version), chains, run); err != nil {
			return Retraining{}, err
		}
	}
	result := Retraining{Identical: slices.Equal(stored.Network.Weights, again.Network.Weights)}
	for s, before := range outcomes[0].Solvers {
		after := outcomes[1].Solvers[s]
		result.Metrics = append(result.Metrics,
			Comparison{before.Solver, "RMSE", before.Scores.RMSE, after.Scores.RMSE, 0.02},
			Comparison{before.Solver, "CRPS", before.Scores.CRPS, after.Scores.CRPS, 0.02},
			Comparison{before.Solver, "mean variance", stat.Mean(before.Var, nil), stat.Mean(after.Var, nil), 0.1})
	}
	return result, nil
}
