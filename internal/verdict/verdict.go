// Package verdict judges a model by its samples at held-out rows, with one test whose error rate is known.
//
// If the model is right, a row's response is one more of its samples. So any statistic gets an exact null by swapping each
// response for one of them. The test asks many questions: of the mean, the variance and the shape, for each coordinate and for
// projections that show their dependence, over all rows and over parts of them. It compares the largest statistic with the largest
// under swapping, which gives one level for them all.
//
// A model is faulty if an error passes that test and is past its tolerance. It is sound if every error's interval lies within its
// tolerance. docs/inspecting.md has the tolerances and the measured rates.
package verdict

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/lib/progress"
)

// Word is a verdict in one word.
type Word string

// The words.
const (
	Sound     Word = "sound"
	Faulty    Word = "faulty"
	Undecided Word = "undecided"
)

// Verdict says whether a model's samples can be trusted.
type Verdict struct {
	Word Word `json:"verdict"`
	// Units is the number of independent units among the rows, and Samples the number for each row.
	Rows    int `json:"rows"`
	Units   int `json:"independent_units"`
	Samples int `json:"samples"`
	// Questions is how many were asked, and PValue the chance that a right model fails one of them as badly.
	Questions int     `json:"questions"`
	PValue    float64 `json:"p_value"`
	// Faults are the errors that are sure and that matter, the surest first.
	Faults []Finding `json:"faults"`
	// Overall has the mean, the variance and the highest wave of each coordinate, over all rows.
	Overall []Finding `json:"overall"`
	// Open is what leaves the verdict undecided, and RowsNeeded about how many rows would decide it.
	Open       string    `json:"open,omitempty"`
	RowsNeeded int       `json:"rows_needed,omitempty"`
	Outliers   []Outlier `json:"outliers,omitempty"`
	// Notes are sentences on the rows and the samples, such as that neighbours depend on each other.
	Notes []string `json:"notes,omitempty"`

	// Ratio is the sum of the predicted variances over that of the squared residuals, without the mean's error. MeanError is the
	// mean's squared error as a share of the same, and is zero unless the error is sure. The verdict does not rest on either.
	Ratio     Estimate `json:"-"`
	MeanError Estimate `json:"-"`
	// Strain is the largest share of its tolerance that any error surely takes up.
	Strain float64 `json:"-"`
	// Unit numbers each row's unit, and Bias[j][i] is the error found in the mean of coordinate j at row i: the truth less the prediction.
	Unit []int       `json:"-"`
	Bias [][]float64 `json:"-"`
}

// Judge returns the verdict on some samples. The same data always get the same one.
func Judge(ctx context.Context, d Data) (Verdict, error) {
	if err := d.validate(); err != nil {
		return Verdict{}, err
	}
	t := newTrial(d)
	verdict := Verdict{Rows: len(d.Y), Samples: d.samples(), Faults: []Finding{}}
	coordinates := make([]*view, d.dim())
	for j := range coordinates {
		coordinates[j] = t.coordinateView(j)
	}
	if err := each(ctx, coordinates, t.swap); err != nil {
		return Verdict{}, err
	}
	verdict.Notes = t.findUnits(coordinates)
	verdict.Unit, verdict.Units = t.unit, slices.Max(t.unit)+1

	projections := t.projections()
	views := slices.Concat(coordinates, projections)
	if err := each(ctx, projections, t.swap); err != nil {
		return Verdict{}, err
	}
	if err := each(ctx, views, func(v *view) { v.questions = t.ask(v, 0, scores) }); err != nil {
		return Verdict{}, err
	}
	largest := 0.0
	for _, q := range questionsOf(views) {
		largest = max(largest, q.statistic)
		verdict.Questions++
	}
	null := nullOf(views)
	t.threshold, verdict.PValue = null.threshold(), null.pValue(largest)

	if err := each(ctx, coordinates, t.blameCoordinate); err != nil {
		return Verdict{}, err
	}
	if err := each(ctx, coordinates, t.blameFarSamples); err != nil {
		return Verdict{}, err
	}
	if err := each(ctx, projections, func(v *view) { t.blameProjection(v, coordinates) }); err != nil {
		return Verdict{}, err
	}
	// This comes after the corrections, so that too narrow a model does not make outliers of ordinary rows.
	verdict.Outliers = t.outliers(coordinates)
	t.summarize(&verdict, coordinates)
	t.decide(&verdict, views)
	return verdict, nil
}

