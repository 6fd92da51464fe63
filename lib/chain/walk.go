package chain

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/lib/internal/engine"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

// block is a run of inputs that walk the grid together. Memory follows its size, not the problem's.
type block struct{ first, size int }

// track is one solver's chains over a block.
type track struct {
	name   string
	steps  []solver.Tableau
	clouds []cloud
	// coarse marks the second, cheaper run from which quadrature estimates its error.
	coarse bool
}

// method is what differs between sampling and quadrature, for one block.
type method interface {
	mover
	// record sees the clouds at t_k, already moved by step k.
	record(ctx context.Context, k int, tracks []*track) error
	// inject adds step k's noise to the moved points, which gives the clouds at t_{k−1}.
	inject(k int, tracks []*track) error
}

// Each round of halving a table's cells ends in a padded graph call, so a block needs many inputs to be quick.
const (
	mostInputsInBlock = 2048
	mostPointsInBlock = 1 << 18
)

// walk runs every block from t_K to t_0, as many at once as there are cores.
// A chain holds about points points, and begin returns a block's method and its tracks at t_K.
func (p *plan) walk(ctx context.Context, task string, points int, begin func(*device, block) (method, []*track)) error {
	d, err := newDevice(p.Score, p.conditions)
	if err != nil {
		return err
	}
	defer d.close()
	workers, inputs := runtime.GOMAXPROCS(0), len(p.Inputs)
	// With very many samples an input, memory is the limit and not the cores.
	workers = max(1, min(workers, MaxSamples/(points*len(p.Solvers))))
	// Blocks are equal, and as many for each worker.
	rounds := 1 + (inputs-1)/(workers*max(1, min(mostInputsInBlock, mostPointsInBlock/points)))
	size := 1 + (inputs-1)/(workers*rounds)
	meter := meter{ctx: ctx, task: task, total: inputs * len(p.Grid)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for first := 0; first < inputs; first += size {
		b := block{first, min(size, inputs-first)}
		group.Go(func() error {
			return engine.Guard(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				m, tracks := begin(d, b)
				for k := p.Grid.Steps(); k >= 0; k-- {
					if err := step(ctx, m, k, tracks); err != nil {
						return err
					}
					meter.add(b.size)
				}
				return nil
			})
		})
	}
	return group.Wait()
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
	return m.inject(k, tracks)
}

func (p *plan) newTrack(s int, b block) *track {
	return &track{name: p.Solvers[s].Name, steps: p.steps[s], clouds: make([]cloud, b.size)}
}

// meter reports each whole percent of a task that several goroutines share.
type meter struct {
	ctx         context.Context
	task        string
	mutex       sync.Mutex
	done, total int
}

func (m *meter) add(units int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.done += units; 100*m.done/m.total > 100*(m.done-units)/m.total {
		progress.Report(m.ctx, progress.Event{Task: m.task, Done: m.done, Total: m.total})
	}
}
