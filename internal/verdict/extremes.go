package verdict

import (
	"math"
	"slices"
)

// Outlier is a row whose response lies farther out than the model's samples ever do.
type Outlier struct {
	// Row counts from 1.
	Row      int    `json:"row"`
	Response string `json:"response"`
	// Deviations is its distance from the predicted mean, in the model's standard deviations, after any sure error in those is taken out.
	Deviations float64 `json:"deviations"`
}

// More than mostOutliers are a fault of the model, and no slip in the data.
const mostOutliers, leastDeviations = 3, 5

// outliers returns the rows that are so far out that at most one swap in twenty has such a row.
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
