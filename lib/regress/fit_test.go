package regress

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/progress"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var near = expect.Near

func noise(n int) (values []float64) {
	for random := rand.New(rand.NewPCG(1, 2)); len(values) < n; {
		values = append(values, random.NormFloat64())
	}
	return values
}

// branches is y = 5000 + 100·(x ± 1 + 0.2·noise): no law with one peak fits it.
func branches(n int, seed uint64) *Table {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), Column{Name: "x"}, Column{Name: "y"}
	for range n {
		v := 2 * random.Float64()
		x.Numbers = append(x.Numbers, v)
		y.Numbers = append(y.Numbers, 5000+100*(v+float64(2*random.IntN(2)-1)+0.2*random.NormFloat64()))
	}
	return must(FromColumns(Format{}, x, y))
}

func TestFitLearnsTwoBranchesAndSurvivesSaving(t *testing.T) {
	model := must(Fit(t.Context(), branches(800, 1), Settings{Targets: []string{"Y"}, Effort: 0.4}))
	scores := must(model.Evaluate(t.Context(), branches(200, 2), Solving{}))[0]
	// The true law has the NLL log(2·20·√(2πe)) = 5.11, and the best Gaussian 6.04.
	near(t, "NLL", scores.NLL, 5.11, 0.3)
	near(t, "coverage", scores.Coverage, 0.95, 0.04)
	near(t, "RMSE", scores.RMSE, 102, 5)

	at := must(FromColumns(Format{}, Column{Name: "x", Numbers: []float64{1, -1e90, math.NaN()}}))
	before := must(model.Predict(t.Context(), at, Solving{Samples: 5}))
	law := before[0].Laws[0]
	near(t, "lower quartile", law.Quantile(0.25), 5000, 12)
	near(t, "upper quartile", law.Quantile(0.75), 5200, 12)
	if gap, peak := law.Density(5100), law.Density(5200); !(gap < peak/10) {
		t.Errorf("the density is %g between the branches and %g on one", gap, peak)
	}
	if wild := before[1].Laws[0]; !(wild.Mean() < 0 && wild.SD() > 1e6) || math.IsInf(wild.Mean()-wild.SD(), 0) {
		t.Errorf("at a wild input the mean is %g and the SD %g, want the trend to go on, uncertain and finite", wild.Mean(), wild.SD())
	}

	path := filepath.Join(t.TempDir(), "new folder", "model")
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	for i, after := range must(must(Load(path)).Predict(t.Context(), at, Solving{Samples: 5})) {
		if !slices.Equal(after.Samples[0], before[i].Samples[0]) || after.Laws[0].Mean() != before[i].Laws[0].Mean() {
			t.Errorf("row %d: the reloaded model draws %v, and the fitted one %v", i, after.Samples, before[i].Samples)
		}
	}
}

func TestAnInterruptedFitResumesToTheSameModel(t *testing.T) {
	data, settings := branches(MinRows, 1), Settings{Targets: []string{"y"}, Effort: 0.02, Seed: 7}
	want := must(must(Fit(t.Context(), data, settings)).MarshalBinary())

	settings.Checkpoints = t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := Fit(progress.With(ctx, func(e progress.Event) {
		if strings.Contains(e.Task, "diffusion") && e.Done >= 5 {
			interrupt()
		}
	}), data, settings)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted fit returned %v", err)
	}

	var events sync.Map
	resumed := must(Fit(progress.With(t.Context(), func(e progress.Event) {
		events.Store(e.Task+strings.Split(e.Notice, " at step")[0], true)
	}), data, settings))
	if _, again := events.Load("training the mean of y"); again {
		t.Error("a finished stage was trained again")
	}
	if _, said := events.Load("Resuming the diffusion of y"); !said || !bytes.Equal(must(resumed.MarshalBinary()), want) {
		t.Errorf("the fit did not resume (said so: %v), or gave another model", said)
	}
	err = filepath.WalkDir(settings.Checkpoints, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && must(entry.Info()).Size() > 0 {
			t.Errorf("the finished fit left %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	ctx, data, y := t.Context(), branches(20, 1), []string{"y"}
	constant := must(FromColumns(Format{}, Column{Name: "x", Numbers: noise(20)}, Column{Name: "y", Numbers: make([]float64, 20)}))
	second := func(_ any, err error) error { return err }
	model, rows := fixture(t)
	for phrase, err := range map[string]error{
		"0 targets":           second(Fit(ctx, data, Settings{})),
		`"height"`:            second(Fit(ctx, data, Settings{Targets: []string{"height"}})),
		"effort -1":           second(Fit(ctx, data, Settings{Targets: y, Effort: -1})),
		"no table":            second(Fit(ctx, nil, Settings{Targets: y})),
		"only 9 rows":         second(Fit(ctx, branches(9, 1), Settings{Targets: y})),
		"nothing to learn":    second(Fit(ctx, constant, Settings{Targets: y})),
		"the model is empty":  second(new(Model).Predict(ctx, data, Solving{})),
		"number of samples":   second(model.Predict(ctx, rows, Solving{Samples: -1})),
		"the number of steps": second(model.Predict(ctx, rows, Solving{Steps: MaxSteps + 1})),
	} {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

func TestSplitsAreTheStandardOnes(t *testing.T) {
	// The yacht table has 308 rows, and these are the first test rows of its published split 0.
	if got, want := table.StandardOrder(308, 0)[277:282], []int{121, 115, 286, 216, 264}; !slices.Equal(got, want) {
		t.Errorf("the test rows start %v, want %v", got, want)
	}
	if slices.Equal(table.StandardOrder(308, 0), table.StandardOrder(308, 1)) {
		t.Error("two splits are the same")
	}
	if train, test, err := branches(308, 1).Split(0); err != nil || train.Len() != 277 || test.Len() != 31 {
		t.Errorf("the split is not into 277 and 31 rows: %v", err)
	}
}

// With one input of few values, a held-out mean gives its own row's target away. A fit must not learn from that.
func TestRowsWithEqualInputsKeepTheirSpread(t *testing.T) {
	group, y := Column{Name: "group"}, Column{Name: "y", Numbers: noise(120)}
	for i := range y.Numbers {
		group.Text = append(group.Text, "level "+string(rune('a'+i%6)))
		y.Numbers[i] += float64(i % 6)
	}
	data := must(FromColumns(Format{}, group, y))
	model := must(Fit(t.Context(), data, Settings{Targets: []string{"y"}, Effort: 0.5}))
	for _, p := range must(model.Predict(t.Context(), must(data.Select([]int{0, 1, 2, 3, 4, 5})), Solving{})) {
		near(t, "SD within a group", p.Laws[0].SD(), 1.1, 0.45)
	}
}
