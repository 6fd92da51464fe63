package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/varpath/varpath/internal/walk"
)

// Quadrature holds the settings of Exact. Its zero value is the default.
type Quadrature struct {
	// Resolution multiplies the number of nodes, and tightens the score's table to match. The default is 1.
	Resolution float64
	// Final keeps each input's law at t_0, and Laws keeps it at every time.
	Final, Laws bool
	// MomentsOnly leaves out the terms of the recursion, and so saves the score's derivative.
	// The paths then have only their times, moments and errors, and cannot be decomposed.
	MomentsOnly bool
}

// Exact returns each solver's moment paths by quadrature, free of sampling noise, for a scalar response.
//
// The law of Y is carried as weighted nodes. A step moves the nodes, and its noise spreads them over a new,
// even grid. A second run, with about half the nodes and a rougher table of the score, gives each path's
// MeanErr and VarErr. An input is run again more finely if VarErr is above 1% of its variance, or if the table
// fails a check against the score. If that leaves more than 5%, or the table still fails, the result is an error.
//
// Nodes cannot carry a solver with both noise and a past. It gets 8,192 samples times the Resolution, and its result says so.
// Their noise is made uncorrelated with the chain, so the moments are exact, with errors of 0, for a score that is linear in y.
func Exact(ctx context.Context, problem Problem, settings Quadrature) ([]Result, error) {
	resolution, err := checkResolution(settings.Resolution)
	if err != nil {
		return nil, err
	}
	if problem.Score.Dim > 1 {
		return nil, errors.New("quadrature needs a scalar response: use MonteCarlo for a vector")
	}
	perChain := 12 * len(problem.Grid)
	if settings.Laws {
		perChain += 3 * walk.LawNodes * len(problem.Grid)
	} else if settings.Final {
		perChain += 3 * walk.LawNodes
	}
	plan, err := problem.plan(perChain)
	if err != nil {
		return nil, err
	}
	settings.Resolution = resolution
	return problem.results(plan.Integrate(ctx, walk.Quadrature(settings)))
}

// checkResolution also fills in the default.
func checkResolution(resolution float64) (float64, error) {
	resolution = cmp.Or(resolution, 1)
	if !(resolution >= 1 && resolution <= 16) {
		return 0, fmt.Errorf("the setting Resolution = %g must be from 1 to 16", resolution)
	}
	return resolution, nil
}
