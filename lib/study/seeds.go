package study

import (
	"hash/crc32"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

// Data returns the splits of one run of a task.
func (b Budget) Data(task oracle.Task, run int) (dataset.Splits, error) {
	return task.Draw(b.Sizes, b.dataSeed(task, run))
}

func (b Budget) dataSeed(task oracle.Task, run int) uint64 {
	if b.FixedSplits {
		run = 0
	}
	return b.runSeed(task, run)
}

// runSeed seeds a run's networks and samples.
func (b Budget) runSeed(task oracle.Task, run int) uint64 {
	switch {
	case b.FixedSplits:
		return seed.New(b.Seed+b.ReadingSeed, seed.Run, int(crc32.ChecksumIEEE([]byte(task.Name))), run).Uint64()
	case b.Seed != 0:
		return seed.New(b.Seed, seed.Run, 0, run).Uint64()
	}
	return uint64(run)
}