// each works on several views at once.
func each(ctx context.Context, views []*view, work func(*view)) error {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds its tallies
	for n, v := range views {
		group.Go(func() error {
			if ctx.Err() == nil {
				work(v)
			}
			return ctx.Err()
		})
		if len(views) > allPairs { // a short response takes no time worth showing
			progress.Report(ctx, progress.Event{Task: "judging", Done: n + 1, Total: len(views)})
		}
	}
	return group.Wait()
}

func questionsOf(views []*view) (questions []question) {
	for _, v := range views {
		questions = append(questions, v.questions...)
	}
	return questions
}

// findUnits takes the groups as the units, or else runs of neighbours if those depend on each other.
func (t *trial) findUnits(coordinates []*view) (notes []string) {
	t.unit = Units(t.Groups, len(t.Y))
	if t.Groups == nil {
		if length := t.runLength(coordinates); length > 1 {
			for i := range t.unit {
				t.unit[i] = i / length
			}
			notes = append(notes, fmt.Sprintf("Neighbouring rows depend on each other, so each run of %d rows counts as one unit. "+
				"If they belong to subjects or sites, give the groups. If they were only sorted, shuffle them.", length))
		}
	}
	grouped := map[*cut]bool{}
	for _, v := range coordinates {
		for _, c := range v.cuts {
			for n := 0; !grouped[c] && n < len(c.parts); n++ {
				c.parts[n].group(t.unit)
			}
			grouped[c] = true
		}
	}
	return notes
}

// summarize fills in the errors over all rows.
func (t *trial) summarize(verdict *Verdict, coordinates []*view) {
	rows := len(t.Y)
	predicted, left, found := make([]float64, rows), make([]float64, rows), make([]float64, rows)
	var values []float64
	for j, v := range coordinates {
		verdict.Bias = append(verdict.Bias, v.bias)
		for i, y := range t.Y {
			values = t.pick(values[:0], i, j, t.order[:t.samples()])
			mean, squares := centre(values)
			variance := squares / float64(len(values)-1)
			predicted[i] += variance
			left[i] += square(y[j]-mean-v.bias[i]) - variance/float64(len(values))
			found[i] += square(y[j]-mean) - square(y[j]-mean-v.bias[i])
		}
		overall := filter(v.questions, func(q question) bool { return q.part.isWhole() })
		for _, q := range filter(overall, func(q question) bool { return q.score < firstWave }) {
			verdict.Overall = append(verdict.Overall, t.interval(v, q))
		}
		if shape := filter(overall, func(q question) bool { return q.score >= firstWave }); shape != nil {
			verdict.Overall = append(verdict.Overall, t.interval(v, farthest(shape)))
		}
	}
	verdict.Ratio, verdict.MeanError = ratio(predicted, left, t.unit), ratio(found, left, t.unit)
}

// ratio estimates Σtop / Σbottom.
func ratio(top, bottom []float64, unit []int) Estimate {
	mean := max(Average(bottom, unit).Value, 1e-100)
	value := Average(top, unit).Value / mean
	influence := make([]float64, len(top))
	for i := range top {
		influence[i] = (top[i] - value*bottom[i]) / mean
	}
	return Estimate{value, Average(influence, unit).Err}
}

func farthest(questions []question) question {
	return slices.MaxFunc(questions, func(a, b question) int { return cmp.Compare(a.reach(), b.reach()) })
}

