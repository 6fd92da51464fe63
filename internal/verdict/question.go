package verdict

import "math"

// level bounds the chance that a right model is called faulty, and that one with an error past the tolerance is called sound.
const level = 0.05

// The errors that matter, over all rows.
const (
	// MeanTolerance is in the model's standard deviations.
	MeanTolerance = 0.2
	// VarianceTolerance is a factor, either way.
	VarianceTolerance = 1.25
	// ShapeTolerance is the height of a wave in the rank histogram, as a share of its flat level.
	ShapeTolerance = 0.2
)

// question asks whether one score sums to zero over one part of the rows.
type question struct {
	score int
	part  *part
	// statistic says how sure the error is.
	statistic float64
	// value is the error, with its standard error: the model's mean less the true one, in the model's standard deviations;
	// the logarithm of its variance over the true one; or the height of a wave.
	value, err float64
}

// tolerance is wider for a part of the rows, because an error there does less harm.
func (q question) tolerance() float64 {
	wider := 1 / math.Sqrt(q.part.share)
	if q.score >= firstWave {
		if !q.part.isWhole() {
			wider = max(wider, 2)
		}
		return ShapeTolerance * wider
	}
	if !q.part.isWhole() && q.part.share >= 0.3 {
		wider = math.Log(4.0/3) / math.Log(VarianceTolerance)
	}
	if q.score == meanScore {
		return MeanTolerance * wider
	}
	return math.Log(VarianceTolerance) * wider
}

func (q question) matters() bool { return math.Abs(q.value) > q.tolerance() }

// reach is the far end of the error's interval, as a share of the tolerance. Below 1, an error that matters is ruled out.
func (q question) reach() float64 { return (math.Abs(q.value) + q.part.critical*q.err) / q.tolerance() }

// ask puts the questions of some scores to every part of a view.
func (t *trial) ask(v *view, first, end int) (questions []question) {
	v.alike = t.alike(v)
	for _, c := range v.cuts {
		for _, p := range c.parts {
			for score := first; score < end; score++ {
				if !v.asks(score, p) {
					continue
				}
				if q, informative := t.answer(v, p, score); informative {
					questions = append(questions, q)
				}
			}
		}
	}
	return questions
}

func (t *trial) answer(v *view, p *part, score int) (_ question, informative bool) {
	chance := 0.0
	for _, i := range p.rows {
		chance += float64(v.rows[i].chance[score])
	}
	if chance < 1e-6 {
		return question{}, false
	}
	if alike := v.alike[score]; alike > 0 {
		_, together := p.total(t.unit, func(i int32) float64 { return math.Sqrt(float64(v.rows[i].chance[score])) })
		chance += alike * (together - chance)
	}
	sum, squares := p.total(t.unit, func(i int32) float64 { return float64(v.rows[i].score[score]) })
	q := question{score: score, part: p, statistic: statistic(sum, squares, chance)}

	// The estimate is the change of the responses that would bring the sum to zero.
	e := t.equation(v, score)
	root, slope := e.solve(p)
	_, squares = p.total(t.unit, func(i int32) float64 { value, _ := e.at(i, root); return value })
	squares *= p.units / max(p.units-1, 0.5) // the root was fitted to these units
	err := math.Sqrt(max(squares, chance)) / max(slope, 1e-9)
	q.value, q.err = t.inUnits(score, root, err)
	return q, true
}

// equation gives a row's score after its response is changed by some amount, and how fast the score falls with that amount.
type equation struct {
	at func(row int32, change float64) (score, slope float64)
	// bound is the largest change.
	bound float64
}

func (t *trial) equation(v *view, score int) equation {
	m := float64(t.size)
	rootM := math.Sqrt(m)
	var e equation
	switch score {
	case meanScore: // the change is subtracted from the residual
		e.bound = maxResidual
		e.at = func(i int32, change float64) (float64, float64) {
			if !v.rows[i].informative {
				return 0, 0
			}
			r := v.rows[i].residual - change
			shrink := 1 / math.Sqrt(1+r*r)
			return rootM * r * shrink, rootM * shrink * shrink * shrink
		}
	case varianceScore: // the squared residual is divided by the change's exponential
		e.bound = 2 * math.Log(maxResidual*m)
		latest, factor := 0.0, 1.0
		e.at = func(i int32, change float64) (float64, float64) {
			if !v.rows[i].informative {
				return 0, 0
			}
			if change != latest {
				latest, factor = change, math.Exp(-change)
			}
			square := v.rows[i].residual * v.rows[i].residual * factor
			share := square / (1 + square)
			return m*share - 1, m * share * (1 - share)
		}
	default: // the change is the wave's height, and the score's mean
		e.bound = 2
		e.at = func(i int32, change float64) (float64, float64) {
			if !v.rows[i].informative {
				return 0, 0
			}
			return float64(v.rows[i].score[score]) - change, 1
		}
	}
	return e
}

// solve finds the change at which a part's scores sum to zero, by Newton's method within a shrinking bracket.
func (e equation) solve(p *part) (root, slope float64) {
	low, high := -e.bound, e.bound
	for range 100 {
		sum := 0.0
		slope = 0
		for _, i := range p.rows {
			score, falls := e.at(i, root)
			sum += score
			slope += falls
		}
		if math.Abs(sum) < 1e-3*math.Sqrt(float64(len(p.rows))) {
			break
		}
		if sum > 0 {
			low = root
		} else {
			high = root
		}
		root += sum / slope
		if !(low < root && root < high) {
			root = (low + high) / 2
		}
	}
	return root, slope
}

// inUnits turns a root and its standard error into a question's value and its own.
func (t *trial) inUnits(score int, root, err float64) (value, valueErr float64) {
	m := float64(t.size)
	switch score {
	case meanScore:
		deviations := math.Sqrt((m*m - 1) / m) // in one unit of the residual
		return -root * deviations, err * deviations
	case varianceScore:
		// A residual also holds the noise of the samples' mean, which is the model's variance over m.
		// That hides a true variance that is much smaller still.
		observed := math.Exp(root) * (1 + 1/m)
		truth := max(observed-1/m, 0.25/m)
		return -math.Log(truth), err * max(observed/truth, 1)
	}
	return root, err
}
