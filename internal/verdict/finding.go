package verdict

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// Kind says what a finding is about.
type Kind string

// The kinds.
const (
	Mean       Kind = "mean"
	Variance   Kind = "variance"
	Shape      Kind = "shape"
	Dependence Kind = "dependence"
)

// Finding is the answer to one question.
type Finding struct {
	Kind Kind `json:"kind"`
	// Response names the coordinate, or those whose dependence is in question. Coordinate is −1 for the latter.
	Response   string `json:"response"`
	Coordinate int    `json:"-"`
	// Along names the input or the prediction that picks the rows. It is empty for all rows.
	Along string `json:"along,omitempty"`
	Rows  int    `json:"rows"`
	// Value is the model's mean less the true one in the model's standard deviations, its variance over the true one, or the
	// height of a wave in the rank histogram. Low and High are the ends of its 90% interval.
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Text says it in a clause.
	Text string `json:"text"`

	statistic float64
}

func (t *trial) describe(v *view, faults []question) (findings []Finding) {
	for _, q := range faults {
		f := t.finding(v, q)
		f.Text = t.faultText(v, q, f)
		findings = append(findings, f)
	}
	return findings
}

func (t *trial) finding(v *view, q question) Finding {
	margin := q.part.critical * q.err
	f := Finding{Kind: Shape, Response: v.name, Coordinate: v.coordinate, Along: q.part.cut.along, Rows: len(q.part.rows),
		Value: q.value, Low: q.value - margin, High: q.value + margin, statistic: q.statistic}
	switch q.score {
	case meanScore:
		f.Kind = Mean
	case varianceScore:
		f.Kind = Variance
		f.Value, f.Low, f.High = math.Exp(f.Value), math.Exp(f.Low), math.Exp(min(f.High, 100))
	}
	if v.coordinate < 0 {
		f.Kind = Dependence
	}
	return f
}

func (t *trial) faultText(v *view, q question, f Finding) string {
	var text string
	switch {
	case q.score == meanScore && f.Value > 0:
		text = fmt.Sprintf("the mean%s is too high by %s standard deviations%s", t.of(v), number(f.Value), q.part.where())
	case q.score == meanScore:
		text = fmt.Sprintf("the mean%s is too low by %s standard deviations%s", t.of(v), number(-f.Value), q.part.where())
	case q.score == varianceScore && f.Value > float64(t.size): // the noise of the samples' mean hides any more
		text = fmt.Sprintf("the variance%s is over %d times the true one%s", t.of(v), t.size, q.part.where())
	case q.score == varianceScore:
		text = fmt.Sprintf("the variance%s is %s times the true one%s", t.of(v), number(f.Value), q.part.where())
	default:
		text = fmt.Sprintf("the shape%s is wrong%s, with %s", t.of(v), q.part.where(), v.worstTenth(q.part))
	}
	if v.coordinate < 0 {
		return fmt.Sprintf("the dependence between %s is wrong, so that %s", v.name, text)
	}
	return text
}

// interval describes what a question leaves possible.
func (t *trial) interval(v *view, q question) Finding {
	f := t.finding(v, q)
	of := t.of(v)
	if v.coordinate < 0 {
		of = fmt.Sprintf("%s (%s)", of, v.name)
	}
	switch q.score {
	case meanScore:
		f.Text = fmt.Sprintf("the mean%s is off by %+.2f to %+.2f standard deviations", of, f.Low, f.High)
	case varianceScore:
		f.Text = fmt.Sprintf("the variance%s is %s to %s times the true one", of, number(f.Low), number(f.High))
	default:
		f.Text = fmt.Sprintf("the rank histogram%s has no wave higher than %.0f%%", of, 100*min(max(-f.Low, f.High), 2))
		if q.reach() >= 1 {
			f.Text = fmt.Sprintf("the rank histogram%s may have a wave of %.0f%%", of, 100*min(max(-f.Low, f.High), 2))
		}
	}
	f.Text += q.part.where()
	return f
}

func (t *trial) of(v *view) string {
	switch {
	case v.coordinate < 0:
		return " of " + v.what
	case t.dim() > 1:
		return " of " + v.name
	}
	return ""
}

func (p *part) where() string {
	switch {
	case p.isWhole():
		return ""
	case p.low == p.high:
		return fmt.Sprintf(" where %s is %.6g", p.cut.along, p.low)
	}
	// Enough digits to tell the ends apart.
	digits := 2 + int(math.Log10(max(-p.low, p.high, p.high-p.low)/(p.high-p.low))+0.5)
	return fmt.Sprintf(" where %s is from %s to %s", p.cut.along, rounded(p.low, digits), rounded(p.high, digits))
}

func (v *view) worstTenth(p *part) string {
	shares := histogram(v.rows, p.rows, 10)
	worst := floats.MaxIdx(shares)
	if least := floats.MinIdx(shares); math.Sqrt(0.1)-math.Sqrt(shares[least]) > math.Sqrt(shares[worst])-math.Sqrt(0.1) {
		worst = least
	}
	place := fmt.Sprintf("between the model's %d%% and %d%% quantiles", 10*worst, 10*worst+10)
	switch worst {
	case 0:
		place = "below the model's 10% quantile"
	case 9:
		place = "above the model's 90% quantile"
	}
	return fmt.Sprintf("%.0f%% of the responses %s", 100*shares[worst], place)
}

// histogram returns the share of some rows' ranks in each of some equal bins. A rank is spread evenly over its share of the pool.
func histogram(rows []row, among []int32, bins int) []float64 {
	shares := make([]float64, bins)
	for _, i := range among {
		low, high := float64(rows[i].below)*float64(bins), float64(rows[i].upTo)*float64(bins)
		for bin := int(low); float64(bin) < high && bin < bins; bin++ {
			shares[bin] += (min(high, float64(bin+1)) - max(low, float64(bin))) / (high - low)
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// number writes a ratio or a distance as precisely as it can be known.
func number(x float64) string {
	if 0.1 <= x && x < 10 {
		return fmt.Sprintf("%.2f", x)
	}
	return rounded(x, 2)
}

// rounded keeps some significant digits, and avoids an exponent for numbers of ordinary size.
func rounded(x float64, digits int) string {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	if size := math.Abs(short); size >= 1e12 || size < 1e-4 {
		return strconv.FormatFloat(short, 'g', -1, 64)
	}
	return strconv.FormatFloat(short, 'f', -1, 64)
}
