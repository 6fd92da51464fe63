package oracle

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// Law is a Gaussian mixture. Its methods expect one that passes Validate, and panic if its lengths do not fit.
type Law []Component

// Component is one Gaussian of a mixture.
type Component struct {
	Weight float64
	Mean   []float64
	Cov    [][]float64
}

// Normal returns the scalar law N(mean, sd²).
func Normal(mean, sd float64) Law {
	// A negative sd keeps its sign, so that Validate reports it.
	return MultiNormal([]float64{mean}, [][]float64{{sd * math.Abs(sd)}})
}

// MultiNormal returns the vector law N(mean, cov).
func MultiNormal(mean []float64, cov [][]float64) Law {
	return Law{{Weight: 1, Mean: mean, Cov: cov}}
}

// Mix returns the law that follows laws[i] with probability weights[i].
// Unless there is one weight for each law, the result is empty and Validate says so.
func Mix(weights []float64, laws ...Law) Law {
	if len(weights) != len(laws) {
		return nil
	}
	var mixture Law
	for i, law := range laws {
		for _, c := range law {
			c.Weight *= weights[i]
			mixture = append(mixture, c)
		}
	}
	return mixture
}

// Dim returns the length of the response.
func (l Law) Dim() int {
	l.checkLengths()
	return len(l[0].Mean)
}

// Validate reports weights that are not probabilities and covariances that are not positive definite.
func (l Law) Validate() error {
	if len(l) == 0 || len(l[0].Mean) == 0 {
		return errors.New("the law is empty (Mix needs one weight for each law)")
	}
	total := 0.0
	for _, c := range l {
		if !(c.Weight >= 0) {
			return fmt.Errorf("the weight %g is not a probability", c.Weight)
		}
		total += c.Weight
		if err := c.validate(len(l[0].Mean)); err != nil {
			return err
		}
	}
	if math.Abs(total-1) > 1e-9 {
		return fmt.Errorf("the weights add up to %g, not to 1", total)
	}
	return nil
}

// checkLengths is cheap enough for every call, and leaves naming the fault to Validate.
func (l Law) checkLengths() {
	misfit := func(row []float64) bool { return len(row) == 0 || len(row) != len(l[0].Mean) }
	if len(l) == 0 || slices.ContainsFunc(l, func(c Component) bool {
		return misfit(c.Mean) || len(c.Cov) != len(c.Mean) || slices.ContainsFunc(c.Cov, misfit)
	}) {
		misuse.Check(l.Validate())
	}
}

func (c Component) validate(dim int) error {
	if err := dataset.CheckRow(c.Mean, dim); err != nil {
		return fmt.Errorf("the mean: %w", err)
	}
	if len(c.Cov) != dim {
		return fmt.Errorf("the covariance has %d rows where %d are expected", len(c.Cov), dim)
	}
	for i, row := range c.Cov {
		if err := dataset.CheckRow(row, dim); err != nil {
			return fmt.Errorf("the covariance: %w", err)
		}
		for j := range i {
			if math.Abs(row[j]-c.Cov[j][i]) > 1e-12*math.Abs(row[j]) {
				return fmt.Errorf("the covariance %v is not symmetric", c.Cov)
			}
		}
	}
	if variances, _ := c.axes(); !(slices.Min(variances) > 0) {
		return fmt.Errorf("the variance %v is not positive", c.Cov)
	}
	return nil
}

// axes returns the variances along the component's principal axes, and the axes as unit vectors.
func (c Component) axes() (variances []float64, axes [][]float64) {
	dim := len(c.Mean)
	if dim == 1 {
		return c.Cov[0], [][]float64{{1}}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(dim, slices.Concat(c.Cov...)), true) {
		return make([]float64, dim), nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for j := range dim {
		axes = append(axes, mat.Col(nil, j, &vectors))
	}
	return eigen.Values(nil), axes
}

// Rand draws one response.
func (l Law) Rand(random *rand.Rand) []float64 {
	l.checkLengths()
	misuse.If(random == nil || *random == rand.Rand{}, "there is no random source: get one from rand.New")
	pick := 0
	for u := random.Float64() - l[0].Weight; u >= 0 && pick < len(l)-1; u -= l[pick].Weight {
		pick++
	}
	y := slices.Clone(l[pick].Mean)
	variances, axes := l[pick].axes()
	for j, axis := range axes {
		floats.AddScaled(y, math.Sqrt(variances[j])*random.NormFloat64(), axis)
	}
	return y
}

// Mean returns E[Y].
func (l Law) Mean() []float64 {
	mean := make([]float64, l.Dim())
	for _, c := range l {
		floats.AddScaled(mean, c.Weight, c.Mean)
	}
	return mean
}

// Cov returns the covariance matrix of Y.
func (l Law) Cov() [][]float64 {
	mean := l.Mean()
	cov := make([][]float64, len(mean))
	for i := range cov {
		cov[i] = make([]float64, len(mean))
		for j := range cov[i] {
			for _, c := range l {
				cov[i][j] += c.Weight * (c.Cov[i][j] + (c.Mean[i]-mean[i])*(c.Mean[j]-mean[j]))
			}
		}
	}
	return cov
}

// Density returns the density at y, of the first coordinate if the response is a vector.
func (l Law) Density(y float64) float64 { return l.average(distuv.Normal.Prob, y) }

// CDF returns P(Y ≤ y), of the first coordinate if the response is a vector.
func (l Law) CDF(y float64) float64 { return l.average(distuv.Normal.CDF, y) }

func (l Law) average(f func(distuv.Normal, float64) float64, y float64) float64 {
	l.checkLengths()
	total := 0.0
	for _, c := range l {
		total += c.Weight * f(distuv.Normal{Mu: c.Mean[0], Sigma: math.Sqrt(c.Cov[0][0])}, y)
	}
	misuse.If(math.IsNaN(total) && !math.IsNaN(y), "the law needs finite means and positive variances")
	return total
}

// Standardize returns the law in the standardized units of a scale.
func (l Law) Standardize(scale dataset.Scale) Law {
	l.checkLengths()
	return l.transform(scale.Standardize, func(i, j int, cov float64) float64 { return cov / (scale.SD[i] * scale.SD[j]) })
}

// Diffuse returns p_t, the law after the forward process has run for a time t.
func (l Law) Diffuse(t float64) Law {
	a := ou.Decay(t)
	return l.transform(
		func(mean []float64) []float64 { return floats.ScaleTo(make([]float64, len(mean)), a, mean) },
		func(i, j int, cov float64) float64 {
			if i == j {
				return a*a*cov + ou.NoiseVar(t)
			}
			return a * a * cov
		})
}

func (l Law) transform(mean func([]float64) []float64, cov func(i, j int, old float64) float64) Law {
	moved := make(Law, len(l))
	for n, c := range l {
		moved[n] = Component{Weight: c.Weight, Mean: mean(c.Mean), Cov: make([][]float64, len(c.Cov))}
		for i, row := range c.Cov {
			for j, old := range row {
				moved[n].Cov[i] = append(moved[n].Cov[i], cov(i, j, old))
			}
		}
	}
	return moved
}
