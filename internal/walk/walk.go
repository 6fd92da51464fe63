package walk

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

// block is some inputs that walk the grid together. Memory follows its size, not the problem's.
type block struct {
	inputs []int
	// level counts the earlier walks that did not resolve the score at these inputs.
	level int
}

// track is one solver's chains over a block.
type track struct {
	name   string
	steps  []solver.Tableau
	clouds []cloud
	// memory is the most arrays in a cloud's past.
	memory int
	// coarse marks the second, cheaper run from which quadrature estimates its error.
	coarse bool
}

// method is what differs between sampling and quadrature, for one block.
type method interface {
	mover
	// record sees the clouds at t_k, already moved by step k.
	record(ctx context.Context, k int, tracks []*track) error
	// inject adds step k's noise to the moved points, which gives the clouds at t_{k−1}.
	inject(ctx context.Context, k int, tracks []*track) error
	// unresolved marks the inputs whose results cannot be trusted, and need a walk at the next level.
	unresolved() []bool
}

// Each round of halving a table's cells ends in a padded graph call, so a block needs many inputs to be quick.
const (
	maxBlockInputs = 2048
	maxBlockPoints = 1 << 18
	// Blocks of neighbours differ in cost, so the cores need more of them to end together.
	maxOrderedInputs = 512
)

// walk runs every block from t_K to t_0, as many at once as there are cores.
// A chain holds about points points, and begin returns a block's method and its tracks at t_K.
// The lattice orders the inputs, and adds its nodes to the device's.
func (p *Plan) walk(ctx context.Context, task string, points int, lattice scoretable.Lattice,
	begin func(*device.Device, block) (method, []*track),
) error {
	d, err := device.New(p.Score, slices.Concat(p.Conditions, lattice.Nodes))
	if err != nil {
		return err
	}
	defer d.Close()
	workers, inputs := runtime.GOMAXPROCS(0), len(p.Conditions)
	// With very many samples an input, memory is the limit and not the cores.
	workers = max(1, min(workers, MaxSamples/(points*len(p.Steps))))
	// Blocks are equal, and as many for each worker.
	largest := min(maxBlockInputs, maxBlockPoints/points)
	if lattice.Nodes != nil {
		largest = min(largest, maxOrderedInputs)
	}
	rounds := 1 + (inputs-1)/(workers*max(1, largest))
	size := 1 + (inputs-1)/(workers*rounds)
	meter := meter{ctx: ctx, task: task, total: inputs * len(p.Grid)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, some := range cut(inputs, size, lattice) {
		group.Go(func() error {
			return engine.Guard(func() error {
				w := walker{p, &meter, func(b block) (method, []*track) { return begin(d, b) }}
				return w.resolve(ctx, block{inputs: some})
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	progress.Report(meter.ctx, progress.Event{Task: task, Done: meter.total, Total: meter.total})
	return nil
}

// cut returns blocks of at most size inputs. Neighbours on a lattice stay together, to share its nodes. Other inputs are dealt
// out in turn, because the hard ones are often neighbours.
func cut(inputs, size int, lattice scoretable.Lattice) [][]int {
	if lattice.Nodes != nil {
		return slices.Collect(slices.Chunk(lattice.Order(), size))
	}
	blocks := make([][]int, 1+(inputs-1)/size)
	for i := range inputs {
		blocks[i%len(blocks)] = append(blocks[i%len(blocks)], i)
	}
	return blocks
}

type walker struct {
	plan  *Plan
	meter *meter
	begin func(block) (method, []*track)
}

// resolve walks a block, and then again, more finely, those of its inputs that it left unresolved.
func (w walker) resolve(ctx context.Context, b block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m, tracks := w.begin(b)
	k, err := w.plan.Grid.Steps(), error(nil)
	for ; k >= 0 && err == nil && slices.Contains(m.unresolved(), false); k-- {
		err = step(ctx, m, k, tracks)
		w.meter.add(len(b.inputs))
	}
	again := m.unresolved()
	if !slices.Contains(again, true) {
		return err
	}
	w.meter.add(-len(b.inputs) * (w.plan.Grid.Steps() - k))
	finer, others := block{level: b.level + 1}, block{level: b.level}
	for i, input := range b.inputs {
		if again[i] {
			finer.inputs = append(finer.inputs, input)
		} else {
			others.inputs = append(others.inputs, input)
		}
	}
	// A finer walk needs more memory for each input.
	for some := range slices.Chunk(finer.inputs, 1+len(b.inputs)/4) {
		if err := w.resolve(ctx, block{some, finer.level}); err != nil {
			return err
		}
	}
	if err != nil && len(others.inputs) > 0 {
		// After a failure the other inputs are walked again too: an unresolved one may have caused it.
		return w.resolve(ctx, others)
	}
	w.meter.add(len(others.inputs) * len(w.plan.Grid))
	return nil
}

func step(ctx context.Context, m method, k int, tracks []*track) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := m.move(ctx, k, tracks); err != nil {
		return err
	}
	if err := m.record(ctx, k, tracks); err != nil || k == 0 {
		return err
	}
	return m.inject(ctx, k, tracks)
}

func (p *Plan) newTrack(s int, b block) *track {
	return &track{name: p.Names[s], steps: p.Steps[s], clouds: make([]cloud, len(b.inputs)), memory: memory(p.Steps[s])}
}

// meter reports each whole percent of a task that several goroutines share.
type meter struct {
	ctx         context.Context
	task        string
	mutex       sync.Mutex
	done, total int
	percent     int
}

func (m *meter) add(units int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	// Work that is done again is taken back, but the report never goes backwards or ends early.
	m.done += units
	if 100*m.done/m.total > m.percent && m.done < m.total {
		m.percent = 100 * m.done / m.total
		progress.Report(m.ctx, progress.Event{Task: m.task, Done: m.done, Total: m.total})
	}
}
