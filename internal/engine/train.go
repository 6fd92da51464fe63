package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/progress"
)

// Problem is the model's side of a training run.
type Problem struct {
	// Name labels the progress reports.
	Name   string
	Layout Layout
	// Start, if it is set, replaces the layout's random starting weights.
	Start Weights
	// Examples is the size of the training set.
	Examples int
	// Shard is the most examples in one graph call. A batch is cut into shards that fit a core's
	// cache and run side by side. Their gradients are added in a fixed order.
	Shard int
	// Inputs returns the tensors for some examples. first counts the examples that the run has used
	// before them: noise that is seeded by it is the same after a resume. Calls may be concurrent.
	Inputs func(examples []int, first int) []*tensors.Tensor
	// Loss returns the mean loss over a shard.
	Loss func(weights, inputs []*graph.Node) *graph.Node
	// HeldOut, if set, returns the loss of some weights on examples that training does not use. It is asked
	// after each stretch. The result is then the weights that it liked best, and the run may end early.
	HeldOut func(Weights) (float64, error)
}

// Result is a finished training run.
type Result struct {
	Weights Weights
	// Losses holds the mean training loss over each of up to 100 equal stretches of the run.
	Losses []float64
}

// Checkpoint is all that a run needs to go on as if it had never stopped.
type Checkpoint struct {
	Step      int
	Variables []savedVariable
	Losses    []float64
	// LossSum and LossCount cover the stretch that is under way.
	LossSum   float64
	LossCount int
	// Best are the weights with the least held-out loss so far, which they reached at BestStep.
	Best     Weights
	BestLoss float64
	BestStep int
	// FirstLoss is the loss of the random starting weights.
	FirstLoss float64
}

// Checkpoints keeps the latest checkpoint of one run.
type Checkpoints interface {
	Load() (Checkpoint, bool)
	// Save reports its own failures: training is worth going on with even if it cannot be resumed.
	Save(Checkpoint)
}

type checkpointsKey struct{}

// WithCheckpoints makes the training run under the context resumable.
func WithCheckpoints(ctx context.Context, checkpoints Checkpoints) context.Context {
	return context.WithValue(ctx, checkpointsKey{}, checkpoints)
}

type resumedKey struct{}

// OnResume returns a context under which a run that resumes first hands over its loss curve so far.
func OnResume(ctx context.Context, curve func(task string, steps, losses []float64)) context.Context {
	return context.WithValue(ctx, resumedKey{}, curve)
}

const (
	lossPoints      = 100
	checkpointEvery = 10 * time.Second
	// timedSteps are timed, once the graphs are compiled, to say how long the run will take.
	timedSteps = 20
)

// Train minimizes the problem's loss with Adam. The same settings give the same weights,
// however often the run is interrupted.
func Train(ctx context.Context, problem Problem, settings Settings) (result Result, err error) {
	if err := settings.Validate(); err != nil {
		return Result{}, err
	}
	err = Guard(func() error {
		run, err := newRun(problem, settings)
		if err != nil {
			return err
		}
		defer run.close()
		result, err = run.finish(ctx)
		return err
	})
	return result, err
}

type run struct {
	problem   Problem
	settings  Settings
	shard     int
	gradient  *Program
	optimizer *optimizer
	order     shuffler
	state     Checkpoint
}

func newRun(problem Problem, settings Settings) (r *run, err error) {
	r = &run{problem: problem, settings: settings, order: shuffler{seed: settings.Seed, size: problem.Examples}}
	shards := (settings.Batch + problem.Shard - 1) / problem.Shard
	r.shard = (settings.Batch + shards - 1) / shards
	start := problem.Start
	if start == nil {
		start = problem.Layout.Random(seed.New(settings.Seed, seed.Weights, 0, 0))
	}
	if r.optimizer, err = newOptimizer(settings, start); err != nil {
		return nil, err
	}
	r.gradient, err = NewProgram(func(args []*graph.Node) []*graph.Node {
		weights := problem.Layout.Unpack(args[0])
		loss := graph.Mul(args[1], problem.Loss(weights, args[2:]))
		parts := append(graph.Gradient(loss, weights...), loss)
		for i, part := range parts {
			parts[i] = graph.Reshape(part, part.Shape().Size())
		}
		return []*graph.Node{graph.Concatenate(parts, 0)}
	})
	return r, err
}

