package chart

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/mechanism"
)

func span(n int, lo, hi float64) []float64 { return floats.Span(make([]float64, n), lo, hi) }

func apply(x []float64, fn func(float64) float64) (y []float64) {
	for _, v := range x {
		y = append(y, fn(v))
	}
	return y
}

// gallery draws made-up data in every kind of layer.
func gallery() map[string]*Figure {
	rng := rand.New(rand.NewPCG(1, 1))
	t, x, levels := floats.LogSpan(make([]float64, 65), 1e-3, 10), span(60, -3, 3), span(10, 0.5, 0.95)
	bump := func(size float64) []float64 {
		return apply(t, func(t float64) float64 { return size * (0.1 + t) * math.Exp(-t) })
	}
	around := func(scale float64, fn func(float64) float64) Spread {
		shifted := func(by float64) []float64 { return apply(x, func(x float64) float64 { return scale*fn(x) + by }) }
		return Spread{X: x, Mean: shifted(0), Lo: shifted(-1), Hi: shifted(1)}
	}
	square := func(x float64) float64 { return 1 + x*x }
	cloud := func(n int) (xs, ys []float64) {
		xs = span(n, -3, 3)
		return xs, apply(xs, func(x float64) float64 { return math.Sin(x) + 0.5*rng.NormFloat64() })
	}
	summaries, profiles, coverage := map[string]mechanism.Summary{}, map[string]Spread{}, map[string][]float64{}
	for name, s := range map[string]float64{"EM": 1, "ExpInt": 1.005, "PF-ODE": 1.5, "PF-ODE (no dropout)": 0.8} {
		summaries[name] = mechanism.Summary{Time: t, Gap: bump(s),
			AUC: mechanism.Totals{Transport: s, Remainder: s / 2, Residual: 0.02}}
		profiles[name], coverage[name] = around(s, square), apply(levels, func(l float64) float64 { return math.Pow(l, 1/s) })
	}
	var z, walks [][]float64
	for _, t := range t {
		z = append(z, apply(x, func(y float64) float64 { return y * math.Exp(-t-y*y/2) }))
		walk := 0.0
		walks = append(walks, apply(x, func(float64) float64 { walk += rng.NormFloat64(); return walk }))
	}
	orders := New("∇ σ² δ ϑ ⟨A⟩ ∈ ℝ 10⁻³", "steps K", "error").LogX().LogY().HLine("floor", 1e-5)
	steps := []float64{8, 16, 32, 64, 128, 256}
	for i, name := range []string{"DDPM", "DDIM", "DPM-2", "MC Dropout", "DeepHetero", "mine"} {
		orders.Marked(name, steps, apply(steps, func(k float64) float64 { return math.Pow(k, -0.5*float64(i+1)) }))
	}
	px, py := cloud(1000)
	var clouds []*Figure
	for i := range 9 {
		cx, cy := cloud(7500)
		name := []string{"EM", "ExpInt", "PF-ODE"}[i%3]
		clouds = append(clouds, New(name, "x", "y").Points(name, cx, cy))
	}
	return map[string]*Figure{
		"single": VarianceProfile("Variance profile", x, apply(x, square), profiles).Note("Made-up data."),
		"results": Grid(2, GapPaths("Gap", summaries), MechanismBars("Mechanisms", summaries),
			Calibration("Calibration", levels, coverage),
			Contributions("Contributions", mechanism.Decomposition{Time: t, Gap: bump(3),
				Contribution: mechanism.Parts{Transport: bump(4), Injection: bump(0), Remainder: bump(-1), Residual: bump(0)}}),
		).Letters().Title("Ready-made charts").Note("Made-up data, with a note that is long enough to need a second line, " +
			"since notes name the budget, the number of runs, the grid and the units of every figure."),
		"kinds": Grid(3, orders, Intervals("Intervals", "EM", around(1, math.Sin), px, py),
			New("Density", "y", "density").Density("EM", py, 30).
				Curve("truth", func(y float64) float64 { return 0.4 * math.Exp(-y*y/2) }, -3, 3).VLine("", 0),
			New("Signed heat", "t", "y").SignedHeat("score error", t, x, z).LogX().ReverseX(),
			New("Heat", "t", "y").Heat("density", t, x, z).ColorRange(0, 0.5).LogX(),
			New("Trajectories", "t", "y").Trajectories("PF-ODE", x, walks).YRange(-12, 12),
			New("Ellipses", "y₁", "y₂").Ellipse("ExpInt", []float64{0, 0}, [][]float64{{1, 0.8}, {0.8, 1}}).
				Ellipse("oracle", []float64{0, 0}, [][]float64{{1, -0.3}, {-0.3, 2}}),
			MechanismBars("Bars on a log axis, under a title that wraps", summaries).LogY(),
			New("Tiny values", "x", "y").Points("mine", []float64{1e6, 2e6, 4e6}, []float64{1e-7, 3e-7, -2e-7}),
		).Letters(),
		"clouds": Grid(3, clouds...).ShareY(),
	}
}

// Set CHART_GALLERY to a folder to keep the pictures.
func TestGalleryIsSmallAndReproducible(t *testing.T) {
	dir := cmp.Or(os.Getenv("CHART_GALLERY"), t.TempDir())
	for name, f := range gallery() {
		for ext, render := range map[string]func() ([]byte, error){".png": f.PNG, ".pdf": f.PDF} {
			path := filepath.Join(dir, name+ext)
			if err := f.Save(path); err != nil {
				t.Fatal(err)
			}
			saved, _ := os.ReadFile(path)
			if again, err := render(); err != nil || !bytes.Equal(saved, again) {
				t.Errorf("%s differs when drawn again (error: %v)", name+ext, err)
			}
			if limit := map[string]int{".png": 300_000, ".pdf": 1_000_000}[ext]; len(saved) > limit {
				t.Errorf("%s takes %d bytes", name+ext, len(saved))
			}
		}
	}
}

// A cell that saves a figure draws it in both formats, so these times are part of every rerun.
func BenchmarkRender(b *testing.B) {
	figures := gallery()
	for _, name := range []string{"single", "kinds", "clouds"} {
		for format, render := range map[string]func() ([]byte, error){"PNG": figures[name].PNG, "PDF": figures[name].PDF} {
			b.Run(name+"/"+format, func(b *testing.B) {
				for b.Loop() {
					if _, err := render(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
