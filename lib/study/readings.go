package study

import (
	"fmt"
	"strings"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// The readings that the course uses.
var (
	// LogNoise draws times evenly in log ϑ, and has dropout after the last layer. It was chosen from [Readings]
	// by fitting Tables 1 and 10. It is the default.
	LogNoise = candidate("log-noise", scorenet.EvenInLogNoise, scorenet.AfterLast)
	// Literal is the closest to the printed text: even times, and dropout after every layer of the trunk.
	Literal = candidate("literal", scorenet.EvenInTime, scorenet.AfterEvery)
	// Dropout has even times, dropout after the first layer, and fresh data for each run.
	Dropout = Reading{Name: "dropout", DropoutAt: scorenet.AfterFirst}
	// SNR keeps the printed objective, weights it by SNR^γ, and has the horizon T = 20. It was fixed before its
	// networks were trained, as a prediction of the paper's tables, and must not be changed. [Lab.Prediction] tests it.
	SNR = Reading{
		Name: "snr", Times: scorenet.EvenInTime, TrainedTo: 20, Weight: scorenet.SNRWeight, DropoutAt: scorenet.AfterLast,
		Schedule: ou.Schedule{Horizon: 20}, FixedSplits: true, Seed: 1 << 32, Small: true, Thinning: 8,
	}
	// SNRControl is SNR with the weight ϑ^(2γ) on the score's error. It shows whether the weight is needed.
	SNRControl = SNR.with("-control", func(r *Reading) { r.Weight, r.Thinning = scorenet.ScoreWeight, 0 })
)

// Readings returns Dropout, and then the search's candidates in the order in which they were listed.
func Readings() []Reading {
	even := candidate("even-last", scorenet.EvenInTime, scorenet.AfterLast)
	noise := candidate("noise", scorenet.EvenInNoise, scorenet.AfterLast)
	unweighted := LogNoise.with("-unweighted", func(r *Reading) { r.Weight = ignoringGamma(0) })
	noiseWeight := LogNoise.with("-noise-weight", func(r *Reading) { r.Weight = ignoringGamma(1) })
	longer := LogNoise.with("-longer", func(r *Reading) { r.Batch = 128 })
	return []Reading{
		Dropout,

		// The times, the dropout and the weight.
		Literal,
		even,
		even.with("-to-3", func(r *Reading) { r.TrainedTo = 3 }),
		candidate("log-time", scorenet.EvenInLogTime, scorenet.AfterLast),
		noise,
		LogNoise,
		candidate("log-noise-none", scorenet.EvenInLogNoise, ""),
		candidate("log-noise-first", scorenet.EvenInLogNoise, scorenet.AfterFirst),
		unweighted,

		// Around the best of those. Another start needs no new network.
		noiseWeight,
		candidate("noise-first", scorenet.EvenInNoise, scorenet.AfterFirst),
		LogNoise.from(15), noise.from(20), LogNoise.from(11), LogNoise.from(12), noiseWeight.from(12), noise.from(15),
		noise.with("-15", func(r *Reading) { r.TrainedTo, r.Schedule.Horizon = 15, 15 }),

		// The best with twice the examples, and with the solvers' settings changed.
		longer, longer.from(11), longer.from(12),
		LogNoise.with("-clipped", func(r *Reading) { r.ClipMoves = true }),
		LogNoise.with("-log-grid", func(r *Reading) { r.Schedule.Spacing = ou.Logarithmic }),
		candidate("even-first", scorenet.EvenInTime, scorenet.AfterFirst),
	}
}

func candidate(name string, times scorenet.TimeLaw, dropout scorenet.Placement) Reading {
	return Reading{Name: name, Times: times, DropoutAt: dropout, FixedSplits: true, Small: true}
}

// ignoringGamma weights the score's error by ϑ^(2·power), whatever the tables say.
func ignoringGamma(power float64) func(float64) scorenet.Weight {
	return func(float64) scorenet.Weight { return scorenet.ScoreWeight(power) }
}

func (r Reading) with(suffix string, change func(*Reading)) Reading {
	r.Name += suffix
	change(&r)
	return r
}

func (r Reading) from(horizon float64) Reading {
	return r.with(fmt.Sprint("-from-", horizon), func(r *Reading) { r.Schedule.Horizon = horizon })
}

// ReadingNamed returns the reading with a name: one of [Readings], "snr" or "snr-control".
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
