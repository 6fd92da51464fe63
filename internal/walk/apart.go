package walk

import (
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
func noisyPast(steps []solver.Tableau) bool {
	return memory(steps) > 0 && slices.ContainsFunc(steps, func(s solver.Tableau) bool { return s.Noise > 0 })
}

// inGroups runs most solvers in one walk, and those that raise y or need to be alone each in a walk of its own.
func (p *Plan) inGroups(alone func([]solver.Tableau) bool, run func(*Plan) ([]Result, error)) ([]Result, error) {
	groups := [][]int{nil}
	for s, steps := range p.Steps {
		if raises(steps) || alone(steps) {
			groups = append(groups, []int{s})
		} else {
			groups[0] = append(groups[0], s)
		}
	}
	results := make([]Result, len(p.Steps))
	for _, group := range slices.DeleteFunc(groups, func(g []int) bool { return g == nil }) {
		part := *p
		part.Names, part.Steps = nil, nil
		for _, s := range group {
			part.Names, part.Steps = append(part.Names, p.Names[s]), append(part.Steps, p.Steps[s])
		}
		raised := raises(part.Steps[0])
		if raised {
			part.unfold()
		}
		found, err := run(&part)
		if err == nil && raised {
			err = found[0].fold(p.Grid)
		}
		if err != nil {
			return nil, err
		}
		for n, s := range group {
			results[s] = found[n]
		}
	}
	return results, nil
}

// unfold makes a step of its own of each raise: the forward process from t_k to the raised time.
func (p *Plan) unfold() {
	grid, steps := ou.Grid{p.Grid[0]}, []solver.Tableau{p.Steps[0][0]}
	for k := 1; k < len(p.Grid); k++ {
		step, raise := p.Steps[0][k], StayAt(p.Grid[k])
		raise.Weights[0], raise.Noise = ou.Decay(step.Raised-p.Grid[k]), ou.NoiseVar(step.Raised-p.Grid[k])
		grid, steps = append(grid, step.Raised, p.Grid[k]), append(steps, step, raise)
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
