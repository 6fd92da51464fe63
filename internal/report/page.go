package report

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/verdict"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"number":  func(x float64) string { return fmt.Sprintf("%.4g", x) },
}).Parse(pageText))

// page is what the template shows.
type page struct {
	Origin
	Verdict              verdict.Verdict
	Scores               verdict.Scores
	ScoreName            string
	Notes, Where, Advice []string
	Overall              []verdict.Finding
	Tried                []entry
	Remedies             []entry
	Ranks, Curves        []picture
	// Coordinate names the one whose curves are drawn, if there are several.
	Coordinate string
	HasSampler bool
	Repair     string
	Files      []fileNote
	Tolerance  struct{ Mean, Variance, Shape float64 }
}

// entry is one trial, for the page and for verdict.json.
type entry struct {
	Kind    remedy.Kind `json:"kind"`
	Name    string      `json:"name"`
	Setting string      `json:"setting"`
	File    string      `json:"file,omitempty"`
	Word    string      `json:"verdict"`
	Outcome string      `json:"summary"`
	Change  string      `json:"-"`
	Gain    float64     `json:"gain"`
	GainErr float64     `json:"gain_se"`
	PyTorch string      `json:"pytorch,omitempty"`
	Use     string      `json:"-"`
}

func (r Report) entries(trials []remedy.Trial, folder string) []entry {
	entries := []entry{}
	for _, t := range trials {
		e := entry{Kind: t.Kind, Name: t.Name, Setting: setting(t, folder), File: t.File, Word: word(t), Outcome: outcome(t),
			Change: change(t), Gain: t.Gain.Value, GainErr: t.Gain.Err}
		if t.Cures() {
			e.PyTorch, e.Use = r.pyTorch(t), r.use(t)
		}
		entries = append(entries, e)
	}
	return entries
}

// mostOverall is the most findings over all rows that the page lists. verdict.json has them all.
const mostOverall = 12

func (r Report) html(folder string, files []string) ([]byte, error) {
	p := page{Origin: r.Origin, Verdict: r.Verdict, Scores: r.Scores, ScoreName: r.scoreName(), Notes: r.notes(), Where: r.where(),
		Advice: r.advice(folder), Tried: r.entries(r.Tried, folder), HasSampler: r.hasSampler(), Repair: r.repairText()}
	p.Tolerance.Mean, p.Tolerance.Variance, p.Tolerance.Shape = verdict.MeanTolerance, verdict.VarianceTolerance, 100*verdict.ShapeTolerance
	if len(r.Verdict.Overall) <= mostOverall {
		p.Overall = r.Verdict.Overall
	}
	p.Remedies = slices.DeleteFunc(r.entries(r.Remedies, folder), func(e entry) bool { return e.PyTorch == "" })
	if j, _ := r.focus(); r.dim() > 1 {
		p.Coordinate = r.response(j)
	}
	for _, note := range fileNotes {
		if slices.Contains(files, note.Name) {
			p.Files = append(p.Files, note)
		}
	}
	var ranksErr, curvesErr error
	p.Ranks, ranksErr = render(r.drawRanks())
	p.Curves, curvesErr = render(r.drawCurves()...)
	var html bytes.Buffer
	err := errors.Join(ranksErr, curvesErr, pageTemplate.Execute(&html, p))
	return html.Bytes(), err
}

func (r Report) repairText() string {
	if !r.hasSampler() || r.mended {
		return ""
	}
	times := r.changedTimes()
	switch {
	case len(times) == 1:
		return fmt.Sprintf("The rows prove the score wrong at the time %.4g, and the repair changes it only there.", times[0])
	case len(times) > 1:
		return fmt.Sprintf("The rows prove the score wrong at %d of the %d times at which it is used, from %.4g to %.4g. "+
			"The repair changes it only there.", len(times), len(r.about.Asked), times[len(times)-1], times[0])
	case len(r.Tried) > 0 && r.Tried[len(r.Tried)-1].Kind == remedy.Repair:
		return "The repair of the score failed or did harm on rows that it was not fitted on, so its files change nothing."
	}
	return "At no time do the rows prove the score wrong in a way that the repair could mend, so its files change nothing."
}
