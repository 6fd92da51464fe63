package study

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tinyLab's numbers mean nothing, but they move with every setting.
func tinyLab(t *testing.T) *Lab {
	lab := scratchLab(t)
	b := &lab.Budget
	for _, recipe := range []*scorenet.Recipe{&b.Network, &b.XsinxNetwork, &b.Calibrated, &b.Ablation} {
		*recipe = scorenet.Calibrated().WithSteps(3)
		recipe.Width, recipe.Depth, recipe.Frequencies, recipe.Batch, recipe.Clip, recipe.Horizon = 3, 1, 1, 4, 0.1, 2
	}
	b.Baselines = b.Baselines[1:]
	b.Baselines[0].Width, b.Baselines[0].Depth, b.Baselines[0].Steps = 3, 1, 3
	b.Sizes, b.Rule = oracle.Sizes{Train: 30, Validation: 4, Test: 6}, ou.StepRule{MinSteps: 6, MaxRatio: 100}
	b.Schedule.Horizon = 2
	b.Tasks, b.Runs, b.Samples, b.PathInputs = []oracle.Task{oracle.Xsinx, oracle.Sine}, 1, 5, 3
	return lab
}

func sixDigits(values ...any) string { return fmt.Sprintf("%.6g", values) }

// checkEdit holds what the lab gives after an edit to what it gives with no result stored, and says
// whether the edit changed the numbers.
func checkEdit(t *testing.T, what string, lab *Lab, before string, measure func(*Lab) string) (changed bool) {
	t.Helper()
	got, fresh := measure(lab), *lab
	fresh.store.Dir, fresh.store.Shipped = t.TempDir(), t.TempDir()
	for _, kind := range []string{"network", "baseline"} { // a test below covers their keys
		if err := os.Symlink(filepath.Join(lab.store.Dir, kind), filepath.Join(fresh.store.Shipped, kind)); err != nil {
			t.Fatal(err)
		}
	}
	want := measure(&fresh)
	if got != want {
		t.Errorf("after an edit to %s, the stored result is stale", what)
	}
	return want != before
}

func TestNoEditToTheBudgetGivesAStaleResult(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	everything := func(lab *Lab) string {
		b, all := lab.Budget, []any{}
		for _, task := range b.StudyTasks() {
			for _, o := range must(lab.Study(ctx, task, Sampled)) {
				o.Solvers[0].Panel, o.Solvers = nil, o.Solvers[:1]
				all = append(all, o)
			}
		}
		task := b.Tasks[0]
		return sixDigits(all, must(lab.Piece(ctx, task, 1, Exact)), must(lab.Trial(ctx, task, 1, b.Ablation)),
			must(lab.Shapes(ctx, task, 1)), must(lab.Intervene(ctx, task, 1, 1)))
	}
	recipe := func(r *scorenet.Recipe) { r.LearningRate *= 1 + random.Float64() }
	edits := map[string]func(*Budget){
		"Name":         func(b *Budget) { b.Name = "mine" },
		"Reading":      func(b *Budget) { b.Reading = "mine" },
		"Tasks":        func(b *Budget) { b.Tasks = []oracle.Task{oracle.Xsinx, oracle.Curve} },
		"Solvers":      func(b *Budget) { b.Solvers = []solver.Solver{solver.EM, solver.ExpInt, solver.DDIM} },
		"Steps":        func(b *Budget) { b.Steps = 7 + random.IntN(3) },
		"Sizes":        func(b *Budget) { b.Sizes.Test++ },
		"Runs":         func(b *Budget) { b.Runs++ },
		"FixedSplits":  func(b *Budget) { b.FixedSplits = true },
		"ReadingSeed":  func(b *Budget) { b.ReadingSeed, b.FixedSplits = 5, true },
		"Seed":         func(b *Budget) { b.Seed = random.Uint64() },
		"Network":      func(b *Budget) { recipe(&b.Network) },
		"XsinxNetwork": func(b *Budget) { recipe(&b.XsinxNetwork) },
		"Calibrated":   func(b *Budget) { recipe(&b.Calibrated) },
		"Ablation":     func(b *Budget) { recipe(&b.Ablation) },
		"Baselines":    func(b *Budget) { b.Baselines = append(b.Baselines[:0:0], b.Baselines[0].WithSteps(4)) },
		"Rule":         func(b *Budget) { b.Rule.MinSteps += 1 + random.IntN(3) },
		"Schedule":     func(b *Budget) { b.Schedule.Rho = 5 + random.Float64() },
		"ClipMoves":    func(b *Budget) { b.ClipMoves = true },
		"Samples":      func(b *Budget) { b.Samples += 1 + random.IntN(3) },
		"Repetitions":  func(b *Budget) { b.Repetitions++ },
		"PathInputs":   func(b *Budget) { b.PathInputs++ },
	}
	base := tinyLab(t)
	before := everything(base)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Budget]()) {
		edit, lab := edits[field.Name], *base
		if edit == nil {
			t.Fatalf("no edit tries the field %s", field.Name)
		}
		edit(&lab.Budget)
		if label := field.Name == "Name" || field.Name == "Reading"; checkEdit(t, field.Name, &lab, before, everything) == label {
			t.Errorf("the edit to %s should change the numbers unless it is a label", field.Name)
		}
	}
}

