package measure

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// awkward has a jump, a spike that is narrower than a span, and two modes. Its score is too flat in the tails.
func awkward(t *testing.T) (Truth, chain.Problem) {
	task := oracle.Task{Name: "awkward", Max: 1, Law: func(x float64) oracle.Law {
		mean, apart := math.Sin(6*x), 0.0
		if math.Abs(x-0.203) < 0.004 {
			mean = -1
		} else if x > 0.5 {
			apart = x
		}
		return oracle.Mix([]float64{0.7, 0.3}, oracle.Normal(mean-apart, 0.4), oracle.Normal(mean+apart, 0.4))
	}}
	truth := Truth{task, dataset.Identity(1)}
	score := task.Score(truth.Scale).Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.Sub(y, graph.Tanh(y)), 0.1) })
	grid, err := ou.Schedule{}.Grid(24)
	if err != nil {
		t.Fatal(err)
	}
	return truth, chain.Problem{Score: score, Solvers: solver.Paper(), Grid: grid, Inputs: task.Inputs(400)}
}

func TestSamplesFromTheLawsHaveTheWalksStatistics(t *testing.T) {
	const samples = 4000
	truth, p := awkward(t)
	laws, err := truth.FinalLaws(t.Context(), p, samples)
	if err != nil || len(laws.X) == 0 || len(laws.X) > len(p.Inputs)/3 {
		t.Fatalf("there are laws at %d inputs: %v", len(laws.X), err)
	}
	draws := Draws{Samples: samples, Repetitions: 1}
	drawn, _, err := draws.Repeat(t.Context(), p, laws, 1)
	walked, _, walkErr := draws.Repeat(t.Context(), p, FinalLaws{}, 1)
	if err != nil || walkErr != nil {
		t.Fatal(err, walkErr)
	}
	// Each statistic is a mean over samples, so the difference between the two ways has a known standard error.
	for name, of := range map[string]func(z float64) float64{
		"mean":     func(z float64) float64 { return z },
		"variance": func(z float64) float64 { return z * z },
		"skew":     func(z float64) float64 { return z * z * z },
		"coverage": func(z float64) float64 { return math.Floor(min(math.Abs(z)/1.5, 1)) },
	} {
		for s, method := range p.Solvers {
			var errs []float64
			for i := range p.Inputs {
				centre, sd := stat.MeanStdDev(slices.Concat(drawn[s][i], walked[s][i]), nil)
				moments := func(ys []float64) (mean, variance float64) {
					values := make([]float64, len(ys))
					for n, y := range ys {
						values[n] = of((y - centre) / sd)
					}
					return stat.MeanVariance(values, nil)
				}
				first, firstVar := moments(drawn[s][i])
				second, secondVar := moments(walked[s][i])
				errs = append(errs, (first-second)/math.Sqrt((firstVar+secondVar)/samples))
			}
			bias, spread := stat.MeanStdDev(errs, nil)
			if worst := max(slices.Max(errs), -slices.Min(errs)); !(math.Abs(bias) < 0.25 && spread < 1.2 && worst < 5) {
				t.Errorf("%s's %s differs by %.2f ± %.2f standard errors, and at worst by %.1f", method.Name, name, bias, spread, worst)
			}
		}
	}
}

func TestSamplesWalkWhereThatIsCheaper(t *testing.T) {
	truth, p := awkward(t)
	if laws, err := truth.FinalLaws(t.Context(), p, 40); err != nil || len(laws.X) > 0 {
		t.Errorf("for few samples there are laws at %d inputs: %v", len(laws.X), err)
	}
	p.Score = p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.Sub(y, graph.Tanh(y)), 0.3) })
	if laws, err := truth.FinalLaws(t.Context(), p, 4000); err != nil || len(laws.X) > 0 {
		t.Errorf("for long tails there are laws at %d inputs: %v", len(laws.X), err)
	}
}