func (t *trial) decide(verdict *Verdict, views []*view) {
	questions := questionsOf(views)
	for _, q := range questions {
		luck := 3 * q.err // among many questions
		if q.part.isWhole() && q.score < firstWave {
			luck = q.part.critical * q.err
		}
		verdict.Strain = max(verdict.Strain, (math.Abs(q.value)-luck)/q.tolerance())
	}
	for _, v := range views {
		verdict.Faults = append(verdict.Faults, v.faults...)
		if v.total.inFarSamples() {
			verdict.Strain = max(verdict.Strain, math.Log(v.total.ratio)/math.Log(VarianceTolerance))
		}
	}
	slices.SortStableFunc(verdict.Faults, func(a, b Finding) int { return cmp.Compare(b.statistic, a.statistic) })
	verdict.Faults = withoutEchoes(verdict.Faults)
	verdict.Notes = append(verdict.Notes, t.notes(verdict.Outliers)...)
	if len(verdict.Faults) > 0 {
		verdict.Word = Faulty
		verdict.Notes = append(verdict.Notes, tailsNote(verdict.Faults)...)
		if slices.ContainsFunc(views, func(v *view) bool { return v.swamped }) {
			verdict.Notes = append(verdict.Notes, "The mean is so far off that other errors cannot be told from it. "+
				"Check the units, and the order of the rows.")
		}
		return
	}
	verdict.Word = Undecided
	if verdict.Open = t.open(views); verdict.Open != "" {
		verdict.RowsNeeded = roundUp(float64(len(t.Y)) * t.growth(questions))
		return
	}
	for _, v := range views {
		if v.total.inFarSamples() {
			verdict.Open = fmt.Sprintf("the variance%s is %s times the true one, "+
				"through far samples that are too rare for these rows to confirm",
				t.of(v), number(v.total.ratio))
			verdict.RowsNeeded = 10 * len(t.Y) // a guess, since the rarest samples are seen too seldom to count
			return
		}
	}
	verdict.Word = Sound
}

// open describes the error that is farthest from being ruled out, and is empty if they all are. One over all rows comes first.
func (t *trial) open(views []*view) (text string) {
	best := 0.0
	for _, v := range views {
		for _, q := range v.questions {
			weight := q.reach()
			if q.part.isWhole() && q.score < firstWave {
				weight *= 100
			}
			if q.reach() >= 1 && weight > best {
				best, text = weight, t.interval(v, q).Text
			}
		}
	}
	return text
}

func (t *trial) notes(outliers []Outlier) (notes []string) {
	for _, o := range outliers {
		notes = append(notes, fmt.Sprintf("Row %d (counting from 1) is an outlier: "+
			"its %s lies %s standard deviations from the predicted mean. "+
			"Check it, and judge again without it if it is a mistake.", o.Row, o.Response, rounded(o.Deviations, 2)))
	}
	if t.samples() < fewestToBeFar {
		notes = append(notes, fmt.Sprintf("With %d samples for each row, only the rough shape is judged.", t.samples()))
	}
	switch {
	case t.X == nil:
		notes = append(notes, "No inputs were given, so errors that cancel along an input go unseen.")
	case len(t.X[0]) > MaxInputs:
		notes = append(notes, fmt.Sprintf("Only the first %d inputs are looked along.", MaxInputs))
	}
	return notes
}

// tailsNote qualifies a variance that looks too large. Its interval takes the true tails to be no heavier than the model's or the rows'.
func tailsNote(faults []Finding) []string {
	for _, wide := range faults {
		misshapen := func(f Finding) bool { return f.Kind == Shape && f.Coordinate == wide.Coordinate }
		if wide.Kind == Variance && wide.Value > 1 && slices.ContainsFunc(faults, misshapen) {
			return []string{"Since the shape is wrong, the variance's factor is rough: " +
				"the true law may have far values that these rows missed."}
		}
	}
	return nil
}

// Sound says that the rows rule out every error that matters.
func (v Verdict) Sound() bool { return v.Word == Sound }

// mostNamed is the most faults in one sentence.
const mostNamed = 4

// String gives the verdict in a sentence or two.
func (v Verdict) String() string {
	rows := fmt.Sprintf("%d rows", v.Rows)
	if v.Units < v.Rows {
		rows += fmt.Sprintf(" in %d independent units", v.Units)
	}
	switch v.Word {
	case Faulty:
		var texts []string
		for _, f := range v.Faults[:min(len(v.Faults), mostNamed)] {
			texts = append(texts, f.Text)
		}
		if more := len(v.Faults) - mostNamed; more > 0 {
			texts = append(texts, fmt.Sprintf("and %d more", more))
		}
		return "Faulty: " + strings.Join(texts, "; ") + "."
	case Sound:
		text := fmt.Sprintf("Sound: %s rule out an error that matters.", rows)
		if variances := filter(v.Overall, func(f Finding) bool { return f.Kind == Variance }); len(variances) == 1 {
			text += " Over them all, " + variances[0].Text + "."
		}
		return text
	case Undecided:
		return fmt.Sprintf("Undecided: %s show no sure fault, given how many questions are asked. "+
			"The most doubtful of those, taken alone, "+
			"leaves open that %s. About %d rows would decide.", rows, v.Open, v.RowsNeeded)
	}
	return "No verdict."
}
