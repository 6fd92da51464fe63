package figure

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/varpath/varpath/internal/preview"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/study"
)

func TestOnlyASlowFigureIsShownUnfinishedAndSaysSo(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	lab := &study.Lab{Budget: study.Smoke()}
	lab.Budget.Runs = 3
	counter := Figure{Name: "counter", Draw: func(_ context.Context, lab *study.Lab) (*chart.Figure, error) {
		return chart.New("", "", "").Line(fmt.Sprint("runs: ", lab.Budget.Runs), []float64{0, 1}, []float64{0, 1}), nil
	}}
	var shown []string
	ctx := preview.With(t.Context(), func(picture *chart.Figure) { shown = append(shown, picture.Text()) })

	patience = time.Hour
	quick, err := counter.Update(ctx, lab)
	if err != nil || len(shown) > 0 {
		t.Fatalf("a quick figure showed %q: %v", shown, err)
	}

	patience = -1
	slow, err := counter.Update(ctx, lab)
	if err != nil || len(shown) != 3 {
		t.Fatalf("a slow figure showed %q: %v", shown, err)
	}
	for n, words := range shown[:2] {
		if !strings.Contains(words, fmt.Sprintf("A first picture, from %d of 3 runs", n+1)) ||
			!strings.Contains(words, fmt.Sprint("runs: ", n+1)) {
			t.Errorf("picture %d says %q", n+1, words)
		}
	}
	if finished := []string{slow.Text(), shown[2]}; !slices.Equal(finished, []string{quick.Text(), quick.Text()}) {
		t.Errorf("the finished pictures say %q, and without previews %q", finished, quick.Text())
	}
}
