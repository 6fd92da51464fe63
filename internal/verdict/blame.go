package verdict

import (
	"cmp"
	"math"
	"slices"
)

// A wrong mean enlarges the residuals, and a wrong variance bends the rank histogram. So a coordinate's questions are answered
// in the order mean, variance, shape, and each sure error is taken out of the responses before the next is asked.
// That changes nothing unless a statistic has passed the threshold, so the level holds.

// mostCuts is the most cuts along which one kind of error is taken out.
const mostCuts = 5

func (t *trial) blameCoordinate(v *view) {
	v.bias = make([]float64, len(t.Y))
	var answered []question
	for _, score := range []int{meanScore, varianceScore} {
		questions := t.current(v, score, score+1)
		answered = append(answered, questions...)
		cuts := t.takeOut(v, score, questions)
		v.faults = append(v.faults, t.describe(v, t.chosen(questions, cuts))...)
		if v.swamped = score == meanScore && v.faults != nil && t.meanSwamps(v); v.swamped {
			v.questions = answered
			return
		}
	}
	shape := t.current(v, firstWave, scores)
	v.faults = append(v.faults, t.describe(v, t.chosen(shape, nil))...)
	v.questions = append(answered, shape...)
}

// meanSwamps says that the mean is so far off that what its correction leaves would pass for other errors.
// The correction is in each row's standard deviations, which its samples give only roughly.
func (t *trial) meanSwamps(v *view) bool {
	squares := 0.0
	for i, r := range v.rows {
		if r.informative {
			deviations, _ := t.inUnits(meanScore, v.bias[i]/r.unit, 0)
			squares += deviations * deviations
		}
	}
	return squares/float64(len(v.rows)) > min(4, float64(t.size)/5)
}

// blameProjection runs after the coordinates' errors are out, which leaves the dependence's.
func (t *trial) blameProjection(v *view, coordinates []*view) {
	if slices.ContainsFunc(coordinates, func(c *view) bool { return c.swamped }) {
		return
	}
	if slices.ContainsFunc(coordinates, func(c *view) bool { return c.corrected }) {
		t.score(v, nil)
		v.questions = t.ask(v, varianceScore, scores)
	}
	chosen := t.chosen(t.current(v, varianceScore, firstWave), nil)
	// A coordinate with the wrong shape gives it to its projections.
	misshapen := func(c *view) bool {
		return slices.ContainsFunc(c.faults, func(f Finding) bool { return f.Kind == Shape })
	}
	if chosen == nil && !slices.ContainsFunc(coordinates, misshapen) {
		chosen = t.chosen(t.current(v, firstWave, scores), nil)
	}
	v.faults = t.describe(v, chosen)
}

// current returns the questions of some scores, asked again if the responses have been corrected.
func (t *trial) current(v *view, first, end int) []question {
	if v.corrected {
		return t.ask(v, first, end)
	}
	return filter(v.questions, func(q question) bool { return first <= q.score && q.score < end })
}

// takeOut corrects the responses along one cut after another while any error is sure, and returns those cuts.
func (t *trial) takeOut(v *view, score int, questions []question) (cuts []*cut) {
	for len(cuts) < mostCuts {
		sure := filter(questions, t.isSure)
		if sure == nil {
			break
		}
		c := clearest(sure).part.cut
		for _, p := range c.parts {
			root, _ := t.equation(v, score).solve(p)
			t.correct(v, score, p, root)
		}
		v.corrected = true
		cuts = append(cuts, c)
		t.score(v, nil)
		questions = t.ask(v, score, score+1)
	}
	return cuts
}

func (t *trial) correct(v *view, score int, p *part, root float64) {
	for _, i := range p.rows {
		r := &v.rows[i]
		if !r.informative {
			continue
		}
		if score == meanScore {
			r.residual -= root
			v.bias[i] += root * r.unit
		} else {
			r.residual *= math.Exp(-root / 2)
		}
		t.y[i][v.coordinate] = r.mean + r.residual*r.unit
	}
}

func (t *trial) isSure(q question) bool  { return q.statistic > t.threshold }
func (t *trial) isFault(q question) bool { return t.isSure(q) && q.matters() }

// chosen picks the faults to name, since one error shows in many questions. They are the one over all rows, and the clearest in
// each direction along some cuts. If there are none of those, it is the clearest of all.
func (t *trial) chosen(questions []question, cuts []*cut) (named []question) {
	faults := filter(questions, t.isFault)
	add := func(keep func(question) bool) {
		if candidates := filter(faults, keep); candidates != nil && !slices.Contains(named, clearest(candidates)) {
			named = append(named, clearest(candidates))
		}
	}
	add(func(q question) bool { return q.part.isWhole() })
	for _, c := range cuts {
		add(func(q question) bool { return q.part.cut == c && q.value > 0 })
		add(func(q question) bool { return q.part.cut == c && q.value < 0 })
	}
	if named == nil {
		add(func(question) bool { return true })
	}
	return named
}

// clearest returns the surest question. It favours an input, since the predictions only follow from the inputs.
func clearest(questions []question) question {
	clarity := func(q question) float64 {
		if q.part.cut.input || q.part.isWhole() {
			return q.statistic
		}
		return 0.7 * q.statistic
	}
	return slices.MaxFunc(questions, func(a, b question) int { return cmp.Compare(clarity(a), clarity(b)) })
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
