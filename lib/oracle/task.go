// Package oracle holds regression tasks whose conditional law is known, and their true scores.
//
// Every law is a Gaussian mixture, which the forward process keeps a Gaussian mixture,
// so the score has a closed form at every time. A [General] task's law is made one by quadrature.
package oracle

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// Task is a regression problem: x is uniform on [Min, Max], and y given x follows Law(x).
type Task struct {
	Name     string
	Min, Max float64
	Law      func(x float64) Law
}

// Sizes is the number of examples in each split. Its zero value is the paper's 45,000, 2,500 and 2,500.
type Sizes struct {
	Train, Validation, Test int
}

// MaxExamples is the most examples that Draw puts in one split.
const MaxExamples = 10_000_000

// Draw returns independent examples of the task. Each split has its own random stream,
// so changing one size leaves the other splits as they were.
func (t Task) Draw(sizes Sizes, randomSeed uint64) (dataset.Splits, error) {
	if t.Law == nil || !(t.Min < t.Max) || math.IsInf(t.Max-t.Min, 0) {
		return dataset.Splits{}, fmt.Errorf("task %q needs a Law and finite Min < Max", t.Name)
	}
	return draw(t.Name, sizes, randomSeed, func(random *rand.Rand) (x, y []float64, _ error) {
		x = []float64{t.Min + (t.Max-t.Min)*random.Float64()}
		law, err := t.lawAt(x[0])
		if err != nil {
			return nil, nil, err
		}
		return x, law.Rand(random), nil
	})
}

func draw(name string, sizes Sizes, randomSeed uint64, example func(*rand.Rand) (x, y []float64, err error)) (_ dataset.Splits, err error) {
	var sets [3]dataset.Set
	for split, size := range []int{cmp.Or(sizes.Train, 45_000), cmp.Or(sizes.Validation, 2_500), cmp.Or(sizes.Test, 2_500)} {
		if size < 0 || size > MaxExamples {
			return dataset.Splits{}, fmt.Errorf("the Sizes %+v must each be from 1 to %d", sizes, MaxExamples)
		}
		random := seed.New(randomSeed, seed.Data, split, 0)
		set := dataset.Set{X: make([][]float64, size), Y: make([][]float64, size)}
		for i := range size {
			if set.X[i], set.Y[i], err = example(random); err != nil {
				return dataset.Splits{}, err
			}
		}
		sets[split] = set
	}
	return dataset.New(name, sets[0], sets[1], sets[2])
}

func (t Task) lawAt(x float64) (Law, error) {
	if t.Law == nil {
		return nil, fmt.Errorf("task %q has no Law", t.Name)
	}
	law := t.Law(x)
	if err := law.Validate(); err != nil {
		return nil, fmt.Errorf("task %q at x = %g: %w", t.Name, x, err)
	}
	return law, nil
}

// Inputs returns n inputs that cover the task's range: the midpoints of n equal cells.
func (t Task) Inputs(n int) [][]float64 {
	inputs := make([][]float64, max(n, 0))
	for i := range inputs {
		inputs[i] = []float64{t.Min + (t.Max-t.Min)*(float64(i)+0.5)/float64(n)}
	}
	return inputs
}

// Mean returns μ(x), in the data's units. For a vector response it is the first coordinate's.
func (t Task) Mean(x float64) float64 { return t.law(x).Mean()[0] }

// Var returns σ²(x), in the data's units. For a vector response it is the first coordinate's.
func (t Task) Var(x float64) float64 { return t.law(x).Cov()[0][0] }

// Means returns μ(x) at each input.
func (t Task) Means(inputs [][]float64) []float64 { return at(inputs, t.Mean) }

// Vars returns σ²(x) at each input.
func (t Task) Vars(inputs [][]float64) []float64 { return at(inputs, t.Var) }

func (t Task) law(x float64) Law {
	misuse.If(t.Law == nil, "task %q has no Law", t.Name)
	return t.Law(x)
}

func at(inputs [][]float64, f func(float64) float64) []float64 {
	values := make([]float64, len(inputs))
	for i, x := range inputs {
		misuse.If(len(x) == 0, "input %d is empty", i)
		values[i] = f(x[0])
	}
	return values
}