func TestNoLocalEditToATaskOrASolverGivesAStaleResult(t *testing.T) {
	random, lab := rand.New(rand.NewPCG(2, 2)), tinyLab(t)
	grid, data := must(lab.Budget.Grid()), must(lab.Budget.Data(oracle.Sine, 1))
	// Edits sit on inputs and times that are really used, and are far thinner than any grid of probes.
	used := append(oracle.Sine.Inputs(lab.Budget.PathInputs), data.Train.X[0], data.Test.X[0])
	for n, unit := range []float64{1, 1e-30, 1, 1e-30, 1, 1e30} {
		lab.Budget.Solvers = nil
		task := oracle.Task{Name: "mine", Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(unit*x, unit) }}
		piece := func(lab *Lab) string {
			f := must(lab.Piece(t.Context(), task, 1, Exact)).Solvers[0]
			return sixDigits(f.Scores, f.Var, f.Accounting)
		}
		before, law, x, half := piece(lab), task.Law, used[n%4][0], math.Pow(10, -3-6*random.Float64())
		task.Law = func(at float64) oracle.Law {
			if math.Abs(at-x) < half {
				return oracle.Normal(unit*at, 2*unit)
			}
			return law(at)
		}
		if !checkEdit(t, fmt.Sprintf("the task at x = %g, in units of %g", x, unit), lab, before, piece) {
			t.Error("the task's edit changed nothing")
		}

		before, time, edited := piece(lab), grid[1+random.IntN(grid.Steps())], solver.EM
		edited.Step = func(s solver.Field, t, next, y float64) float64 {
			if t == time {
				y *= 1.001
			}
			return solver.EM.Step(s, t, next, y)
		}
		lab.Budget.Solvers = []solver.Solver{edited, solver.ExpInt, solver.PFODE}
		if !checkEdit(t, fmt.Sprint("EM at t = ", time), lab, before, piece) {
			t.Error("the solver's edit changed nothing")
		}
	}
}

func TestNoLocalEditToAScoreGivesAStaleResult(t *testing.T) {
	random, lab := rand.New(rand.NewPCG(3, 3)), scratchLab(t)
	network := must(tinyLab(t).Run(t.Context(), oracle.Sine, 1)).Network
	p := chain.Problem{Score: network.Score(), Solvers: []solver.Solver{solver.DPM2}, Grid: must(ou.Schedule{}.Grid(8)),
		Inputs: oracle.Sine.Inputs(40)}
	// Computing would compile every edited graph, so this asks whether the store would compute.
	recomputes := func(score ou.Score) (computed bool) {
		must(Remember(t.Context(), lab, "variances", []any{p.With(score)}, func() (bool, error) { computed = true; return true, nil }))
		return computed
	}
	if !recomputes(p.Score) || recomputes(network.Score()) {
		t.Fatal("an unchanged score must be computed once")
	}
	for n := range 60 {
		edited, name := p.Score, []string{"t", "y", "x", "a large constant", "a weight", "the condition"}[n%6]
		middle, half := random.Float64(), math.Pow(10, -1-5*random.Float64())
		from, to := middle-half, middle+half
		switch name {
		case "a large constant":
			table := make([]float64, 100)
			table[random.IntN(len(table))] = middle
			edited = edited.Plus(func(_, y *graph.Node) *graph.Node { return graph.ReduceAllSum(graph.Const(y.Graph(), table)) })
		case "a weight":
			other := *network
			other.Weights = append(other.Weights[:0:0], other.Weights...)
			other.Weights[random.IntN(len(other.Weights))] += float32(1e-4 * (1 + middle))
			edited = other.Score()
		case "the condition":
			at := p.Inputs[random.IntN(len(p.Inputs))][0]
			edited.Condition = func(x []float64) ([]float64, error) {
				if x[0] == at {
					x = []float64{at + (to - from)}
				}
				return p.Score.Condition(x)
			}
		default:
			edited.Graph = func(q ou.Query) *graph.Node {
				v := map[string]*graph.Node{"t": q.T, "y": q.Y, "x": q.PerRow(q.X)}[name]
				inside := graph.LogicalAnd(graph.GreaterThan(v, graph.Const(v.Graph(), from)),
					graph.LessThan(v, graph.Const(v.Graph(), to)))
				return graph.Add(p.Score.Graph(q), graph.ConvertDType(inside, q.Y.DType()))
			}
		}
		if !recomputes(edited) || recomputes(edited) {
			t.Errorf("edit %d, to %s, must be computed once", n, name)
		}
	}
}

