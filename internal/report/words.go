package report

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
)

// Summary gives the verdict, its notes, where the errors are made and the advice, for a report in some folder.
// With no folder, the advice names no flags.
func (r Report) Summary(folder string) []string {
	return slices.Concat([]string{r.Verdict.String()}, r.notes(), r.where(), r.advice(folder))
}

func (r Report) notes() []string {
	if r.mended {
		return append(slices.Clip(r.Verdict.Notes), "That is with --repair, so these rows must be other than those that it was fitted on. "+
			"No further remedy was sought.")
	}
	return r.Verdict.Notes
}

// where names the shortest stretch of time that makes three quarters of each fault in the mean or the variance.
func (r Report) where() (sentences []string) {
	coordinate, input := r.focus()
	if r.Curves == nil {
		return nil
	}
	curve, of := r.Curves[coordinate], ""
	if r.dim() > 1 {
		of = " of " + r.response(coordinate)
	}
	for _, kind := range []verdict.Kind{verdict.Variance, verdict.Mean} {
		if !slices.ContainsFunc(r.Verdict.Faults, func(f verdict.Finding) bool { return f.Kind == kind && f.Coordinate == coordinate }) {
			continue
		}
		path, among := curve.MeanError(), ""
		if kind == verdict.Variance {
			path = curve.Variance()
		}
		if kind == verdict.Variance && sureness(path) < sureEnd && input >= 0 {
			// The errors may cancel along the input.
			for g, third := range curve.Groups(3, byInput(input)) {
				if own := third.Variance(); sureness(own) > sureness(path) {
					path, among = own, fmt.Sprintf(" in the %s of %s", thirds[g], r.input(input))
				}
			}
		}
		if sureness(path) >= sureEnd {
			sentences = append(sentences, fmt.Sprintf("Three quarters of the error in the %s%s%s is made %s.",
				kind, of, among, r.stretch(curve, path)))
		}
	}
	return sentences
}

// sureEnd is the number of standard errors from which a curve's shape is more than noise.
const sureEnd = 4

func sureness(path []inspect.Estimate) float64 {
	end := path[len(path)-1]
	return math.Abs(end.Value) / max(end.Err, 1e-300)
}

func (r Report) stretch(curve inspect.Curve, path []inspect.Estimate) string {
	last := len(path) - 1
	from, to, best := last, 0, 1.0
	for high := range path {
		for low := range high {
			share := (path[high].Value - path[low].Value) / path[last].Value
			if share >= 0.75 && (high-low < from-to || high-low == from-to && share > best) {
				from, to, best = high, low, share
			}
		}
	}
	if !r.hasSampler() && to == 0 {
		return fmt.Sprintf("between the time %.4g and the end", curve.Time[from])
	}
	text := fmt.Sprintf("between the times %.4g and %.4g", curve.Time[from], curve.Time[to])
	if r.hasSampler() {
		text += fmt.Sprintf(", in %d of the %d steps", curve.Step[from]-curve.Step[to], curve.Step[last])
	}
	return text
}

func (r Report) advice(folder string) []string {
	if r.Verdict.Word != verdict.Faulty || r.mended {
		return nil
	}
	if len(r.Remedies) == 0 {
		return r.noRemedy()
	}
	best := r.Remedies[0]
	sentences := []string{fmt.Sprintf("Recommended: %s, the simplest remedy that does as well as any. It is sound on these rows%s, and %s.",
		described(best, folder), unseen(best), r.gain(best))}
	var others []string
	for _, t := range r.Remedies[1:] {
		others = append(others, described(t, folder))
	}
	if others != nil {
		sentences = append(sentences, "Also sound: "+strings.Join(others, "; ")+".")
	}
	return sentences
}

func (r Report) noRemedy() []string {
	sentences := []string{"No remedy was found: nothing that was tried earns the word sound."}
	helping := slices.DeleteFunc(slices.Clone(r.Tried), func(t remedy.Trial) bool { return !t.Helps() })
	if len(helping) == 0 {
		return append(sentences, fmt.Sprintf("Nor does any of it surely lower the %s.", r.scoreName()))
	}
	best := slices.MaxFunc(helping, func(a, b remedy.Trial) int { return cmp.Compare(a.Gain.Value, b.Gain.Value) })
	left := "it is still faulty"
	if best.Verdict.Word == verdict.Undecided {
		left = fmt.Sprintf("its verdict is undecided, and would take about %d rows", best.Verdict.RowsNeeded)
	}
	return append(sentences, fmt.Sprintf("The greatest gain is from %s, which %s, but %s.", best.Name, r.gain(best), left))
}

func unseen(t remedy.Trial) string {
	if t.File == "" {
		return ""
	}
	return ", each judged with a fit to others"
}

func described(t remedy.Trial, folder string) string {
	if folder == "" {
		return t.Name
	}
	if inSchedulerFile(t.Setting) {
		return t.Setting + " in the scheduler's file"
	}
	return fmt.Sprintf("%s (%s)", t.Name, setting(t, folder))
}

var plainWord = regexp.MustCompile(`^[\w./+-]+$`)

// setting says how to follow a trial. A path is quoted for the shell if it needs it.
func setting(t remedy.Trial, folder string) string {
	if t.File == "" {
		return t.Setting
	}
	path := filepath.Join(folder, t.File)
	if !plainWord.MatchString(path) {
		path = "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return "--repair " + path
}

func (r Report) scoreName() string {
	if r.dim() > 1 {
		return "energy score"
	}
	return "CRPS"
}

func (r Report) gain(t remedy.Trial) string {
	return fmt.Sprintf("changes the %s by %s", r.scoreName(), change(t))
}

func change(t remedy.Trial) string {
	if t.Failure != "" {
		return ""
	}
	return fmt.Sprintf("%+.1f%% ± %.1f%%", -100*t.Gain.Value, 100*t.Gain.Err)
}

func outcome(t remedy.Trial) string {
	switch {
	case t.Failure != "":
		return "Failed: " + t.Failure + "."
	case t.Verdict.Sound() && t.Harms():
		return t.Verdict.String() + " It scores worse, so it is no remedy."
	}
	return t.Verdict.String()
}

func word(t remedy.Trial) string {
	if t.Failure != "" {
		return "failed"
	}
	return string(t.Verdict.Word)
}

// Table lists the sampler, and each change that was tried.
func (r Report) Table() chart.Table {
	table := chart.Table{Title: "What was tried", Header: []string{"with", "verdict", "spread / skill", r.scoreName(), "its change"}}
	score := func(s verdict.Scores) float64 { return cmp.Or(s.Energy, s.CRPS) }
	table.Rows = [][]any{{"no change", string(r.Verdict.Word), r.Scores.SpreadSkill, score(r.Scores), nil}}
	for _, t := range r.Tried {
		if t.Failure != "" {
			table.Rows = append(table.Rows, []any{t.Name, word(t), nil, nil, nil})
			continue
		}
		table.Rows = append(table.Rows, []any{t.Name, word(t), t.Scores.SpreadSkill, score(t.Scores), change(t)})
	}
	return table
}
