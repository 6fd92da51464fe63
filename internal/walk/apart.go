package walk

import (
	"cmp"
	"errors"
	"slices"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func raises(steps []solver.Tableau) bool {
	return slices.ContainsFunc(steps, func(s solver.Tableau) bool { return s.Raised > 0 })
}

// noisyPast says that a solver's state is more than a function of one number, so that nodes cannot carry it.
func noisyPast(steps []solver.Tableau) bool { return memory(steps) > 0 && noisy(steps) }

func noisy(steps []solver.Tableau) bool {
	return slices.ContainsFunc(steps, func(s solver.Tableau) bool { return s.Noise > 0 })
}

// inGroups runs most solvers in one walk, and those that raise y or need to be alone each in a walk of its own.
func (p *Plan) inGroups(alone func([]solver.Tableau) bool, run func(*Plan) ([]Result, error)) ([]Result, error) {
	var together []int
	var groups [][]int
	for s, steps := range p.Steps {
		if raises(steps) || alone(steps) {
			groups = append(groups, []int{s})
		} else {
			together = append(together, s)
		}
	}
	if together != nil {
		groups = slices.Insert(groups, 0, together)
	}
	results := make([]Result, len(p.Steps))
	for _, group := range groups {
		found, err := run(p.only(group))
		if err != nil {
			return nil, err
		}
		for n, s := range group {
			results[s] = found[n]
		}
	}
	return results, nil
}

// only returns the plan for some of its solvers.
func (p *Plan) only(solvers []int) *Plan {
	part := *p
	part.Names, part.Steps = nil, nil
	for _, s := range solvers {
		part.Names = append(part.Names, p.Names[s])
		part.Steps = append(part.Steps, p.Steps[s])
	}
	return &part
}

// unfolded lets an engine that knows nothing of raises run a group with one.
func unfolded(run func(*Plan) ([]Result, error)) func(*Plan) ([]Result, error) {
	return func(p *Plan) ([]Result, error) {
		if !raises(p.Steps[0]) {
			return run(p)
		}
		grid := p.Grid
		p.unfold()
		results, err := run(p)
		if err != nil {
			return nil, err
		}
		return results, results[0].fold(grid)
	}
}

// never is for an engine in which no solver needs to be alone.
func never([]solver.Tableau) bool { return false }

// raise returns the forward process from time t to where a step begins: y becomes decay·y + √noise·Z.
func raise(step solver.Tableau, t float64) (decay, noise float64) {
	factor := cmp.Or(step.RaiseNoise, 1)
	return ou.Decay(step.Raised - t), factor * factor * ou.NoiseVar(step.Raised-t)
}

// unfold makes a step of its own of each raise: the forward process from t_k to the raised time.
func (p *Plan) unfold() {
	grid, steps := ou.Grid{p.Grid[0]}, []solver.Tableau{p.Steps[0][0]}
	for k := 1; k < len(p.Grid); k++ {
		step, up := p.Steps[0][k], StayAt(p.Grid[k])
		up.Weights[0], up.Noise = raise(step, p.Grid[k])
		grid = append(grid, step.Raised, p.Grid[k])
		steps = append(steps, step, up)
	}
	p.Grid, p.Steps = grid, [][]solver.Tableau{steps}
}

// fold joins each raise with the step after it, so that the result is on the given grid again.
func (r *Result) fold(grid ou.Grid) error {
	if r.MatrixPaths != nil {
		return errors.New("a step that raises the noise first injects a whole matrix, which a vector's path cannot hold: use Sample")
	}
	for i := range r.Trajectories {
		r.Trajectories[i] = everyOther(r.Trajectories[i])
	}
	for i := range r.Laws {
		r.Laws[i] = everyOther(r.Laws[i])
	}
	for i, m := range r.Restarts {
		last := len(m.Mean) - 1
		r.Restarts[i] = Moments{append(everyOther(m.Mean), m.Mean[last]), append(everyOther(m.Var), m.Var[last])}
	}
	for i, p := range r.Paths {
		for k := 2; k < len(p.Time); k += 2 {
			j2 := p.J[k-1] * p.J[k-1]
			p.Injected[k], p.Remainder[k] = j2*p.Injected[k]+p.Injected[k-1], j2*p.Remainder[k]+p.Remainder[k-1]
			p.J[k], p.Centre[k], p.MeanRemainder[k] = p.J[k]*p.J[k-1], p.Centre[k-1], p.MeanRemainder[k-1]
		}
		r.Paths[i] = mechanism.Path{Time: grid, Mean: everyOther(p.Mean), Var: everyOther(p.Var),
			J: everyOther(p.J), Injected: everyOther(p.Injected), Remainder: everyOther(p.Remainder),
			Centre: everyOther(p.Centre), MeanRemainder: everyOther(p.MeanRemainder),
			ScoreVar: everyOther(p.ScoreVar), ScoreCov: everyOther(p.ScoreCov),
			MeanErr: everyOther(p.MeanErr), VarErr: everyOther(p.VarErr)}
	}
	return nil
}

func everyOther[T any](all []T) (even []T) {
	for k := 0; k < len(all); k += 2 {
		even = append(even, all[k])
	}
	return even
}
