package inspected

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/description"
	"github.com/varpath/varpath/internal/scheduler"
	"github.com/varpath/varpath/lib/process"
)

// account is all that a user says about how a network was trained.
type account struct {
	options   Options
	scheduler *scheduler.Scheduler
	network   denoise.Network
	changes   []string
}

// edit is one likely correction of an account.
type edit struct {
	// option is how the user would make it.
	option string
	apply  func(*account)
	// rare edits are tried only by themselves.
	rare bool
}

// readings returns the user's description and its neighbours: those with one thing changed, and then those with two.
func (n *network) readings() (given description.Reading, neighbours []description.Reading) {
	own := account{options: n.options, scheduler: n.scheduler, network: n.network}
	given, _ = n.reading(own) // its samplers have been built
	add := func(edits ...edit) {
		changed := own
		for _, e := range edits {
			e.apply(&changed)
			changed.changes = append(changed.changes, e.option)
		}
		if reading, err := n.reading(changed); err == nil {
			neighbours = append(neighbours, reading)
		}
	}
	kinds := n.edits()
	for _, e := range slices.Concat(kinds...) {
		add(e)
	}
	for i, kind := range kinds {
		for _, first := range kind {
			for _, second := range slices.Concat(kinds[i+1:]...) {
				if !first.rare && !second.rare {
					add(first, second)
				}
			}
		}
	}
	return given, neighbours
}

// edits returns the corrections, by the thing that they change.
func (n *network) edits() [][]edit {
	kinds := [][]edit{n.processEdits(), n.headEdits()}
	if n.scheduler != nil {
		kinds = n.schedulerEdits()
	}
	if n.times == nil { // a table has its own times
		kinds = append(kinds, n.timeEdits(), n.swapEdits())
	}
	return kinds
}

func (n *network) processEdits() (edits []edit) {
	for _, name := range processNames {
		apply := func(a *account) {
			a.options.Process, a.options.Beta, a.options.Sigma = name, nil, nil
			a.options.Given = func(string) bool { return false } // --from and --to belong to the other process's time
		}
		if name != n.options.processName() {
			edits = append(edits, edit{option: "--process " + name, apply: apply, rare: name == "sub-vp" || name == "ve-exp"})
		}
	}
	if name := n.options.processName(); name == "vp" || name == "sub-vp" {
		for _, beta := range [][]float64{{0.1, 20}, {0.1, 10}, {0.01, 10}, {0.01, 5}, {0.1, 40}, {0.01, 2}} {
			edits = append(edits, edit{fmt.Sprintf("--beta %g,%g", beta[0], beta[1]), func(a *account) { a.options.Beta = beta }, true})
		}
	}
	return edits
}

func (n *network) headEdits() (edits []edit) {
	own, _ := n.options.head() // it has been checked
	heads := []process.Head{process.Noise, process.Velocity, process.V, process.Denoiser, process.Score, process.MinusNoise, process.EDM}
	for _, head := range heads {
		if head != own {
			edits = append(edits, edit{option: "--head " + string(head), apply: func(a *account) { a.options.Head = string(head) }})
		}
	}
	return edits
}

func (n *network) schedulerEdits() [][]edit {
	set := func(changes ...scheduler.Change) edit {
		changed, _ := n.scheduler.With(changes...) // only its wording is used
		return edit{option: changed.Setting() + " in the scheduler's file", apply: func(a *account) {
			if changed, err := a.scheduler.With(changes...); err == nil {
				a.scheduler = &changed
			}
		}}
	}
	change := func(name string, value any) scheduler.Change { return scheduler.Change{Name: name, Value: value} }
	if n.scheduler.Class == scheduler.FlowEuler {
		return [][]edit{{set(change("invert_sigmas", !n.scheduler.InvertSigmas))}}
	}
	var heads, betas, lengths []edit
	for _, prediction := range []string{"epsilon", "v_prediction", "sample"} {
		heads = append(heads, set(change("prediction_type", prediction)))
	}
	betas = append(betas,
		set(change("beta_schedule", "squaredcos_cap_v2")),
		set(change("beta_schedule", "linear"), change("beta_start", 1e-4), change("beta_end", 0.02)),
		set(change("beta_schedule", "scaled_linear"), change("beta_start", 0.00085), change("beta_end", 0.012)))
	for _, length := range []int{100, 1000} {
		lengths = append(lengths, set(change("num_train_timesteps", length)))
	}
	return [][]edit{heads, betas, lengths}
}

func (n *network) timeEdits() (edits []edit) {
	scales := []float64{1, 1000, 10, 50, 100, 200, 500} // the first two are the common ones
	if n.scheduler != nil {
		scales = []float64{1, 1 / float64(n.scheduler.TrainSteps)}
	}
	for i, scale := range scales {
		if scale != n.options.TimeScale {
			edits = append(edits, edit{fmt.Sprintf("--time-scale %g", scale), func(a *account) { a.options.TimeScale = scale }, i >= 2})
		}
	}
	return edits
}

// swapEdits is for a network whose noisy input is called x, and whose condition y.
func (n *network) swapEdits() []edit {
	plain, isPlain := n.network.(denoise.Plain)
	if !isPlain || n.file == nil || !n.file.Swappable() {
		return nil
	}
	swapped := plain
	swapped.Run = func(time float64, y []float64, x [][]float64) ([]float64, error) {
		return plain.Run(time, slices.Concat(x...), slices.Collect(slices.Chunk(y, plain.Length)))
	}
	names := n.file.Names()
	option := fmt.Sprintf("--y-name %s --x-name %s", names.X[0], names.Y)
	return []edit{{option: option, apply: func(a *account) { a.network = swapped }}}
}

func (n *network) reading(a account) (description.Reading, error) {
	r := description.Reading{Changes: a.changes, Network: a.network, TimeScale: cmp.Or(a.options.TimeScale, 1)}
	if a.scheduler != nil {
		r.Nearest = nearestOf(a.scheduler.TrainedLevels())
		return r, nil
	}
	method, err := a.options.solving(n.times)
	if err != nil {
		return r, err
	}
	p := method.Process
	low, high := method.Schedule.To, method.Schedule.From
	if n.times == nil {
		low = min(low, p.To) // the check's own samples must get near the data, wherever the user stops
	}
	r.Nearest = func(ratio float64) denoise.Level {
		time := high
		if ratio < p.Sigma(low)/p.Alpha(low) {
			time = low
		} else if own, _, err := p.FromOU(math.Log1p(ratio * ratio)); err == nil {
			time = min(own, high)
		}
		level, _ := method.LevelAt(time) // α and σ are positive there
		return level
	}
	return r, nil
}

// nearestOf looks a ratio up among levels that are in its order. It leaves out those of nearly pure noise.
func nearestOf(levels []denoise.Level) func(ratio float64) denoise.Level {
	const highest = 1e4
	first := func(ratio float64) int {
		return sort.Search(len(levels), func(i int) bool { return denoise.Ratio(levels[i]) >= ratio })
	}
	last := max(0, first(highest)-1)
	return func(ratio float64) denoise.Level { return levels[min(first(ratio), last)] }
}
