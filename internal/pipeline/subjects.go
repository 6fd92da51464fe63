package pipeline

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"
)

// subject is what a subject's training rows say about its next one: how far the centre moves, and what share of the scale is left.
type subject struct {
	Offset float64 `json:"offset"`
	Share  float64 `json:"share"`
}

// leastShare keeps a law from closing to a point on rows that always repeat their target.
const leastShare = 0.1

// fitSubjects is a random intercept. The errors on held-out subjects split into a part between subjects and a part within one,
// and a known subject has only the second, and the doubt about its own mean.
func (g *Marginal) fitSubjects(ctx context.Context, rows Rows, heldOut heldOutTarget, repeats bool) error {
	members := map[string][]int{}
	var names []string
	errs := make([]float64, len(rows.X))
	for i, name := range rows.subjects {
		if errs[i] = heldOut.places[i].Middle - heldOut.guesses[i].centre; name != "" {
			if members[name] = append(members[name], i); len(members[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	squares, freedom := 0.0, 0.0
	for _, name := range names {
		var own []float64
		for n, i := range members[name] {
			// Copies of one row say nothing of the spread within a named subject.
			if n == 0 || repeats || errs[i] != own[len(own)-1] {
				own = append(own, errs[i])
			}
		}
		squares, freedom = squares+stat.PopVariance(own, nil)*float64(len(own)), freedom+float64(len(own)-1)
	}
	if freedom < 5 {
		return nil
	}
	total := stat.MomentAbout(2, errs, 0, nil)
	within := min(squares/freedom, total)
	// The learners have absorbed a part of each subject's effect. What is left shows in their errors on its own rows.
	fitted, err := g.plainGuesses(ctx, rows.X)
	if err != nil || !(within < total) {
		return err
	}
	g.Subjects = map[string]subject{}
	for name, own := range members {
		n, left := float64(len(own)), 0.0
		for _, i := range own {
			left += (heldOut.places[i].Middle - fitted[i].centre) / n
		}
		trust := (total - within) / (total - within + within/n)
		g.Subjects[name] = subject{trust * left, max(leastShare, math.Sqrt(within*(1+trust/n)/total))}
	}
	return nil
}
