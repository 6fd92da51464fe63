package adapt

import (
	"context"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/scheduler"
	"github.com/varpath/varpath/lib/ou"
)

// Scheduler holds the settings of one of diffusers' schedulers, under the names that its scheduler_config.json has.
// "_class_name" is required, and a setting that is missing has that class's default.
type Scheduler map[string]any

// ReadScheduler reads a scheduler_config.json. It refuses, by name, a setting that is not supported.
func ReadScheduler(path string) (Scheduler, error) { return scheduler.Read(path) }

// Moments are the mean and the variance of each coordinate at one input, in standardized units, with their relative error.
type Moments = denoise.Moments

// Sampler is a model under a scheduler. Package inspect takes it, for the restart curve and the report.
type Sampler interface {
	sampler.Sampler
	// Moments returns those of the result at each input. The seed matters only where they have to be sampled.
	Moments(ctx context.Context, inputs [][]float64, seed uint64) ([]Moments, error)
}

// Sampler runs the scheduler on an OU score, such as an oracle. The score stands in for the network that it would be,
// had it been trained with the scheduler's betas and prediction type.
func (s Scheduler) Sampler(score ou.Score, steps int) (Sampler, error) {
	if err := score.Validate(); err != nil {
		return nil, err
	}
	method, err := s.method()
	if err != nil {
		return nil, err
	}
	return asSampler(denoise.New(denoise.Graph{Score: score, LevelAt: method.LevelAt}, 1, method, steps))
}

func (s Scheduler) method() (scheduler.Scheduler, error) { return scheduler.New(s) }

// asSampler keeps a nil pointer out of the interface.
func asSampler(s *denoise.Sampler, err error) (Sampler, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}
