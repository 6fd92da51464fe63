package process_test

import (
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/process"
)

// posterior returns E[Y₀ | y] and E[Z | y] for Y = α·Y₀ + σ·Z, by Bayes's rule and with no score.
func posterior(law oracle.Law, alpha, sigma, y float64) (clean, noise float64) {
	total := 0.0
	for _, c := range law {
		mean, variance := c.Mean[0], c.Cov[0][0]
		spread, offset := alpha*alpha*variance+sigma*sigma, y-alpha*mean
		chance := c.Weight * math.Exp(-offset*offset/spread/2) / math.Sqrt(spread)
		total, clean, noise = total+chance, clean+chance*(mean+alpha*variance*offset/spread), noise+chance*sigma*offset/spread
	}
	return clean / total, noise / total
}

func TestEveryHeadGivenItsExactAnswerGivesTheOracle(t *testing.T) {
	answers := map[process.Head]func(alpha, sigma, y, clean, noise float64) float64{
		process.Score:      func(_, sigma, _, _, noise float64) float64 { return -noise / sigma },
		process.Noise:      func(_, _, _, _, noise float64) float64 { return noise },
		process.MinusNoise: func(_, _, _, _, noise float64) float64 { return -noise },
		process.Denoiser:   func(_, _, _, clean, _ float64) float64 { return clean },
		process.V:          func(alpha, sigma, _, clean, noise float64) float64 { return alpha*noise - sigma*clean },
		process.Velocity:   func(_, _, _, clean, noise float64) float64 { return noise - clean },
		process.EDM: func(alpha, sigma, y, clean, _ float64) float64 { // D = c_skip·y + c_out·F, at σ_data = 1
			r := sigma / alpha
			return (clean - y/alpha/(1+r*r)) / (r / math.Sqrt(1+r*r))
		},
	}
	task, times, ys := oracle.Bimodal, []float64{1e-3, 0.05, 1, 4, 10}, []float64{-2, -0.3, 0, 0.8, 1.7}
	want, err := chain.Evaluate(t.Context(), task.Score(dataset.Identity(1)), task.Inputs(3), times, ys)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range process.All() {
		for head, answer := range answers {
			model := adapt.Func(func(s, y float64, x []float64) float64 {
				clean, noise := posterior(task.Law(x[0]), p.Alpha(s), p.Sigma(s), y)
				return answer(p.Alpha(s), p.Sigma(s), y, clean, noise)
			})
			got, err := chain.Evaluate(t.Context(), p.Score(head, model), task.Inputs(3), times, ys)
			if err != nil {
				t.Fatal(err)
			}
			for i := range want.Score {
				for j, time := range times {
					for k, score := range want.Score[i][j] {
						slope := want.Slope[i][j][k]
						if !(math.Abs(got.Score[i][j][k]-score) < 1e-9 && math.Abs(got.Slope[i][j][k]-slope) < 1e-4*(1+math.Abs(slope))) {
							t.Errorf("%s, %s at t = %g: got %g and the slope %g, want %g and %g",
								p.Name, head, time, got.Score[i][j][k], got.Slope[i][j][k], score, slope)
						}
					}
				}
			}
		}
	}
}

func TestTheMapToOUHasItsClosedForms(t *testing.T) {
	for _, c := range []struct {
		p       process.Process
		s, t, c float64
	}{{process.OU, 3, 3, 1}, {process.VE, 2, math.Log(5), math.Sqrt(5)}, {process.Flow, 0.5, math.Ln2, math.Sqrt(0.5)}} {
		time, scale, err := c.p.ToOU(c.s)
		back, _, backErr := c.p.FromOU(c.t)
		if err != nil || backErr != nil || !(math.Abs(time-c.t)+math.Abs(scale-c.c)+math.Abs(back-c.s) < 1e-13) {
			t.Errorf("%s: t = %g, c = %g, s = %g (%v, %v)", c.p.Name, time, scale, back, err, backErr)
		}
	}
}

func TestATimePastTheEndIsRefused(t *testing.T) {
	short := process.VE
	short.End = 80
	if _, _, err := short.FromOU(10); err == nil || !strings.Contains(err.Error(), "does not reach") {
		t.Errorf("got %v", err)
	}
	if _, _, err := process.Flow.ToOU(1); err == nil || !strings.Contains(err.Error(), "α > 0") {
		t.Errorf("got %v", err)
	}
}

// A process that is given only Alpha and Sigma finds the rest numerically, which is the reference here.
func TestTheClosedFormsMatchDifferencesAndBisection(t *testing.T) {
	for _, p := range append(process.All(), process.CFM, process.LinearVP(0.01, 10), process.ExponentialVE(0.01, 50)) {
		bare := process.Process{Alpha: p.Alpha, Sigma: p.Sigma, End: p.End}
		for _, s := range []float64{p.To, p.From / 7, p.From / 2, p.From} {
			dAlpha, dSigma := p.Derivatives(s)
			wantAlpha, wantSigma := bare.Derivatives(s)
			if miss := math.Hypot(dAlpha-wantAlpha, dSigma-wantSigma); !(miss < 1e-6*math.Hypot(dAlpha, dSigma)) {
				t.Errorf("%s at %g: the derivatives are %g and %g, want %g and %g", p.Name, s, dAlpha, dSigma, wantAlpha, wantSigma)
			}
			time, _, _ := p.ToOU(s)
			back, _, err := p.FromOU(time)
			bisected, _, _ := bare.FromOU(time)
			if err != nil || !(math.Abs(back/s-1) < 1e-9 && math.Abs(bisected/s-1) < 1e-9) {
				t.Errorf("%s: the time %g comes back as %g and %g (%v)", p.Name, s, back, bisected, err)
			}
		}
	}
}

func TestAnEditedProcessDoesNotKeepItsOldClosedForms(t *testing.T) {
	p := process.VE
	p.Sigma = math.Sqrt
	_, dSigma := p.Derivatives(4)
	s, _, err := p.FromOU(math.Log(5))
	if err != nil || !(math.Abs(dSigma-0.25) < 1e-9 && math.Abs(s-4) < 1e-9) {
		t.Errorf("σ′ = %g and s = %g (%v)", dSigma, s, err)
	}
}

func TestCFMCountsTimeFromTheNoise(t *testing.T) {
	task := oracle.Bimodal
	model := adapt.Func(func(time, y float64, x []float64) float64 {
		data, noise := posterior(task.Law(x[0]), time, 1-time, y)
		return data - noise
	})
	times, ys := []float64{0.01, 2}, []float64{0.4}
	got, err := chain.Evaluate(t.Context(), process.CFM.Score(process.Velocity, model), task.Inputs(1), times, ys)
	want, wantErr := chain.Evaluate(t.Context(), task.Score(dataset.Identity(1)), task.Inputs(1), times, ys)
	if err != nil || wantErr != nil {
		t.Fatal(err, wantErr)
	}
	for j := range times {
		if !(math.Abs(got.Score[0][j][0]-want.Score[0][j][0]) < 1e-9) {
			t.Errorf("got %g, want %g", got.Score, want.Score)
		}
	}
}
