package remedy

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
)

const (
	// A function of x has at most mostSteps steps, with at least fewestRows on each side of each.
	mostSteps, fewestRows = 24, 20
	// mostStretch bounds a factor on the variance, either way.
	mostStretch = 1e12
)

// stretchFit fits one coordinate's stretch to some rows.
type stretchFit struct {
	samples float64
	x       [][]float64
	sd      []float64
	// square is each row's squared residual over its samples' sum of squares, as the stretch so far leaves it.
	square []float64
	// value[n] is the rows' values of input n − 1 in increasing order, and order[n] the rows that have them.
	value [][]float64
	order [][]int
}

// fitRescaling fits one number to some of the rows, and then up to steps steps.
func fitRescaling(d verdict.Data, rows []int, steps int) Rescaling {
	dim := len(d.Y[0])
	r := make(Rescaling, dim)
	for j := range r {
		r[j] = newStretchFit(d, rows, j).fit(steps)
	}
	return r
}

func newStretchFit(d verdict.Data, rows []int, j int) *stretchFit {
	dim := len(d.Y[0])
	m := float64(len(d.Samples[0]) / dim)
	f := &stretchFit{samples: m}
	for _, i := range rows {
		mean, sd := stat.MeanStdDev(sampler.Coordinate(d.Samples[i], j, dim), nil)
		if sd == 0 {
			continue // no factor changes it
		}
		deviations := (d.Y[i][j] - mean) / sd
		f.square = append(f.square, min(deviations*deviations*m/(m*m-1), mostStretch))
		f.sd = append(f.sd, sd)
		f.x = append(f.x, nil)
		if d.X != nil {
			f.x[len(f.x)-1] = d.X[i]
		}
	}
	return f
}

// score is the verdict's z² for a row whose samples' variance is multiplied by a factor. For a right variance its mean is 1.
// It is bounded, so that one far response cannot decide the fit.
func (f *stretchFit) score(row int, factor float64) float64 {
	return f.samples * f.square[row] / (factor + f.square[row])
}

// balance stretches some rows until their scores have the mean 1, and returns the factor on their standard deviation.
func (f *stretchFit) balance(applies func(row int) bool) float64 {
	var rows []int
	for i := range f.square {
		if applies(i) {
			rows = append(rows, i)
		}
	}
	factor := 1.0
	for round := 0; round < 200 && rows != nil; round++ {
		mean := 0.0
		for _, i := range rows {
			mean += f.score(i, factor) / float64(len(rows))
		}
		factor = max(1/mostStretch, min(factor*mean, mostStretch))
		if math.Abs(mean-1) < 1e-4 {
			break
		}
	}
	for _, i := range rows {
		f.square[i] /= factor
	}
	return math.Sqrt(factor)
}

// fit adds the step that gains most, and balances all steps again, for as long as the gain is more than luck.
func (f *stretchFit) fit(steps int) Stretch {
	s := Stretch{Factor: f.balance(func(int) bool { return true }), Steps: []Step{}}
	if steps == 0 || len(f.square) < 2*fewestRows {
		return s
	}
	f.sort()
	for range steps {
		step, found := f.bestStep()
		if !found {
			break
		}
		s.Steps = append(s.Steps, step)
		for range 2 {
			for n := len(s.Steps) - 1; n >= 0; n-- {
				step := &s.Steps[n]
				above := f.balance(func(i int) bool { return step.applies(f.x[i], f.sd[i]) })
				below := f.balance(func(i int) bool { return !step.applies(f.x[i], f.sd[i]) })
				s.Factor *= below
				step.Factor *= above / below
			}
		}
	}
	return s
}

func (f *stretchFit) sort() {
	for input := BySpread; input < min(len(f.x[0]), verdict.MaxInputs); input++ {
		values, order := make([]float64, len(f.sd)), make([]int, len(f.sd))
		for i := range values {
			if values[i] = f.sd[i]; input != BySpread {
				values[i] = f.x[i][input]
			}
		}
		floats.Argsort(values, order)
		f.value = append(f.value, values)
		f.order = append(f.order, order)
	}
}

// spreadVaries says that the rows' standard deviations differ by far more than their samples' luck.
// A step that followed that luck would not hold for another number of samples.
func (f *stretchFit) spreadVaries() bool {
	sorted := f.value[0]
	quartiles := math.Log(sorted[3*len(sorted)/4] / sorted[len(sorted)/4])
	return quartiles > 3/math.Sqrt(f.samples) // by luck it is about 1/√samples
}

// bestStep returns the step with the greatest Gaussian likelihood, with a factor of 1.
func (f *stretchFit) bestStep() (best Step, found bool) {
	scores := make([]float64, len(f.square))
	for i := range scores {
		scores[i] = max(f.score(i, 1), 1e-12)
	}
	total := floats.Sum(scores)
	cost := func(sum float64, rows int) float64 { return float64(rows) * math.Log(sum/float64(rows)) }
	// By luck the gain is about a χ² at its best place and input, and larger if the noise has heavy tails.
	toBeat := (12 + 2*math.Log(float64(len(f.value)))) * max(stat.Variance(scores, nil)/2, 1)
	for n, values := range f.value {
		if n == 0 && !f.spreadVaries() {
			continue
		}
		below := 0.0
		for rows := 1; rows <= len(scores)-fewestRows; rows++ {
			below += scores[f.order[n][rows-1]]
			if rows < fewestRows || values[rows-1] == values[rows] {
				continue
			}
			gain := cost(total, len(scores)) - cost(below, rows) - cost(total-below, len(scores)-rows)
			if gain > toBeat {
				toBeat, found = gain, true
				best = Step{Input: n + BySpread, Above: (values[rows-1] + values[rows]) / 2, Factor: 1}
			}
		}
	}
	return best, found
}
