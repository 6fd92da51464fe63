package explorer_test

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/explorer"
	"github.com/varpath/varpath/internal/explorer/export"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

var wide = flag.Bool("wide", false, "compare every shipped network with chain.Exact at many states")

const checkout = "../.."

var paperSolvers = []string{"EM", "ExpInt", "PF-ODE"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func trueModel(task oracle.Task) explorer.Model {
	return explorer.Model{Task: task.Name, XScale: dataset.Identity(1), YScale: dataset.Identity(1)}
}

// everywhere paints the whole plane.
func everywhere(mend bool) explorer.Stroke {
	stroke := explorer.Stroke{Mend: mend}
	for y := -explorer.Reach; y <= explorer.Reach; y++ {
		stroke.Points = append(stroke.Points, [2]float64{0, y}, [2]float64{5, y}, [2]float64{0, y})
	}
	return stroke
}

func TestTheForwardPassIsTheGraphsForEveryShippedNetwork(t *testing.T) {
	times, ys := []float64{0.001, 0.07, 1.3, 20}, []float64{-60, -2.2, 0, 0.4, 3.7}
	for _, score := range export.Scores {
		for _, task := range score.Tasks {
			run := must(score.Run(t.Context(), checkout, task))
			engine := must(explorer.NewEngine(must(export.Model(run))))
			inputs := task.Inputs(3)
			want := must(chain.Evaluate(t.Context(), run.Network.Score(), inputs, times, ys)).Score
			for i, x := range inputs {
				for j, time := range times {
					for n, y := range ys {
						got, want := engine.Network(x[0], time, y), want[i][j][n]
						if !(math.Abs(got-want) < 1e-3*(1+math.Abs(want))) {
							t.Errorf("%s, %s at x = %g, t = %g, y = %g: got %g, want %g", score.ID, task.Name, x, time, y, got, want)
						}
					}
				}
			}
		}
	}
}

func TestAPlantedErrorMatchesItsClosedForm(t *testing.T) {
	// The ODE's log variance gains size·∫dt/v_t, and with v_t = 1 + (v − 1)·e^(−t) that integral is log(e^t + v − 1).
	const x, size, horizon = 0.85, 0.05, 10.0
	v := oracle.Sine.Var(x)
	want := math.Pow((math.Exp(horizon)+v-1)/(math.Exp(ou.DefaultDelta)+v-1), size)
	state := explorer.State{
		X: x, Steps: 128, Horizon: horizon, Solvers: []string{"PF-ODE"}, Size: size, Strokes: []explorer.Stroke{everywhere(false)},
	}
	ode := must(must(explorer.NewEngine(trueModel(oracle.Sine))).Frame(state)).Chains[0]
	if got := ode.Var[0] / ode.OracleVar[0]; !(math.Abs(got/want-1) < 1e-3) {
		t.Errorf("the error multiplies the variance by %g, want %g", got, want)
	}
}

func TestMendingEverywhereLeavesTheOracleChain(t *testing.T) {
	run := must(export.Scores[0].Run(t.Context(), checkout, oracle.Sine))
	state := explorer.State{
		X: 0.85, Steps: 32, Horizon: 10, Solvers: paperSolvers, Size: 0.3, Strokes: []explorer.Stroke{everywhere(false), everywhere(true)},
	}
	for _, c := range must(must(explorer.NewEngine(must(export.Model(run)))).Frame(state)).Chains {
		if !(math.Abs(c.Var[0]/c.OracleVar[0]-1) < 1e-9) {
			t.Errorf("%s ends at %g, and its oracle chain at %g", c.Solver, c.Var[0], c.OracleVar[0])
		}
	}
}

func TestThePicturesHoldTheExactLawsAndTheParts(t *testing.T) {
	const x, height = 0.85, 2 * explorer.Reach / explorer.Bins
	run := must(export.Scores[0].Run(t.Context(), checkout, oracle.Sine))
	state := explorer.State{X: x, Steps: 64, Horizon: 10, Solvers: paperSolvers}
	frame := must(must(explorer.NewEngine(must(export.Model(run)))).Frame(state))
	problem := chain.Problem{Score: run.Network.Score(), Solvers: solver.Paper(), Grid: frame.Grid, Inputs: dataset.Rows(x)}
	exact := must(chain.Exact(t.Context(), problem, chain.Quadrature{Final: true}))

	distance := func(picture explorer.Picture, cdf func(float64) float64) (total float64) {
		for bin, density := range picture[:explorer.Bins] {
			low := float64(bin)*height - explorer.Reach
			total += math.Abs(float64(density)*height-(cdf(low+height)-cdf(low))) / 2
		}
		return total
	}
	truth := oracle.Sine.Law(x).Standardize(run.Data.YScale).Diffuse(ou.DefaultDelta)
	if d := distance(frame.TrueDensity, truth.CDF); !(d < 0.001) {
		t.Errorf("the truth's picture is %g from its law in total variation", d)
	}
	for n, c := range frame.Chains {
		law := exact[n].Final[0]
		d := distance(c.Density, law.CDF)
		t.Logf("%s: the picture is %.4f from the exact law in total variation", c.Solver, d)
		if !(d < 0.04) {
			t.Errorf("%s: that is too far", c.Solver)
		}
		if want := law.CDF(-explorer.Reach) + 1 - law.CDF(explorer.Reach); !(math.Abs(c.Outside-want) < 1e-4) {
			t.Errorf("%s: %g lies outside, want %g", c.Solver, c.Outside, want)
		}
		var outsideVar float64
		for j, y := range law.Y {
			if offset := y - exact[n].Means()[0]; math.Abs(y) > explorer.Reach {
				outsideVar += law.Weight[j] * offset * offset / exact[n].Vars()[0]
			}
		}
		if !(math.Abs(c.OutsideVar-outsideVar) < 0.01) {
			t.Errorf("%s: %g of the variance lies outside, want %g", c.Solver, c.OutsideVar, outsideVar)
		}
		var first float64
		for _, value := range c.Map[state.Steps*explorer.Bins:] {
			first += float64(value) * height
		}
		if want := c.Parts[state.Steps]; !(math.Abs(first-want) < 0.02*math.Abs(want)+1e-6) {
			t.Errorf("%s: the first step's column of the map sums to %g, and its part is %g", c.Solver, first, want)
		}
	}
}

func TestExtremeStatesGiveNumbersOrNameTheFailure(t *testing.T) {
	var all []string
	for _, method := range explorer.Solvers {
		all = append(all, method.Name)
	}
	network := must(export.Model(must(export.Scores[0].Run(t.Context(), checkout, oracle.Sine))))
	failed, finished := 0, 0
	for _, model := range []explorer.Model{network, trueModel(oracle.Bimodal)} {
		engine := must(explorer.NewEngine(model))
		for _, steps := range []int{1, 2, 16} {
			for _, horizon := range []float64{1, explorer.MaxHorizon} {
				for _, size := range []float64{-1, 0, 1} {
					state := explorer.State{X: 0.25, Steps: steps, Horizon: horizon, Solvers: all, Size: size}
					state.Strokes = []explorer.Stroke{everywhere(false)}
					for _, c := range must(engine.Frame(state)).Chains {
						if c.Failure != "" {
							failed++
							continue
						}
						finished++
						numbers := slices.Concat(c.Mean, c.Var, c.OracleVar, c.Parts, c.Paths)
						if err := dataset.CheckRow(numbers, len(numbers)); err != nil || !(slices.Min(c.Var) > 0) {
							t.Errorf("%s on %s, K = %d, T = %g, size %g: %v, %g", c.Solver, model.Task, steps, horizon, size, err, c.Var)
						}
					}
				}
			}
		}
	}
	if failed == 0 || finished == 0 {
		t.Errorf("%d chains failed and %d finished, and there should be some of each", failed, finished)
	}
}

func TestBadInputIsRefusedByName(t *testing.T) {
	engine := must(explorer.NewEngine(trueModel(oracle.Sine)))
	for want, state := range map[string]explorer.State{
		"x = 2":     {X: 2, Steps: 8, Horizon: 10},
		"K = 999":   {Steps: 999, Horizon: 10},
		"K = 0":     {Horizon: 10},
		"no solver": {Steps: 8, Horizon: 10, Solvers: []string{"UniPC"}},
	} {
		if _, err := engine.Frame(state); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	model := must(export.Model(must(export.Scores[0].Run(t.Context(), checkout, oracle.Sine))))
	model.Network.Weights = model.Network.Weights[4:]
	if _, err := explorer.NewEngine(model); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a network that is cut short gave %v", err)
	}
	_, err := export.Scores[0].Run(t.Context(), t.TempDir(), oracle.Sine)
	if err == nil || !strings.Contains(err.Error(), "trains nothing") {
		t.Errorf("a network that is not shipped gave %v", err)
	}
}

func TestEveryNetworkAgreesWithExact(t *testing.T) {
	if !*wide {
		t.Skip("it takes over a minute: pass -wide")
	}
	var errs []float64
	refused, failed := 0, 0
	for _, score := range export.Scores {
		for _, task := range score.Tasks {
			run := must(score.Run(t.Context(), checkout, task))
			engine := must(explorer.NewEngine(must(export.Model(run))))
			for _, state := range []explorer.State{{Steps: 64, Horizon: 10}, {Steps: 96, Horizon: 14}, {Steps: 16, Horizon: 6}} {
				for _, x := range task.Inputs(7) {
					state.X, state.Solvers = x[0], paperSolvers
					frame := must(engine.Frame(state))
					problem := chain.Problem{Score: run.Network.Score(), Solvers: solver.Paper(), Grid: frame.Grid, Inputs: [][]float64{x}}
					exact, err := chain.Exact(t.Context(), problem, chain.Quadrature{})
					if err != nil {
						refused++
						continue
					}
					for n, c := range frame.Chains {
						if c.Failure != "" {
							failed++
							continue
						}
						off := math.Abs(c.Var[0]/exact[n].Vars()[0] - 1)
						errs = append(errs, off)
						if off > 0.02 {
							t.Logf("%s, %s, %s at %+v is off by %.3f", score.ID, task.Name, c.Solver, state, off)
						}
					}
				}
			}
		}
	}
	slices.Sort(errs)
	n := len(errs)
	t.Logf("%d chains: median %.4f, 99%% %.4f, worst %.4f. Exact refused %d states, and %d chains failed.",
		n, errs[n/2], errs[n*99/100], errs[n-1], refused, failed)
	if errs[n*99/100] > 0.02 {
		t.Error("more than one chain in a hundred is off by over 2%")
	}
}
