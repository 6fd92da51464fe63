package verdict

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/metric"
)

// Scores are the usual measures of a forecast. For a vector they are means over the coordinates, except for the energy score.
type Scores struct {
	CRPS float64 `json:"crps"`
	// Energy is the CRPS of a vector, with Euclidean distances. It is zero for a single number.
	Energy float64 `json:"energy_score,omitempty"`
	// Coverage is the share of the responses whose ranks lie in the central 50%, 80%, 90% and 95%.
	Coverage map[string]float64 `json:"coverage"`
	// SpreadSkill is the predicted standard deviation over the mean's error, both as root mean squares. It is 1 for a right model.
	SpreadSkill float64 `json:"spread_skill"`
	// Ranks is the share of the responses in each of some equal bins of their ranks among the samples.
	Ranks []float64 `json:"rank_histogram"`
	// ByRow holds each row's CRPS, or its energy score for a vector.
	ByRow []float64 `json:"-"`
}

// Score measures some samples. Every measure is fair to a small number of them: a right model's expected value does not depend on it.
func Score(d Data) (Scores, error) {
	if err := d.validate(); err != nil {
		return Scores{}, err
	}
	dim, samples := d.dim(), d.samples()
	s := Scores{ByRow: make([]float64, len(d.Y)), Ranks: make([]float64, min(samples+1, 20))}
	fine := make([]float64, 40) // whose edges are the intervals' ends
	ranks, all, values := make([]row, len(d.Y)), whole(len(d.Y)).parts[0].rows, make([]float64, samples)
	units := make([]float64, dim)
	for j := range dim {
		_, units[j] = d.units(j)
		spread, skill := 0.0, 0.0
		for i, y := range d.Y {
			for n := range values {
				values[n] = d.Samples[i][n*dim+j]
			}
			crps, err := metric.CRPS([][]float64{values}, y[j:j+1])
			if err != nil {
				return Scores{}, err
			}
			s.ByRow[i] += units[j] * crps / float64(dim)
			ranks[i] = rankOf(y[j], values)
			mean, squares := centre(values)
			spread += squares / float64(samples-1) * (1 + 1/float64(samples))
			skill += square(y[j] - mean)
		}
		s.SpreadSkill += math.Sqrt((spread+1e-100)/(skill+1e-100)) / float64(dim)
		floats.AddScaled(s.Ranks, 1/float64(dim), histogram(ranks, all, len(s.Ranks)))
		floats.AddScaled(fine, 1/float64(dim), histogram(ranks, all, len(fine)))
	}
	s.Coverage = map[string]float64{}
	for name, outside := range map[string]int{"50%": 10, "80%": 4, "90%": 2, "95%": 1} {
		s.Coverage[name] = floats.Sum(fine[outside : len(fine)-outside])
	}
	s.CRPS = floats.Sum(s.ByRow) / float64(len(d.Y))
	if dim > 1 {
		for i, y := range d.Y {
			s.ByRow[i] = energy(y, d.Samples[i], units)
		}
		s.Energy = floats.Sum(s.ByRow) / float64(len(d.Y))
	}
	return s, nil
}

func rankOf(y float64, samples []float64) row {
	below, upTo := 0, 1
	for _, value := range samples {
		if value < y {
			below++
		}
		if value <= y {
			upTo++
		}
	}
	size := float32(len(samples) + 1)
	return row{below: float32(below) / size, upTo: float32(upTo) / size}
}

// energy is E‖Y − y‖ − E‖Y − Y′‖/2. Each sample is paired with a few others, spread over the list, which keeps the cost linear.
func energy(y, samples, units []float64) float64 {
	dim := len(y)
	distance := func(a, b []float64) float64 {
		squares := 0.0
		for j, unit := range units {
			squares += square(unit * (a[j] - b[j]))
		}
		return math.Sqrt(squares)
	}
	m := len(samples) / dim
	partners := min(m-1, 8)
	toResponse, between := 0.0, 0.0
	for n := range m {
		toResponse += distance(samples[n*dim:], y)
		for k := range partners {
			other := (n + 1 + (2*k+1)*(m-1)/(2*partners)) % m
			between += distance(samples[n*dim:], samples[other*dim:])
		}
	}
	return (toResponse - between/float64(2*partners)) / float64(m)
}
