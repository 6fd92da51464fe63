package study

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

// Control is a known score that takes the network's place, to show that a test can fail.
type Control string

// The controls.
const (
	// Perfect is the true score. Whatever it shows is sampling noise or step error.
	Perfect Control = "perfect"
	// Planted is the true score plus (y + 1)/5: too flat, and pulling to one side.
	Planted Control = "planted"
)

func (c Control) spoil(truth ou.Score) ou.Score {
	if c == Perfect {
		return truth
	}
	return truth.Plus(func(_, y *graph.Node) *graph.Node { return graph.DivScalar(graph.AddScalar(y, 1), 5) })
}

// Control is [Lab.Piece] under the Sampled protocol for a control. The outcome has no values for single inputs.
func (lab *Lab) Control(ctx context.Context, task oracle.Task, number int, control Control) (Outcome, error) {
	if lab == nil {
		return Outcome{}, errNoLab
	}
	if control != Perfect && control != Planted {
		return Outcome{}, fmt.Errorf("there is no control %q: use Perfect or Planted", string(control))
	}
	chains, err := lab.Budget.Chains()
	if err := cmp.Or(err, measure.CheckScalar(task)); err != nil {
		return Outcome{}, err
	}
	return lab.withBaselines(ctx, Subject{Task: task, Number: number}, sampledSettings{chains, lab.Budget.draws(), control})
}