func TestEverySettingOfARecipeChangesItsNetworksKey(t *testing.T) {
	lab, data := scratchLab(t), must(oracle.Sine.Draw(oracle.Sizes{Train: 8, Validation: 2, Test: 2}, 1))
	base := tinyLab(t).Budget.Network
	must(lab.Train(t.Context(), data, base))
	for i, field := range reflect.VisibleFields(reflect.TypeFor[scorenet.Recipe]()) {
		recipe := base
		switch v := reflect.ValueOf(&recipe).Elem().Field(i); v.Kind() {
		case reflect.Int:
			v.SetInt(v.Int() + 1)
		case reflect.Uint64:
			v.SetUint(v.Uint() + 1)
		case reflect.Float64:
			v.SetFloat(v.Float() + 1e-6)
		case reflect.Bool:
			v.SetBool(!v.Bool())
		case reflect.Struct:
			v.Field(0).SetString("other")
		default:
			v.SetString("other")
		}
		if must(lab.Stored(t.Context(), data, recipe)) != nil {
			t.Errorf("another %s finds the same network", field.Name)
		}
	}
	if must(lab.Stored(t.Context(), data, base)) == nil {
		t.Error("the network is not found")
	}
}

func TestATaskAmongThePartsCountsInItsOwnUnits(t *testing.T) {
	lab := scratchLab(t)
	for _, sd := range []float64{1e-30, 2e-30} {
		task := oracle.Task{Name: "tiny", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(0, sd) }}
		if got := must(Remember(t.Context(), lab, "noise", []any{task}, func() (float64, error) { return sd, nil })); got != sd {
			t.Errorf("the noise is %g, and the store says %g", sd, got)
		}
	}
}

func listen(t *testing.T) (context.Context, *string) {
	notices := new(string)
	return progress.With(t.Context(), func(e progress.Event) {
		if e.Notice != "" {
			*notices += e.Notice + "\n"
		}
	}), notices
}

func TestWhatCannotBeStoredIsComputedWithANotice(t *testing.T) {
	type partial struct{ Mean, spread float64 }
	lab := scratchLab(t)
	ctx, notices := listen(t)
	for range 2 {
		got := must(Remember(ctx, lab, "partial", nil, func() ([]partial, error) { return []partial{{1, 2}}, nil }))
		if got[0].spread != 2 || !strings.Contains(*notices, "unexported field spread") {
			t.Errorf("got %v, and the notices %q", got, *notices)
		}
	}

	// The two scores differ only in what a branch returns, which a graph's description leaves out.
	p := chain.Problem{Solvers: solver.Paper(), Grid: ou.Grid{1, 2}, Inputs: dataset.Rows(0.5)}
	for branch := range 2 {
		p.Score = oracle.Sine.Score(dataset.Identity(1)).Plus(func(t, _ *graph.Node) *graph.Node {
			choice := graph.NewClosure(t.Graph(), func(g *graph.Graph) []*graph.Node {
				return []*graph.Node{graph.Const(g, 0.0), graph.Const(g, 1.0)}[branch:][:1]
			})
			return graph.If(graph.GreaterThan(t, graph.ZerosLike(t)), choice, choice)[0]
		})
		if got := must(Remember(ctx, lab, "branch", []any{p}, func() (int, error) { return branch, nil })); got != branch {
			t.Errorf("branch %d has the result of branch %d", branch, got)
		}
	}
	if !strings.Contains(*notices, "a branch") {
		t.Errorf("the notices are %q", *notices)
	}
}

