package verdict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/varpath/varpath/internal/verdict"
)

// law draws noise of mean 0 and variance 1 at an input.
type law func(r *rand.Rand, x []float64) []float64

func scalar(draw func(r *rand.Rand) float64) law {
	return func(r *rand.Rand, _ []float64) []float64 { return []float64{draw(r)} }
}

var (
	gaussian = scalar((*rand.Rand).NormFloat64)
	student3 = scalar(func(r *rand.Rand) float64 {
		z := r.NormFloat64()
		return r.NormFloat64() / math.Sqrt(2*r.ExpFloat64()+z*z)
	})
	logNormal = scalar(func(r *rand.Rand) float64 {
		return (math.Exp(r.NormFloat64()) - math.Sqrt(math.E)) / math.Sqrt(math.E*(math.E-1))
	})
	twoModes = scalar(func(r *rand.Rand) float64 { return 0.9*float64(2*r.IntN(2)-1) + math.Sqrt(0.19)*r.NormFloat64() })
)

// correlated has one correlation between two of its coordinates, and no other.
func correlated(dim, a, b int, correlation float64) law {
	return func(r *rand.Rand, _ []float64) []float64 {
		z := make([]float64, dim)
		for j := range z {
			z[j] = r.NormFloat64()
		}
		z[b] = correlation*z[a] + math.Sqrt(1-correlation*correlation)*z[b]
		return z
	}
}

// changed shifts a law, and multiplies its variance.
func (l law) changed(change func(x []float64) (shift, factor float64)) law {
	return func(r *rand.Rand, x []float64) []float64 {
		z := l(r, x)
		shift, factor := change(x)
		for j := range z {
			z[j] = shift + math.Sqrt(factor)*z[j]
		}
		return z
	}
}

func (l law) times(factor float64) law {
	return l.changed(func([]float64) (float64, float64) { return 0, factor })
}

// study is a way to draw held-out rows and a model's samples. Both have a mean and a spread that follow the first input.
type study struct {
	rows, inputs, samples int
	truth, model          law
	// Each run of group rows has one input, and with the chance share one noise. labelled gives their labels to the verdict.
	group    int
	share    float64
	labelled bool
}

func (s study) draw(seed uint64) verdict.Data {
	r := rand.New(rand.NewPCG(seed, uint64(s.rows)))
	var d verdict.Data
	var x, shared []float64
	for i := range s.rows {
		if s.group == 0 || i%s.group == 0 {
			x = make([]float64, s.inputs)
			for j := range x {
				x[j] = 2*r.Float64() - 1
			}
			shared = s.truth(r, x)
		}
		place := func(dst, noise []float64) []float64 {
			for _, z := range noise {
				dst = append(dst, x[0]/2+(1+x[0]/2)*z)
			}
			return dst
		}
		noise := shared
		if s.group > 0 && r.Float64() > s.share {
			noise = s.truth(r, x)
		}
		samples := make([]float64, 0, s.samples*len(noise))
		for range s.samples {
			samples = place(samples, s.model(r, x))
		}
		d.X, d.Y, d.Samples = append(d.X, x), append(d.Y, place(nil, noise)), append(d.Samples, samples)
		if s.labelled {
			d.Groups = append(d.Groups, fmt.Sprint(i/s.group))
		}
	}
	return d
}

func names(v verdict.Verdict, kind verdict.Kind, along string) bool {
	return slices.ContainsFunc(v.Faults, func(f verdict.Finding) bool { return f.Kind == kind && f.Along == along })
}
