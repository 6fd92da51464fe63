package inspected

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/description"
	"github.com/varpath/varpath/internal/scheduler"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

var draws = flag.Int("draws", 0, "try every description on this many sets of rows, and not a quarter of them on one set")

// seeds returns those of one case's rows.
func seeds(name string) (all []int) {
	if *draws == 0 && crc32.ChecksumIEEE([]byte(name))%4 == 0 {
		return []int{0}
	}
	for seed := range *draws {
		all = append(all, seed)
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// law gives the weight, the mean and the standard deviation of each Gaussian at an x from −1 to 1.
type law func(x float64) [][3]float64

var laws = map[string]law{
	"a Gaussian":    func(x float64) [][3]float64 { return [][3]float64{{1, x / 2, 0.5}} },
	"a sharp law":   func(x float64) [][3]float64 { return [][3]float64{{1, 1.7 * x, 0.1 + 0.05*x}} },
	"a mixture":     func(x float64) [][3]float64 { return [][3]float64{{0.3, x/2 - 0.7, 0.35}, {0.7, x/2 + 0.4, 0.5}} },
	"an unscaled y": func(x float64) [][3]float64 { return [][3]float64{{1, 3 + 4*x, 2}} },
}

// rows draws from a law, whose noise is multiplied by a factor and shifted.
func (l law) rows(n int, factor, shift float64, seed int) (rows dataset.Set) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	for range n {
		x := 2*random.Float64() - 1
		parts := l(x)
		part := parts[len(parts)-1]
		if random.Float64() < parts[0][0] {
			part = parts[0]
		}
		rows.X = append(rows.X, []float64{x})
		rows.Y = append(rows.Y, []float64{part[1] + part[2]*(shift+factor*random.NormFloat64())})
	}
	return rows
}

// flaw is added to a network's output, in units of its target's spread.
type flaw func(at denoise.Level, y float64) float64

var flaws = map[string]flaw{
	"no flaw": func(denoise.Level, float64) float64 { return 0 },
	// Under the noise head, an ODE sampler's variance is then many times too large.
	"a flat score at high noise": func(at denoise.Level, y float64) float64 {
		return -0.2 * y / math.Hypot(at.Alpha, at.Sigma) / (1 + math.Pow(4/denoise.Ratio(at), 4))
	},
	"waves": func(at denoise.Level, y float64) float64 {
		return 0.3 * math.Sin(y/math.Hypot(at.Alpha, at.Sigma)+math.Log(denoise.Ratio(at)))
	},
}

// network is the law's exact network for a training, but for a flaw.
func (l law) network(levelAt func(time float64) denoise.Level, f flaw) denoise.Plain {
	run := func(time float64, ys []float64, x [][]float64) ([]float64, error) {
		at := levelAt(time)
		output := make([]float64, len(ys))
		for i, y := range ys {
			total := 0.0
			for _, part := range l(x[i][0]) {
				mean, variance := part[1], part[2]*part[2]
				spread := at.Alpha*at.Alpha*variance + at.Sigma*at.Sigma
				offset := y - at.Alpha*mean
				chance := part[0]*math.Exp(-offset*offset/spread/2)/math.Sqrt(spread) + 1e-200
				output[i] += chance * (at.Clean*(mean+at.Alpha*variance*offset/spread) + at.Noise*at.Sigma*offset/spread)
				total += chance
			}
			output[i] = output[i]/total + f(at, y)*math.Hypot(at.Clean, at.Noise)
		}
		return output, nil
	}
	return denoise.Plain{Length: 1, Condition: func(x []float64) ([]float64, error) { return x, nil }, Run: run}
}

// described reads "PROCESS HEAD TIME-SCALE", or "BETAS PREDICTION TIME-SCALE" for a scheduler.
func described(text string) *network {
	n := &network{options: Options{Given: func(string) bool { return false }}, scale: dataset.Identity(1)}
	must(fmt.Sscan(text, &n.options.Process, &n.options.Head, &n.options.TimeScale))
	if !slices.Contains(processNames, n.options.Process) {
		s := must(scheduler.New(map[string]any{"_class_name": scheduler.DDPM, "beta_schedule": n.options.Process,
			"prediction_type": n.options.Head}))
		n.scheduler = &s
	}
	return n
}

func (n *network) levelAt(time float64) denoise.Level {
	time /= n.options.TimeScale
	if n.scheduler != nil {
		return n.scheduler.LevelAt(max(0, min(time, 999)))
	}
	method := must(n.options.solving(nil))
	if method.Process.Reversed {
		time = 1 - time
	}
	// A real network answers at any time, if not well.
	return must(method.LevelAt(max(1e-7, min(time, method.Process.From))))
}

func check(ctx context.Context, l law, f flaw, trained, given string, rows dataset.Set, ySD float64) error {
	n := described(given)
	n.network = l.network(described(trained).levelAt, f)
	n.scale.SD[0] = ySD
	return n.check(progress.With(ctx, nil), rows)
}

var trainings = []string{"vp noise 1000", "cosine v 1", "ve denoiser 1", "ou score 1", "flow velocity 1", "cfm velocity 1",
	"linear epsilon 1", "squaredcos_cap_v2 sample 1"}

func TestARightlyDescribedModelIsNeverStopped(t *testing.T) {
	tried := 0
	for _, training := range trainings {
		for lawName, l := range laws {
			for flawName, f := range flaws {
				for _, seed := range seeds(training + lawName + flawName) {
					// The rows' variance is up to 25 times the model's or a 25th of it, and their mean up to 3 sd away.
					// Each seed takes the next of those.
					calibrations := [][3]float64{{300, 1, 0}, {300, 5, 0}, {300, 0.2, 0}, {30, 2, 0}, {300, 1, 3}, {300, 0.5, -1}}
					c := calibrations[(seed+len(training)+len(lawName)+len(flawName))%len(calibrations)]
					rows := l.rows(int(c[0]), c[1], c[2], seed)
					for _, set := range []dataset.Set{rows, {X: rows.X}} {
						tried++
						if err := check(t.Context(), l, f, training, training, set, 1); err != nil {
							t.Errorf("%s, %s with %s, rows %g (%d): %v", training, lawName, flawName, c, len(set.Y), err)
						}
					}
				}
			}
		}
	}
	t.Logf("%d checks", tried)
}

func TestAWrongDescriptionIsNamed(t *testing.T) {
	tried := 0
	for _, c := range []struct {
		trained, given, option string
		// withoutRows says that the network alone must show it.
		withoutRows bool
	}{
		{"vp noise 1", "vp v 1", "--head noise", true},
		{"vp v 1", "vp noise 1", "--head v", true},
		{"vp denoiser 1", "vp noise 1", "--head denoiser", true},
		{"vp noise 1", "vp score 1", "--head noise", true},
		{"vp score 1", "vp noise 1", "--head score", true},
		{"flow velocity 1", "flow noise 1", "--head velocity", true},
		{"flow velocity 1", "flow v 1", "--head velocity", true},
		{"cfm velocity 1", "flow velocity 1", "--process cfm", true},
		{"flow velocity 1", "cfm velocity 1", "--process flow", true},
		{"cosine noise 1", "vp noise 1", "--process cosine", false},
		{"vp noise 1", "cosine noise 1", "--process vp", false},
		{"vp noise 1", "flow noise 1", "--process vp", false},
		{"ou score 1", "vp score 1", "--process ou", false},
		{"ou score 1", "ve score 1", "--process ou", false},
		{"vp noise 1000", "vp noise 1", "--time-scale 1000", true},
		{"vp noise 1", "vp noise 1000", "--time-scale 1", false},
		{"vp noise 100", "vp noise 1000", "--time-scale 100", false},
		{"cfm velocity 1000", "flow velocity 1", "--process cfm and --time-scale 1000", false},
		{"linear v_prediction 1", "linear epsilon 1", `"prediction_type": "v_prediction"`, true},
		{"squaredcos_cap_v2 epsilon 1", "linear epsilon 1", `"beta_schedule": "squaredcos_cap_v2"`, false},
		{"linear epsilon 0.001", "linear epsilon 1", "--time-scale 0.001", false},
	} {
		for name, l := range laws {
			for _, seed := range seeds(c.trained + c.given + name) {
				rows := l.rows(200, 1, 0, seed)
				sets := []dataset.Set{rows}
				if c.withoutRows {
					sets = append(sets, dataset.Set{X: rows.X})
				}
				for _, set := range sets {
					tried++
					var misfit description.Misfit
					err := check(t.Context(), l, flaws["no flaw"], c.trained, c.given, set, 1)
					names := func(option string) bool { return strings.HasPrefix(option+" ", c.option+" ") }
					if !errors.As(err, &misfit) || !slices.ContainsFunc(misfit.Options, names) {
						t.Errorf("%s as %s, %s (%d rows): got %v", c.trained, c.given, name, len(set.Y), misfit.Options)
					}
				}
			}
		}
	}
	t.Logf("%d checks", tried)
}

func TestAWrongScaleOfYIsNamed(t *testing.T) {
	tried := 0
	for name, l := range laws {
		for _, sd := range []float64{0.01, 0.4, 2.5, 100} {
			for seed := range max(1, *draws) {
				tried++
				var misfit description.Misfit
				err := check(t.Context(), l, flaws["no flaw"], "vp noise 1", "vp noise 1", l.rows(400, 1, 0, seed), sd)
				var mean, suggested float64
				if errors.As(err, &misfit) {
					_, _ = fmt.Sscanf(misfit.Options[0], "about --y-mean %g --y-sd %g", &mean, &suggested)
				}
				if !(math.Abs(suggested-1) < 0.15) {
					t.Errorf("%s with --y-sd %g: got %v", name, sd, err)
				}
			}
		}
	}
	t.Logf("%d checks", tried)
}
