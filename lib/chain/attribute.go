package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
)

// Swapping holds the settings of Attribute. Its zero value is the default.
type Swapping struct {
	// Resolution multiplies the number of nodes, as in [Quadrature].
	Resolution float64
	// Samples and Seed serve the accounts that are sampled. Samples defaults to 2,000.
	Samples int
	Seed    uint64
}

// Attributed is what made one solver's gap, in one coordinate of the response.
type Attributed struct {
	Solver     string
	Coordinate int
	// Inputs has an attribution for each of the problem's inputs.
	Inputs []mechanism.Attribution
	// Sampled says that every chain H_k was run on points, as for a vector or a multistep solver. There is then no map.
	Sampled bool
}

// Attribute is [mechanism.Attribute] for many inputs and solvers at once. It splits the gap between the problem's score and
// the true one. The results are in the order of the solvers, and within each solver of the coordinates.
//
// A second run, with about half the nodes, gives each ledger's Err. An input is run again more finely if that is above 1% of
// the sum of its absolute parts, or of a twentieth of the variance if that is more. If this leaves over 5%, the result is an error.
func Attribute(ctx context.Context, p Problem, truth ou.Score, settings Swapping) ([]Attributed, error) {
	resolution, err := checkResolution(settings.Resolution)
	if err != nil {
		return nil, err
	}
	samples := cmp.Or(settings.Samples, 2_000)
	if err := checkSamples(samples, walk.MinSwapSamples); err != nil {
		return nil, err
	}
	plan, err := p.plan(4 * int(resolution*walk.SwapNodes) * len(p.Grid))
	if err != nil {
		return nil, err
	}
	truePlan, err := p.planOn(truth)
	if err != nil {
		return nil, err
	}
	results, err := plan.Attribute(ctx, truePlan, walk.Swapping{Resolution: resolution, Samples: samples, Seed: settings.Seed})
	if err != nil {
		return nil, err
	}
	var all []Attributed
	for s, result := range results {
		for j, inputs := range result.Attributions {
			all = append(all, Attributed{Solver: p.Solvers[s].Name, Coordinate: j, Inputs: inputs, Sampled: result.Sampled})
		}
	}
	return all, nil
}

// Mend returns the problem with the true score in place of its own, wherever a condition on the time t and on y holds.
// The condition returns one truth value, or one for each number of y. Running the result tests an attribution.
func (p Problem) Mend(truth ou.Score, where func(t, y *graph.Node) *graph.Node) (Problem, error) {
	if _, err := p.planOn(truth); err != nil {
		return Problem{}, err
	}
	if where == nil {
		return Problem{}, errors.New("there is no condition that says where to mend the score")
	}
	mended, err := device.Splice(p.Score, truth, p.Inputs[0], p.Grid[0], func(q ou.Query) *graph.Node { return where(q.T, q.Y) })
	return p.With(mended), err
}

// planOn checks the problem, and returns its plan on the true score.
func (p Problem) planOn(truth ou.Score) (*walk.Plan, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	plan, err := p.With(truth).plan(0)
	if err != nil {
		return nil, fmt.Errorf("the true score: %w", err)
	}
	if truth.Dim != p.Score.Dim {
		return nil, fmt.Errorf("the problem's score has %d coordinates, and the true one %d", p.Score.Dim, truth.Dim)
	}
	return plan, nil
}
