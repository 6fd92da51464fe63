package study

import (
	"fmt"
	"strings"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// The readings that the course uses.
var (
	// Literal is the closest to the printed text: even times, and dropout after every layer of the trunk.
	Literal = candidate("literal", scorenet.EvenInTime, scorenet.AfterEvery)
	// Dropout has even times, dropout after the first layer, and fresh data for each run. A lab starts with it.
	Dropout = Reading{Name: "dropout", DropoutAt: scorenet.AfterFirst}
	// LogNoise draws times evenly in log ϑ, and has dropout after the last layer. It was chosen from [Readings]
	// by fitting Tables 1 and 10. The course and its figures use it.
	LogNoise = candidate("log-noise", scorenet.EvenInLogNoise, scorenet.AfterLast)
	// SNR keeps the printed objective, weights it by SNR^γ, and has the horizon T = 20. It was fixed before its
	// networks were trained, as a prediction of the paper's tables, and must not be changed.
	SNR = Reading{
		Name: "snr", TimeLaw: scorenet.EvenInTime, TrainedTo: 20, DropoutAt: scorenet.AfterLast, Weight: SNRWeight,
		Schedule: ou.Schedule{Horizon: 20}, FixedSplits: true, Seed: 1 << 32,
	}
	// SNRControl is SNR with the weight ϑ^(2γ) on the score's error. It shows whether the weight is needed.
	SNRControl = SNR.with("-control", func(r *Reading) { r.Weight = TableWeight })
)

// Readings returns every named reading: Dropout, and then the search's candidates in the order in which they were listed.
func Readings() []Reading {
	last := func(name string, law scorenet.TimeLaw) Reading { return candidate(name, law, scorenet.AfterLast) }
	even, noise, logNoise := last("even-last", scorenet.EvenInTime), last("noise", scorenet.EvenInNoise), LogNoise
	noiseWeight := logNoise.with("-noise-weight", func(r *Reading) { r.Weight = NoiseWeight })
	longer := logNoise.with("-longer", func(r *Reading) { r.Short.Batch *= 2 })
	return []Reading{
		Dropout,
		// The times, the dropout and the weight.
		Literal, even, even.with("-to-3", func(r *Reading) { r.TrainedTo = 3 }), last("log-time", scorenet.EvenInLogTime), noise, logNoise,
		candidate("log-noise-none", scorenet.EvenInLogNoise, ""),
		candidate("log-noise-first", scorenet.EvenInLogNoise, scorenet.AfterFirst),
		logNoise.with("-unweighted", func(r *Reading) { r.Weight = Unweighted }),
		// Around the best of those. Another start needs no new network.
		noiseWeight, candidate("noise-first", scorenet.EvenInNoise, scorenet.AfterFirst), logNoise.from(15), noise.from(20),
		logNoise.from(11), logNoise.from(12), noiseWeight.from(12), noise.from(15),
		noise.with("-15", func(r *Reading) { r.TrainedTo, r.Schedule.Horizon = 15, 15 }),
		// The best with twice the examples, and with the solvers' settings changed.
		longer, longer.from(11), longer.from(12),
		logNoise.with("-clipped", func(r *Reading) { r.StepClip = ClipMoves }),
		logNoise.with("-log-grid", func(r *Reading) { r.Schedule.Spacing = ou.Logarithmic }),
		candidate("even-first", scorenet.EvenInTime, scorenet.AfterFirst),
	}
}

func candidate(name string, law scorenet.TimeLaw, dropout scorenet.Placement) Reading {
	return Reading{Name: name, TimeLaw: law, DropoutAt: dropout, FixedSplits: true, Short: ShortRun{Width: 64, Steps: 9_000, Batch: 64}}
}

func (r Reading) with(suffix string, change func(*Reading)) Reading {
	r.Name += suffix
	change(&r)
	return r
}

func (r Reading) from(horizon float64) Reading {
	return r.with(fmt.Sprint("-from-", horizon), func(r *Reading) { r.Schedule.Horizon = horizon })
}

// ReadingNamed returns the one of [Readings] with a name.
func ReadingNamed(name string) (Reading, error) {
	var known []string
	for _, r := range append(Readings(), SNR, SNRControl) {
		if r.Name == name {
			return r, nil
		}
		known = append(known, r.Name)
	}
	return Reading{}, fmt.Errorf("unknown reading %q: use one of %s", name, strings.Join(known, ", "))
}
