package figure

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/preview"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

func TestAFigureIsShownUnfinishedOnlyWhileMoreRunsAreComputed(t *testing.T) {
	const first, second, finished = "A first picture, from one run", "A picture from 2 runs", ""
	for name, c := range map[string]struct {
		stored, used int
		want         []string
	}{
		"nothing is stored":    {0, 3, []string{first, second, finished}},
		"one run is stored":    {1, 3, []string{first, finished}},
		"all are stored":       {3, 3, nil},
		"it uses one run only": {0, 1, nil},
		"it uses two runs":     {0, 2, []string{first, finished}},
	} {
		lab := &study.Lab{Budget: study.Smoke()}
		lab.Budget.Runs = 3
		counter := Figure{Name: "counter", Draw: func(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
			runs := min(lab.Budget.Runs, c.used)
			for ; c.stored < runs; c.stored++ {
				progress.Report(ctx, progress.Event{Task: "measuring", Done: 1, Total: 1})
			}
			return chart.New("", "", "").Line(fmt.Sprint("runs: ", runs), []float64{0, 1}, []float64{0, 1}), nil
		}}
		var shown []string
		ctx := preview.With(t.Context(), func(picture *chart.Figure) { shown = append(shown, picture.Text()) })
		picture, err := counter.Update(ctx, lab)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(shown, c.want, strings.Contains) {
			t.Fatalf("%s: shown %q, want %q", name, shown, c.want)
		}
		for n, words := range shown {
			if last := n == len(shown)-1; last && words != picture.Text() || !last && !strings.Contains(words, fmt.Sprint("runs: ", n+1)) {
				t.Errorf("%s: picture %d says %q", name, n+1, words)
			}
		}
		if plain, _ := counter.Update(t.Context(), lab); picture.Text() != plain.Text() {
			t.Errorf("%s: the finished picture says %q, and without previews %q", name, picture.Text(), plain.Text())
		}
	}
}