func (r *run) close() {
	r.gradient.Close()
	r.optimizer.close()
}

func (r *run) finish(ctx context.Context) (Result, error) {
	checkpoints, _ := ctx.Value(checkpointsKey{}).(Checkpoints)
	if err := r.resume(ctx, checkpoints); err != nil {
		return Result{}, err
	}
	first, saved := r.state.Step, time.Now()
	var compiled time.Time
	compiling := 1
	if r.problem.HeldOut != nil {
		compiling += r.settings.Steps / lossPoints // its graph is compiled at the end of the first stretch
	}
	for r.state.Step < r.settings.Steps && !r.stalled() {
		if err := ctx.Err(); err != nil {
			return Result{}, errors.Join(err, r.save(checkpoints))
		}
		if err := r.step(ctx); err != nil {
			return Result{}, err
		}
		switch r.state.Step - first {
		case compiling:
			compiled = time.Now()
		case compiling + timedSteps:
			r.announce(ctx, time.Since(compiled)/timedSteps)
		}
		if time.Since(saved) > checkpointEvery {
			if err := r.save(checkpoints); err != nil {
				return Result{}, err
			}
			saved = time.Now()
		}
	}
	if r.state.Step < r.settings.Steps {
		progress.Report(ctx, progress.Event{Task: "training " + r.problem.Name, Done: r.state.Step, Total: r.state.Step})
	}
	weights := r.state.Best
	if len(weights) == 0 {
		weights = r.average()
		if last := slices.Min(r.state.Losses[len(r.state.Losses)*9/10:]); r.exceeds(last, worseThanRandom) {
			return Result{}, r.diverged(last)
		}
	}
	if weights.Validate(r.problem.Layout) != nil {
		return Result{}, r.diverged(math.Inf(1))
	}
	return Result{Weights: weights, Losses: r.state.Losses}, nil
}

func (r *run) average() Weights {
	return tensors.MustCopyFlatData[float32](r.optimizer.average.MustValue())
}

// keepBest remembers the averaged weights if their held-out loss is the least so far.
func (r *run) keepBest() error {
	if r.problem.HeldOut == nil {
		return nil
	}
	weights := r.average()
	loss, err := r.problem.HeldOut(weights)
	if err == nil && !math.IsNaN(loss) && (r.state.BestStep == 0 || loss < r.state.BestLoss) {
		r.state.Best, r.state.BestLoss, r.state.BestStep = weights, loss, r.state.Step
	}
	return err
}

// stalled says that the held-out loss has not improved for a third of the run.
func (r *run) stalled() bool {
	return r.state.BestStep > 0 && r.state.Step-r.state.BestStep > r.settings.Steps/3
}

func (r *run) announce(ctx context.Context, perStep time.Duration) {
	if left := perStep * time.Duration(r.settings.Steps-r.state.Step); left > 3*time.Second {
		estimate := "about"
		if r.problem.HeldOut != nil {
			estimate = "up to" // the run may end early
		}
		progress.Notify(ctx, fmt.Sprintf("Training %s will take %s %s.", r.problem.Name, estimate, left.Round(time.Second)))
	}
}

func (r *run) resume(ctx context.Context, checkpoints Checkpoints) error {
	if checkpoints == nil {
		return nil
	}
	state, found := checkpoints.Load()
	if !found {
		return nil
	}
	r.state = state
	progress.Notify(ctx, fmt.Sprintf("Resuming %s at step %d of %d.", r.problem.Name, state.Step, r.settings.Steps))
	if curve, ok := ctx.Value(resumedKey{}).(func(string, []float64, []float64)); ok {
		var steps []float64
		for step := 1; step <= state.Step; step++ {
			if r.endsStretch(step) {
				steps = append(steps, float64(step))
			}
		}
		curve("training "+r.problem.Name, steps, slices.Clone(state.Losses))
	}
	return r.optimizer.restore(state.Variables)
}

