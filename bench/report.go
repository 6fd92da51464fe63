package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/varpath/varpath/internal/backend"
)

// The plain network's arithmetic, in GFLOP: seven 128 × 128 blocks a row, three times over for a gradient,
// and four evaluations a step for the three solvers. A fast path does less, so its rate is an effective one.
const (
	rowWork    = 2 * (7*128*128 + 19*128) / 1e9
	updateWork = 3 * 8192 * rowWork
	studyWork  = 4 * studyInputs * studySamples * studySteps * rowWork
)

// pairs holds one kind of work's times, a pair for each round.
type pairs struct {
	key               string
	work              float64
	peer, ours, ratio []float64
	peak              float64
}

func (p *pairs) add(peer, ours, peak float64) {
	p.peer, p.ours, p.ratio, p.peak = append(p.peer, peer), append(p.ours, ours), append(p.ratio, peer/ours), max(p.peak, peak)
}

// sampling is the study's sampling at some of its inputs.
func sampling(inputs int, direct bool) job {
	return job{Inputs: inputs, Samples: studySamples, Steps: studySteps, Direct: direct}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func reportRatios(ctx context.Context, python string, rounds, directInputs int) error {
	train, direct, fast := &pairs{key: "train", work: updateWork}, &pairs{key: "sample_direct", work: studyWork},
		&pairs{key: "sample_fast", work: studyWork}
	wide, wideJob := &pairs{key: "8 columns", work: studyWork}, sampling(studyInputs, false)
	wideJob.Columns = 8
	var peerPeak, meanError, varianceError float64
	for round := range rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, rounds)
		var peer map[string]float64
		peak, err := spawn(ctx, &peer, python, "bench/jax_baseline.py", "--inputs", fmt.Sprint(studyInputs))
		if err != nil {
			return fmt.Errorf("the peer: %w", err)
		}
		ours, err := runAll(ctx, job{Updates: 60}, sampling(directInputs, true),
			sampling(studyInputs, false), wideJob)
		if err != nil {
			return err
		}
		peerSampling := peer["sample_em_s"] + peer["sample_expint_s"] + peer["sample_pf-ode_s"]
		train.add(peer["train_step_s"], ours[0].Seconds, ours[0].peak)
		direct.add(peerSampling, ours[1].Seconds*studyInputs/float64(directInputs), ours[1].peak)
		fast.add(peerSampling, ours[2].Seconds, ours[2].peak)
		wide.add(peerSampling, ours[3].Seconds, ours[3].peak)
		peerPeak = max(peerPeak, peak)
		meanError, varianceError = worstErrors(ours[2], ours[1])
	}

	status := backend.Describe()
	fmt.Printf("Backend %s, on a processor with %s. Matrix product: %s.\n", status.Name, backend.Instructions(),
		cmp.Or(status.Product, "the backend's own"))
	fmt.Printf("Medians of %d paired runs. The peer's peak memory is %.0f MB.\n\n", rounds, peerPeak)
	fmt.Printf("%-14s %9s %11s %6s %14s %13s %16s %8s\n", "work", "JAX (s)", "varpath (s)", "ratio", "range", "JAX GFLOP/s",
		"varpath GFLOP/s", "peak MB")
	ratios := map[string]float64{train.key: median(train.ratio), direct.key: median(direct.ratio), fast.key: median(fast.ratio)}
	for _, p := range []*pairs{train, direct, fast, wide} {
		fmt.Printf("%-14s %9.4g %11.4g %6.2f %14s %13.0f %16.0f %8.0f\n", p.key, median(p.peer), median(p.ours), median(p.ratio),
			fmt.Sprintf("%.2f to %.2f", slices.Min(p.ratio), slices.Max(p.ratio)), p.work/median(p.peer), p.work/median(p.ours), p.peak)
	}
	fmt.Printf("\nFast against direct sampling, at worst over %d inputs: the mean by %.2f%% of a standard deviation, the "+
		"variance by %.2f%%.\n",
		directInputs, 100*meanError, 100*varianceError)
	if err := json.NewEncoder(os.Stdout).Encode(ratios); err != nil {
		return err
	}
	if !(meanError <= 0.005 && varianceError <= 0.01) {
		return fmt.Errorf("fast sampling is outside its tolerances of 0.5%% and 1%%")
	}
	return nil
}

func runAll(ctx context.Context, jobs ...job) ([]timing, error) {
	timings := make([]timing, len(jobs))
	for i, j := range jobs {
		var err error
		if timings[i], err = j.run(ctx); err != nil {
			return nil, err
		}
	}
	return timings, nil
}

func reportScaling(ctx context.Context) error {
	fmt.Printf("%-7s %7s %8s %6s %8s %7s %8s\n", "path", "inputs", "samples", "steps", "seconds", "growth", "peak MB")
	for _, base := range []job{sampling(250, false), sampling(20, true)} {
		jobs := []job{base, base, base, base}
		jobs[1].Inputs, jobs[2].Samples, jobs[3].Steps = 10*base.Inputs, 10*base.Samples, 10*base.Steps
		timings, err := runAll(ctx, jobs...)
		if err != nil {
			return err
		}
		for i, t := range timings {
			fmt.Printf("%-7s %7d %8d %6d %8.2f %7.1f %8.0f\n", map[bool]string{false: "fast", true: "direct"}[base.Direct],
				jobs[i].Inputs, jobs[i].Samples, jobs[i].Steps, t.Seconds, t.Seconds/timings[0].Seconds, t.peak)
		}
	}
	return nil
}

func reportAlone(ctx context.Context) error {
	const directInputs = 4
	timings, err := runAll(ctx, job{Updates: 5}, sampling(directInputs, true),
		sampling(studyInputs, false))
	if err != nil {
		return err
	}
	fmt.Printf("Backend %s: %.3g s an update. The study's samples take %.0f s by the table, and %.0f s directly, scaled from %d inputs.\n",
		backend.Describe().Name, timings[0].Seconds, timings[2].Seconds, timings[1].Seconds*studyInputs/directInputs, directInputs)
	return nil
}
