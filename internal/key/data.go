package key

import (
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/dataset"
)

// TrainingVersion is part of every network's key. Raise it when a recipe would give other weights.
const TrainingVersion = 1

// Model returns the key of a network or a baseline. Users' stores hold these keys, so they must not change.
func Model(kind string, data dataset.Splits, recipe any) (store.Key, error) {
	if err := data.Validate(); err != nil {
		return store.Key{}, err
	}
	return store.NewKey(kind, kind+" for "+data.Name, kind, TrainingVersion, recipe,
		data.XScale, data.YScale, setPrint(data, data.Train), setPrint(data, data.Validation))
}

func splitsPrint(data dataset.Splits) (any, error) {
	if err := data.Validate(); err != nil {
		return nil, err
	}
	return []any{data.XScale, data.YScale, setPrint(data, data.Train), setPrint(data, data.Validation), setPrint(data, data.Test)}, nil
}

// setPrint stands for a set in a key: its size and two random projections of its standardized values.
// Any edit moves them, and unlike a hash they survive the last-digit differences between platforms.
func setPrint(data dataset.Splits, set dataset.Set) [3]float64 {
	random := seed.New(0, seed.Fingerprint, 0, 0)
	sums := [3]float64{float64(set.Len())}
	add := func(row []float64, scale dataset.Scale) {
		for j, v := range row {
			v = (v - scale.Mean[j]) / scale.SD[j]
			sums[1] += v * (random.Float64() - 0.5)
			sums[2] += v * (random.Float64() - 0.5)
		}
	}
	for i := range set.X {
		add(set.X[i], data.XScale)
		add(set.Y[i], data.YScale)
	}
	return sums
}