func (r *run) endsStretch(step int) bool {
	return step*lossPoints/r.settings.Steps > (step-1)*lossPoints/r.settings.Steps
}

func (r *run) save(checkpoints Checkpoints) (err error) {
	if checkpoints == nil || r.state.Step == 0 {
		return nil
	}
	if r.state.Variables, err = r.optimizer.snapshot(); err != nil {
		return err
	}
	checkpoints.Save(r.state)
	return nil
}

// step takes one optimizer step and reports the loss at the end of each stretch.
func (r *run) step(ctx context.Context) error {
	gradients, err := r.gradients()
	if err != nil {
		return err
	}
	loss, err := r.optimizer.step(r.state.Step, gradients)
	if err != nil {
		return err
	}
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return r.diverged(loss)
	}
	state, steps := &r.state, r.settings.Steps
	if state.Step == 0 {
		state.FirstLoss = loss
	}
	state.Step++
	state.LossSum += loss
	state.LossCount++
	if r.endsStretch(state.Step) {
		mean := state.LossSum / float64(state.LossCount)
		state.Losses, state.LossSum, state.LossCount = append(state.Losses, mean), 0, 0
		progress.Report(ctx, progress.Event{Task: "training " + r.problem.Name,
			Done: state.Step, Total: steps, Loss: mean, HasLoss: true})
		if r.exceeds(mean, blowUp) {
			return r.diverged(mean)
		}
		return r.keepBest()
	}
	return nil
}

// A run has diverged if any stretch's loss is blowUp times the first, or if it ends worseThanRandom times above it.
const blowUp, worseThanRandom = 1e5, 10

// exceeds compares a loss with the first. Responses are standardized, so no smaller scale than 1 is taken.
func (r *run) exceeds(loss, factor float64) bool {
	return loss > factor*max(1, math.Abs(r.state.FirstLoss))
}

func (r *run) diverged(loss float64) error {
	return fmt.Errorf("training %s diverged at step %d: the loss went from %.3g to %.3g; lower LearningRate (%g)",
		r.problem.Name, r.state.Step, r.state.FirstLoss, loss, r.settings.LearningRate)
}

// gradients returns each shard's part of the batch's gradient.
func (r *run) gradients() ([]*tensors.Tensor, error) {
	batch := r.settings.Batch
	first := r.state.Step * batch
	examples := r.order.take(first, batch)
	weights := []*tensors.Tensor{r.optimizer.weights.MustValue()}
	gradients := make([]*tensors.Tensor, (batch+r.shard-1)/r.shard)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range gradients {
		group.Go(func() error {
			shard := examples[i*r.shard : min((i+1)*r.shard, batch)]
			share := Tensor([]float32{float32(len(shard)) / float32(batch)})
			outputs, err := r.gradient.Run(weights, append([]*tensors.Tensor{share}, r.problem.Inputs(shard, first+i*r.shard)...)...)
			if err == nil {
				gradients[i] = outputs[0]
			}
			return err
		})
	}
	return gradients, group.Wait()
}

// shuffler is an endless list of example indices: one seeded permutation after another.
type shuffler struct {
	seed        uint64
	size, epoch int
	permutation []int
}

func (s *shuffler) take(first, count int) []int {
	examples := make([]int, count)
	for i := range examples {
		if epoch := (first + i) / s.size; s.permutation == nil || epoch != s.epoch {
			s.epoch, s.permutation = epoch, seed.New(s.seed, seed.Shuffle, epoch, 0).Perm(s.size)
		}
		examples[i] = s.permutation[(first+i)%s.size]
	}
	return examples
}
