package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Outlier is a row whose response lies farther out than the model's samples ever do.
type Outlier struct {
	// Row counts from 1.
	Row      int    `json:"row"`
	Response string `json:"response"`
	// Deviations is its distance from the predicted mean, in the model's standard deviations.
	Deviations float64 `json:"deviations"`
}

// More than mostOutliers are a fault of the model, and no slip in the data.
const mostOutliers, leastDeviations = 3, 5

// outliers returns the rows that are so far out that at most one swap in twenty has such a row.
// Its own row makes one of them no surer than the number of samples allows, so the samples of all rows stand in for it.
func (t *trial) outliers(coordinates []*view) (found []Outlier) {
	var farthest []float32
	for _, v := range coordinates {
		for _, r := range v.rows {
			farthest = append(farthest, r.farthest)
		}
	}
	slices.Sort(farthest)
	limit := farthest[max(0, len(farthest)-1-int(level*float64(t.size)))]
	for _, v := range coordinates {
		for i, r := range v.rows {
			deviations, _ := t.inUnits(meanScore, r.residual, 0)
			if max(r.score[meanScore], -r.score[meanScore]) > limit && math.Abs(deviations) > leastDeviations {
				found = append(found, Outlier{Row: i + 1, Response: v.name, Deviations: math.Abs(deviations)})
			}
		}
	}
	rows := map[int]bool{}
	found = filter(found, func(o Outlier) bool { first := !rows[o.Row]; rows[o.Row] = true; return first })
	if len(found) > mostOutliers {
		return nil
	}
	return found
}

// fewestToBeRare is the fewest samples among which a single one can be called rare.
const fewestToBeRare = 20

// unvouched returns the share of a coordinate's predicted variance that lies in samples so rare that the rows
// would be expected to hold at most one such value. The rows can then neither confirm that variance nor refute it.
func (t *trial) unvouched(j int) float64 {
	samples := t.samples()
	if samples < fewestToBeRare {
		return 0
	}
	var lone, values []float64
	total := 0.0
	for i := range t.Y {
		values = t.pick(values[:0], i, j, t.order[:samples])
		mean, squares := centre(values)
		total += squares
		if far := max(floats.Max(values)-mean, mean-floats.Min(values)); far*far > squares/2 {
			lone = append(lone, far*far)
		}
	}
	if lone == nil {
		return 0
	}
	slices.Sort(lone)
	return floats.Sum(lone[max(0, len(lone)-samples):]) / total
}

// Ordinary lists a verdict's rows without its outliers. Of more than most, it keeps so many, evenly spread.
func Ordinary(v Verdict, most int) (rows []int) {
	count := min(len(v.Unit), max(most, MinRows))
	for n := range count {
		i := n * len(v.Unit) / count
		if !slices.ContainsFunc(v.Outliers, func(o Outlier) bool { return o.Row == i+1 }) {
			rows = append(rows, i)
		}
	}
	return rows
}