func TestTheStepRulesNoticeIsAboutAGridThatRan(t *testing.T) {
	for _, c := range []struct {
		budget, ran int
		breaks      bool
	}{{32, 32, true}, {100, 100, false}, {32, 64, false}} {
		lab := scratchLab(t)
		lab.Budget = Standard()
		lab.Budget.Steps = c.budget
		ctx, notices := listen(t)
		for range 2 {
			must(Remember(ctx, lab, "nothing", []any{must(ou.Schedule{}.Grid(c.ran))}, func() (int, error) { return 1, nil }))
		}
		if must(lab.Budget.Grid()).Steps() != c.budget || (strings.Count(*notices, "breaks the step rule") == 1) != c.breaks {
			t.Errorf("%+v gave the notices %q", c, *notices)
		}
	}
	if got := must(ou.StepRule{MinSteps: 32}.Grid(ou.Schedule{})).Steps(); got != 53 {
		t.Errorf("the step rule's floor of 32 gives %d steps, want 53", got)
	}
}

func TestTheLabelShowsEveryChange(t *testing.T) {
	b := Standard().Under(LogNoise)
	if b.Label() != "standard, log-noise reading" || !reflect.DeepEqual(b.Under(Dropout).Under(LogNoise), Standard()) {
		t.Errorf("the label is %q, and under the dropout reading the budget is %+v", b.Label(), b.Under(Dropout))
	}
	b.Steps, b.Solvers, b.Tasks, b.Samples = 32, []solver.Solver{solver.DDIM}, []oracle.Task{oracle.Sine}, 50
	if want := "standard, log-noise reading (changed: solvers DDIM; tasks Sine-Hetero; K = 32; Samples = 50)"; b.Describe() != want {
		t.Errorf("got %q, want %q", b.Describe(), want)
	}
	defer func(original solver.Solver) { solver.PFODE = original }(solver.PFODE)
	if solver.PFODE.Step = solver.DDIM.Step; Standard().Label() != "standard, log-noise reading (changed)" {
		t.Error("replacing a solver's variable leaves the label as it was")
	}
}

func TestRaisingAnExperimentsVersionReachesWhatItStoresOnItsWay(t *testing.T) {
	lab, code := scratchLab(t), 1
	e := Experiment[int, int]{Name: "outer", Version: 1, Measure: func(ctx context.Context, _ int, _ Run) (int, error) {
		return remember(ctx, shared(ctx), shared(ctx).local(), "inner", nil, func() (int, error) { return code, nil })
	}}
	must(e.On(t.Context(), lab, Subject{Task: oracle.Sine, Number: 1}, 0))
	e.Version, code = 2, 2
	if got := must(e.On(t.Context(), lab, Subject{Task: oracle.Sine, Number: 1}, 0)); got != 2 {
		t.Error("version 2 was given the inner result of version 1")
	}
}

func TestAStoredResultIsDescribedByWhatMadeIt(t *testing.T) {
	lab := scratchLab(t)
	lab.Budget.Steps, lab.Budget.Solvers = 9, []solver.Solver{solver.DDIM}
	p := must(lab.Problem(must(lab.Run(t.Context(), oracle.Curve, 2)), dataset.Rows(1)))
	learned := must(lab.Exact(t.Context(), p, chain.Quadrature{}))
	lab.Budget.Steps, lab.Budget.Solvers = 0, nil
	for size, name := range map[float64]string{0.3: "+ 0.3·y", -0.1: "− 0.1·y"} {
		planted := oracle.Curve.Score(dataset.Identity(1)).Plant(size, "y", func(_, y *graph.Node) *graph.Node { return y })
		want := "DDIM with K = 9, T = 10. Curve-Hetero: dropout network (smoke budget), run 2; true score " + name + "."
		for range 2 {
			if got := chain.Describe(learned, must(lab.Exact(t.Context(), p.With(planted), chain.Quadrature{}))); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}
