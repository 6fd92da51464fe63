package denoise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/lib/progress"
)

// ErrDiverged says that a chain's values grew without bound, or were no numbers.
var ErrDiverged = errors.New("diverged")

// batch is some inputs that take the steps together, each with equally many points.
type batch struct {
	model
	inputs []int
	points int
	// noise is nil for a plan that adds none.
	noise noise
	// direct turns the network's table off, for points that are not equally likely.
	direct bool
}

// run takes the points y from a level to the end.
func (b batch) run(ctx context.Context, level int, y []float64) ([]float64, error) {
	var failure error
	var k, draws int
	c := Chain{Y: y, Dim: b.network.Dim()}
	c.denoise = func(at Level, y []float64) []float64 {
		denoised, err := b.denoise(ctx, at, b.plan.Levels[k-1], y)
		if err != nil {
			failure = err
			return make([]float64, len(y))
		}
		return denoised
	}
	c.perturb = func(sd float64) {
		draws++
		c.Y = Sum(1, c.Y, sd, b.noise(place{k, draws}, c.Y))
	}
	for k = level; k >= 1; k-- {
		draws = 0
		b.plan.Step(&c, k)
		if failure != nil {
			return nil, failure
		}
		if i := firstUnbounded(c.Y); i >= 0 {
			row := b.inputs[i/(b.points*c.Dim)] + 1
			return nil, fmt.Errorf("the sampler %s %w at row %d, on the step from the time %.4g",
				b.plan.Name, ErrDiverged, row, b.plan.Levels[k].Time)
		}
	}
	return c.Y, nil
}

// firstUnbounded returns the index of the first value that is no number, or so large that a variance would overflow, or else −1.
func firstUnbounded(values []float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) < 1e30) })
}

// denoise returns ŷ₀ at each point, on a step that ends at the level next.
func (b batch) denoise(ctx context.Context, at, next Level, y []float64) ([]float64, error) {
	if b.network.Dim() == 1 && !b.direct && b.points >= minTablePoints && firstUnbounded(y) < 0 {
		return b.denoiseByTable(ctx, at, next, y)
	}
	owners := make([]int32, len(b.inputs)*b.points)
	for row := range owners {
		owners[row] = int32(b.inputs[row/b.points])
	}
	return b.denoised(ctx, at, y, owners)
}

// batchValues is about how many numbers a batch holds. Batches do not depend on the cores, and so neither do results.
const batchValues = 1 << 14

// inBatches shares some inputs, which have a number of points each, among the cores.
func (m model) inBatches(ctx context.Context, inputs []int, points int, work func(context.Context, batch) error) error {
	var mutex sync.Mutex
	done := 0
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(inputs, max(1, batchValues/(points*m.network.Dim()))) {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			if err := work(groupCtx, batch{model: m, inputs: some, points: points}); err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			done += len(some)
			progress.Report(ctx, progress.Event{Task: "running " + m.plan.Name, Done: done, Total: len(inputs)})
			return nil
		})
	}
	return group.Wait()
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
