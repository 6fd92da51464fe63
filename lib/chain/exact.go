package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
)

// Quadrature holds the settings of Exact. Its zero value is the default.
type Quadrature struct {
	// Resolution multiplies the number of nodes, and tightens the score's table to match. The default is 1.
	Resolution float64
	// Final keeps each input's law at t_0, and Laws keeps it at every time.
	Final, Laws bool
}

const (
	// worstError is the largest estimated error, as a share of the variance, that Exact returns.
	worstError = 0.05
	// lawNodes is a typical number of nodes, for planning memory.
	lawNodes = 1000
	// exactTolerance is the score table's. It leaves about 0.1% of error in a ReLU network's variances.
	exactTolerance = 6e-3
)

// Exact returns each solver's moment paths by quadrature, free of sampling noise, for a scalar response.
//
// The law of Y is carried as weighted nodes. A step moves the nodes, and its noise spreads them over a new,
// even grid. A second run, with half the nodes and a rougher table, gives each path's MeanErr and VarErr,
// which are therefore on the high side.
func Exact(ctx context.Context, problem Problem, settings Quadrature) ([]Result, error) {
	resolution := cmp.Or(settings.Resolution, 1)
	if !(resolution >= 1 && resolution <= 16) {
		return nil, fmt.Errorf("the setting Resolution = %g must be from 1 to 16", resolution)
	}
	if problem.Score.Dim > 1 {
		return nil, errors.New("quadrature needs a scalar response: use MonteCarlo for a vector")
	}
	perChain := 12 * len(problem.Grid)
	if settings.Laws {
		perChain += 3 * lawNodes * len(problem.Grid)
	} else if settings.Final {
		perChain += 3 * lawNodes
	}
	p, err := newPlan(problem, perChain)
	if err != nil {
		return nil, err
	}
	results := p.results()
	for s := range results {
		p.allocatePaths(&results[s])
		if settings.Final || settings.Laws {
			results[s].Final = make([]Law, len(p.Inputs))
		}
		if settings.Laws {
			results[s].Laws = table2D[Law](len(p.Inputs), len(p.Grid))
		}
	}
	err = p.walk(ctx, "quadrature", int(resolution*lawNodes), func(d *device, b block) (method, []*track) {
		// A parabola's misfit falls with the cube of its width.
		q := &integrator{mover: &tableMover{table: newTable(d, b, exactTolerance/(resolution*resolution*resolution))},
			plan: p, device: d, block: b, resolution: resolution, results: results}
		return q, q.begin()
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// integrator is the quadrature method for one block. Its tracks come in pairs: fine, then coarse.
type integrator struct {
	mover
	plan       *plan
	device     *device
	block      block
	resolution float64
	results    []Result
}

func (q *integrator) rule(tr *track) rule {
	if tr.coarse {
		return rule(q.resolution / 2)
	}
	return rule(q.resolution)
}

func (q *integrator) begin() (tracks []*track) {
	for s := range q.plan.Solvers {
		for _, coarse := range []bool{false, true} {
			tr := q.plan.newTrack(s, q.block)
			tr.coarse = coarse
			for i := range tr.clouds {
				tr.clouds[i] = q.rule(tr).normal(q.plan.start(q.block.first + i))
			}
			tracks = append(tracks, tr)
		}
	}
	return tracks
}

func (q *integrator) inject(k int, tracks []*track) error {
	for _, tr := range tracks {
		for i := range tr.clouds {
			if err := q.rule(tr).spread(&tr.clouds[i], tr.steps[k].Noise, tr.steps[k-1].Noise); err != nil {
				return fmt.Errorf("the %s chain at input %d, t = %.4g: %w", tr.name, q.block.first+i, q.plan.Grid[k], err)
			}
		}
	}
	return nil
}

func (q *integrator) record(ctx context.Context, k int, tracks []*track) error {
	for s := range q.results {
		fine, coarse, result := tracks[2*s], tracks[2*s+1], &q.results[s]
		if err := q.plan.account(ctx, q.device, q.block, fine, k, result); err != nil {
			return err
		}
		for i := range fine.clouds {
			input := q.block.first + i
			path := &result.Paths[input]
			mean, variance := coarse.clouds[i].moments()
			path.MeanErr[k], path.VarErr[k] = math.Abs(mean-path.Mean[k]), math.Abs(variance-path.Var[k])
			if !(path.VarErr[k] <= worstError*path.Var[k]) {
				return fmt.Errorf("quadrature cannot resolve the %s chain at input %d, t = %.4g: its two rules give the variances "+
					"%.4g and %.4g; raise Resolution, or use MonteCarlo", fine.name, input, q.plan.Grid[k], path.Var[k], variance)
			}
			if result.Laws != nil {
				result.Laws[input][k] = fine.clouds[i].law()
			}
			if result.Final != nil && k == 0 {
				result.Final[input] = fine.clouds[i].law()
			}
		}
	}
	return nil
}
